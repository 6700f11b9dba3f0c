package vitest

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"repro/lazy"
	"repro/plugins"
	"repro/plugins/node"
)

// The line that starts a run has the runner's folder, and the seed follows it.
var signs = []string{"FAIL  ", " × ", "::error file=", "This error originated in", "RUN  v"}

// subject matches a project's label, which loses its bars under colour, a file, and the titles.
const subject = `(?:\|(.+?)\|\s+|\[(.+?)\]\s+|(\S.*?)\s{2,})?(\S.*?\.[cm]?[jt]sx?)(?::\d+:\d+)?(?:\s+>\s(.+?)|\s+(\[ .* \]))?`

// tries matches how Vitest 5 names the tries of a test that had an error.
const tries = `(?:(?:\d+ times in )?(?:initial run|\d+\w\w retry(?: of \d+\w\w repeat)?|\d+\w\w repeat)|\d+ times)`

var (
	runLine    = lazy.MustCompile(`^(?:RUN|DEV)\s+v\d\S*\s+(.+)`)
	seedLine   = lazy.MustCompile(`^Running tests with seed "(-?\d+)"`)
	fileLine   = lazy.MustCompile(`^❯\s+` + subject + `\s+\((\d+) tests?\b`)
	failLine   = lazy.MustCompile(`^FAIL\s+` + subject + `( \(` + tries + `(?:, ` + tries + `)*\))?$`)
	crossLine  = lazy.MustCompile(`^×\s+` + subject + `(?: \d+ms)?(?: \((?:retry|repeat) x\d+\))*(?: \d+ MB heap used)?$`)
	annotation = lazy.MustCompile(`^::error file=(.*?),title=(.*?),line=\d+,column=\d+::(.*)`)
	titleOf    = lazy.MustCompile(`^` + subject + `$`)
	banner     = lazy.MustCompile(`^⎯+ (Unhandled Rejection|Uncaught Exception|Unhandled Error) ⎯+$`)
	originLine = lazy.MustCompile(`^This error originated in "(.+?)" test file`)
	frameLine  = lazy.MustCompile(`^❯ (?:(.+?) )??(\S+):\d+:\d+$`)
	// ending matches the first line that is no part of an error.
	ending   = lazy.MustCompile(`^(⎯{3}|FAIL\s|Test Files\s+\d|Caused by: |This error originated in )`)
	diffLine = lazy.MustCompile(`^(- Expected\b|Expected: )`)
	rawFrame = lazy.MustCompile(`^\s+at `)
	// nextResult ends the messages that the verbose reporter puts below a test.
	nextResult = lazy.MustCompile(`^[×✓↓→]`)
	unescape   = strings.NewReplacer("%0A", "\n", "%0D", "", "%3A", ":", "%2C", ",", "%25", "%")
)

// A reader gathers failures by their source, since one test may be in each.
type reader struct {
	run                        node.Failure      // what all failures of the current run share
	kinds                      map[string]string // of a failure of each whole file
	summed, annotated, crossed []node.Failure
}

func failures(log plugins.Log) []node.Failure {
	r := reader{kinds: map[string]string{}}
	for _, excerpt := range log.Excerpts {
		lines := strings.Split(excerpt, "\n")
		for len(lines) > 0 {
			lines = r.next(lines)
		}
	}
	for _, c := range log.Reported {
		f := node.Failure{File: c.Class, Titles: c.Name, Kind: plugins.KindAssertion}
		if strings.HasSuffix("/"+c.Class, "/"+c.Name) {
			f.Titles, f.Kind = "", ""
		}
		explain(&f, strings.Split(c.Text, "\n"))
		if f.Message, f.Partial = cmp.Or(c.Message, f.Message), false; f.File != "" {
			r.summed = append(r.summed, f)
		}
	}
	return slices.Concat(r.summed, r.annotated, r.crossed)
}

// next reads what starts at the first line, and returns the rest.
func (r *reader) next(lines []string) []string {
	line, rest := strings.TrimSpace(lines[0]), lines[1:]
	if m := runLine().FindStringSubmatch(line); m != nil {
		r.run = node.Failure{Folder: m[1]}
	} else if m := seedLine().FindStringSubmatch(line); m != nil {
		r.run.Seed, _ = strconv.ParseInt(m[1], 10, 64)
	} else if m := fileLine().FindStringSubmatch(line); m != nil {
		if r.kinds[m[4]] = plugins.KindAssertion; m[7] == "0" {
			r.kinds[m[4]] = plugins.KindLoad
		}
	} else if failLine().MatchString(line) {
		return r.summary(lines)
	} else if m := banner().FindStringSubmatch(line); m != nil {
		return r.unhandled(m[1], rest)
	} else if m := crossLine().FindStringSubmatch(line); m != nil && m[5] != "" {
		r.cross(r.named(m), rest)
	} else if m := annotation().FindStringSubmatch(line); m != nil {
		r.annotate(unescape.Replace(m[1]), unescape.Replace(m[2]), unescape.Replace(m[3]))
	}
	return rest
}

