package jvm

import (
	"path"
	"slices"
	"strings"

	"repro/lazy"
	"repro/plugins"
)

// A Logged is a failure as a build tool printed it.
type Logged struct {
	// Path leads from a class, through any nested ones, to a method and its case. Each may be a display name.
	Path []string
	// Trace is the exception as Java prints it, or its start.
	Trace string
	// Untrimmed is set if the tool is known to keep the innermost frames.
	Untrimmed bool
	// Place and Line are for a failure with no stack. Line is one of the test's own file.
	Place, Line string
	// Spare is set for a line of a summary, which counts only if its class has no fuller account.
	Spare bool
}

// Sightings implements the stage Triage, given what the driver found in the excerpts.
func Sightings(turn plugins.Turn, logged []Logged) (found []plugins.Sighting) {
	excerpted := len(logged)
	for _, r := range turn.Log.Reported {
		logged = append(logged, Logged{Path: []string{r.Class, r.Name}, Trace: r.Text})
	}
	if len(logged) == 0 {
		return nil
	}
	repo := newRepository(turn.Source, turn.Log.Files)
	seen, detailed := map[string]bool{}, map[string]bool{}
	for i, l := range logged {
		t, ok := repo.resolve(l)
		// A report of any language may have a class of the same name.
		foreign := i >= excerpted && t.method == "" && !frame().MatchString(l.Trace)
		name := t.String()
		if !ok || foreign || seen[name] || l.Spare && detailed[Outermost(t.class)] || !plugins.Plausible(name) {
			continue
		}
		seen[name], detailed[Outermost(t.class)] = true, !l.Spare
		s := plugins.Sighting{Test: name, Status: plugins.Failed, Target: []string{name}, Dir: ".", Place: l.Place}
		if t.method != "" { // a class's own failure is of one kind before its tests, and of another after
			s.Kind = plugins.KindAssertion
		}
		if l.Line != "" {
			s.Place = path.Base(t.file) + ":" + l.Line
		}
		repo.explain(&s, l, t.file)
		found = append(found, s)
	}
	return found
}

// These two are as in launcher/Receipts.java, which leaves out such frames and keeps so many bytes of the others.
var frameworkClass = lazy.MustCompile(`^(java|jdk|sun|junit|org\.(junit|testng|assertj|hamcrest|mockito))\.`)

const stackBytes = 1400

// explain fills in what the launcher would say of an exception.
func (r *repository) explain(s *plugins.Sighting, l Logged, testFile string) {
	var frames [][]string
	s.Message, frames = readTrace(l.Trace)
	// Surefire 2 prints a missing message as null.
	s.Message, s.Partial = strings.CutSuffix(s.Message, ": null")
	s.Partial = s.Message != "" && (s.Partial || len(frames) == 0)
	// Surefire's trimStackTrace keeps only the frames of the test's class.
	trimmed := !l.Untrimmed && !slices.ContainsFunc(frames, func(m []string) bool { return frameworkClass().MatchString(m[1]) })
	size := 0
	for _, m := range frames {
		if frameworkClass().MatchString(m[1]) {
			continue
		}
		size += len(` at .()\u000a`) + len(m[1]) + len(m[2])
		modules := r.modulesOf(m[1], m[3])
		switch {
		case len(modules) == 0:
			continue
		case trimmed || size > stackBytes || !slices.Contains(modules, moduleOf(testFile)): // another module is the project's own only if it is no jar
			if strings.Contains(m[3], ":") {
				s.Place = m[3]
			}
		default:
			s.Function = FunctionIn(m[0], []string{packageOf(m[1])})
		}
		return
	}
}

// readTrace returns an exception's message, with those of its causes that say more, and the frames of them all.
func readTrace(trace string) (message string, frames [][]string) {
	var texts []string
	inText, suppressed := false, false
	for line := range strings.Lines(strings.TrimSpace(trace)) {
		cause, isCause := strings.CutPrefix(line, "Caused by: ")
		switch m := frame().FindStringSubmatch(line); {
		case len(texts) == 0 || isCause:
			texts, inText, suppressed = append(texts, cause), true, false
		case suppressed || strings.HasPrefix(strings.TrimSpace(line), "Suppressed: "):
			suppressed = true
		case m != nil:
			frames, inText = append(frames, m), false
		case inText && !elided().MatchString(line):
			texts[len(texts)-1] += line
		}
	}
	for i, text := range texts {
		text = strings.TrimSpace(text)
		class, own, ok := strings.Cut(text, ": ")
		if own = strings.TrimPrefix(own, "\n"); ok { // Surefire gives a message of several lines a line of its own
			text = class + ": " + own
		} else {
			own = "null"
		}
		if i == 0 {
			message = text
		} else if !strings.Contains(message, own) {
			message += "\ncaused by " + text
		}
	}
	return message, frames
}

var elided = lazy.MustCompile(`^\s+\.\.\. \d+ more`)