// named starts a failure from a match of subject.
func (r *reader) named(m []string) node.Failure {
	f := r.run
	f.Project, f.File, f.Titles, f.Kind = m[1]+m[2]+m[3], m[4], m[5], plugins.KindAssertion
	if f.Titles == "" {
		f.Kind = r.kinds[f.File]
	}
	return f
}

// summary reads the names of the tests that share one error, and that error.
func (r *reader) summary(lines []string) []string {
	var shared node.Failure
	n := 0
	for n < len(lines) && failLine().MatchString(strings.TrimSpace(lines[n])) {
		n++
	}
	rest := explain(&shared, lines[n:])
	for _, line := range lines[:n] {
		// Jest also prints FAIL and a file, but nothing after it.
		if m := failLine().FindStringSubmatch(strings.TrimSpace(line)); m[5]+m[6] != "" {
			f := r.named(m)
			f.Tries, f.Message, f.Partial, f.Frames = m[7], shared.Message, shared.Partial, shared.Frames
			r.summed = append(r.summed, f)
		}
	}
	return rest
}

func (r *reader) unhandled(what string, lines []string) []string {
	f := r.run
	if lines = explain(&f, lines); len(lines) > 0 {
		if m := originLine().FindStringSubmatch(strings.TrimSpace(lines[0])); m != nil {
			f.File, f.Unhandled, f.Kind, f.Message = m[1], true, plugins.KindPanic, what+": "+f.Message
			r.summed = append(r.summed, f)
		}
	}
	return lines
}

// cross reads the verbose reporter's line, which is all that there is of a job that was stopped before the summary.
func (r *reader) cross(f node.Failure, lines []string) {
	if len(lines) > 0 {
		if message, ok := strings.CutPrefix(strings.TrimSpace(lines[0]), "→ "); ok {
			f.Message, f.Partial = message, len(lines) == 1 || !nextResult().MatchString(strings.TrimSpace(lines[1]))
		}
	}
	r.crossed = append(r.crossed, f)
}

// annotate reads a command of the github-actions reporter. file is the absolute path of the error's place.
func (r *reader) annotate(file, title, text string) {
	f := r.run
	if m := titleOf().FindStringSubmatch(title); m != nil {
		f = r.named(m)
	}
	rest := explain(&f, append(strings.Split(text, "\n"), "⎯⎯⎯"))
	if m := originLine().FindStringSubmatch(rest[0]); m != nil { // its message would start with its type, which is not here
		f.File, f.Unhandled, f.Kind, f.Message = m[1], true, plugins.KindPanic, ""
	}
	if folder, ok := strings.CutSuffix(file, "/"+f.File); ok {
		f.Folder = folder
	}
	if f.File != "" {
		r.annotated = append(r.annotated, f)
	}
}

// explain reads a printed error into f, and returns the lines after it.
func explain(f *node.Failure, lines []string) []string {
	var message []string
	inMessage := true
	for ; len(lines) > 0 && !ending().MatchString(strings.TrimSpace(lines[0])); lines = lines[1:] {
		switch m := frameLine().FindStringSubmatch(strings.TrimSpace(lines[0])); {
		case m != nil:
			inMessage, f.Frames = false, append(f.Frames, node.Frame{Function: m[1], File: m[2]})
		case !inMessage || rawFrame().MatchString(lines[0]):
		case len(message) > 1 && strings.TrimSpace(message[len(message)-1]) == "" && diffLine().MatchString(lines[0]):
			// Vitest adds the difference to the message of its own assertions. Another library's may hold the same words.
			inMessage, f.Partial = false, !strings.HasPrefix(message[0], "AssertionError")
		default:
			message = append(message, lines[0])
		}
	}
	if len(message) > 0 {
		_, message[0], _ = strings.Cut(message[0], ":") // the error's class
	}
	f.Message, f.Partial = strings.TrimSpace(strings.Join(message, "\n")), f.Partial || inMessage && len(lines) == 0
	return lines
}
