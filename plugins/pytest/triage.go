package pytest

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"repro/lazy"
	"repro/plugins"
)

// A triager relates a log's failures to the repository.
type triager struct {
	*index
	files []string // sorted
}

func triage(turn plugins.Turn) (step plugins.Step) {
	t := triager{index: newIndex(turn.Source, turn.Log.Files), files: plugins.Set(turn.Log.Files)}
	failures := readLog(turn.Log.Excerpts)
	for _, c := range turn.Log.Reported {
		failures = append(failures, t.reported(c))
	}
	// A test's first failure is the one that counts, but pytest prints errors in teardown before it.
	slices.SortStableFunc(failures, func(a, b logged) int { return strings.Count(a.phase, "teardown") - strings.Count(b.phase, "teardown") })
	seen := map[string]bool{}
	for _, f := range failures {
		file, ok := t.fileOf(f)
		name := strings.TrimSuffix(file+"::"+f.id, "::")
		if ok && plugins.Plausible(name) && !strings.HasPrefix(f.id, "-") && !seen[name] {
			s := plugins.Sighting{Test: name, Status: plugins.Failed, Target: []string{name}, Dir: ".", Seed: f.seed}
			t.explain(&s, f, file)
			seen[name], step.Sightings = true, append(step.Sightings, s)
		}
	}
	return step
}

var (
	absolutePath = lazy.MustCompile(`^([A-Za-z]:)?/`)
	stepsUp      = lazy.MustCompile(`^(\.\.?/)+`)
	inPackages   = lazy.MustCompile(`^(?:.*/)?(?:site|dist)-packages/(.*)`)
	inLibrary    = lazy.MustCompile(`(?i)(^|/)lib(64)?/(python|pypy)\d`)
)

func slashed(printed string) string { return strings.ReplaceAll(printed, `\`, "/") }

func (t triager) has(file string) bool {
	_, ok := slices.BinarySearch(t.files, file)
	return ok
}

// ending returns the longest end of another machine's path that is a file of the repository, or "".
func (t triager) ending(absolute string) string {
	for rest, more := absolute, true; more; _, rest, more = strings.Cut(rest, "/") {
		if t.has(rest) {
			return rest
		}
	}
	return ""
}

// fileOf finds a failure's file. If several projects have it, and nothing tells which is meant, there is none.
func (t triager) fileOf(f logged) (string, bool) {
	printed := stepsUp().ReplaceAllString(slashed(f.file), "")
	declares := func(file string) bool {
		function, _, _ := strings.Cut(f.id, "[")
		return slices.Contains(t.outline(file).tests, function)
	}
	files := slices.DeleteFunc(slices.Clone(t.files), func(file string) bool {
		if f.file == "" {
			return f.id == "" || path.Ext(file) != ".py" || !t.collected(file) || !declares(file)
		}
		return !strings.HasSuffix("/"+file, "/"+printed) || path.Ext(file) != ".py" && f.id == ""
	})
	return plugins.Likeliest(files,
		func(file string) bool {
			return f.folder != "" && file == t.ending(path.Join(slashed(f.folder), printed))
		},
		declares,
		func(file string) bool { return f.file == "" && f.passesThrough(file) },
		func(file string) bool { return file == printed },
	)
}

// owns reports whether a frame's file, as it was printed for a test of the given file, is the project's.
func (t triager) owns(printed, file string) bool {
	printed = slashed(printed)
	// CI may have installed the project, where repro runs its sources.
	if m := inPackages().FindStringSubmatch(printed); m != nil {
		return t.has(path.Join(t.owner(file), m[1])) || t.has(path.Join(t.owner(file), "src", m[1]))
	}
	if absolutePath().MatchString(printed) {
		return !inLibrary().MatchString(printed) && t.ending(printed) != ""
	}
	_, ok := plugins.Upwards(path.Dir(file), func(dir string) bool { return t.has(path.Join(dir, printed)) })
	return ok
}

// explain fills in what python/repro_receipts.py would say: the project's innermost place, the phase, and the error.
func (t triager) explain(s *plugins.Sighting, f logged, file string) {
	text, partial := f.error, f.partial
	if f.id == "" {
		s.Kind, s.Message, s.Partial = plugins.KindLoad, text, partial && text != ""
		return
	}
	if text == "" {
		return // it may as well have hung, or ended its worker
	}
	if f.subtest != "" {
		text = "in subtest " + f.subtest + ": " + text
	}
	if s.Kind = plugins.KindAssertion; f.phase != "" {
		text = "in " + f.phase + ": " + text
	}
	for _, c := range slices.Backward(f.calls) {
		if t.owns(c.file, file) {
			function, where := parseContext{}.innermost(fmt.Sprintf(`  File "/%s", line %s in %s`, path.Base(slashed(c.file)), c.line, cmp.Or(c.function, "?")))
			if s.Message, s.Partial = where+": "+text, partial; c.function != "" {
				s.Function = function
			}
			return
		}
	}
	switch {
	case missingFixture().MatchString(f.error): // none of the project's code ran
		s.Message, s.Partial = text, partial
	case len(f.calls) == 0 && f.phase == "" && asserted().MatchString(text):
		// The message starts with its place. pytest explains the assertions of test files, so that is where this one is taken to be.
		s.Message, s.Partial = path.Base(file)+":#: "+text, partial
	}
}

var (
	missingFixture = lazy.MustCompile(`^fixture '.*' not found`)
	asserted       = lazy.MustCompile(`^(assert|AssertionError)\b`)
	inPhase        = lazy.MustCompile(`(?s)^failed on (setup|teardown) with "(.*?)"?$`)
	shortened      = lazy.MustCompile(`\n\[\+\d+ more lines.*$`)
)

// reported reads a case of --junitxml, whose class is the file and the classes, joined by dots.
func (t triager) reported(c plugins.Reported) logged {
	f, class := logged{id: c.Name}, c.Class
	if c.Message == "collection failure" {
		f.id, class, c.Message = "", c.Name, ""
	}
	if m := inPhase().FindStringSubmatch(c.Message); m != nil {
		f.phase, c.Message = m[1], m[2]
	}
	f.readTraceback(strings.Split(c.Text, "\n"))
	if f.partial = false; len(f.calls) == 0 && asserted().MatchString(c.Message) {
		f.error, f.partial = shortened().ReplaceAllString(c.Message, ""), shortened().MatchString(c.Message)
	}
	if len(class) > plugins.LongestName {
		return logged{}
	}
	for parts, n := strings.Split(class, "."), strings.Count(class, ".")+1; n > 0; n-- {
		f.file = strings.Join(parts[:n], "/") + ".py"
		if slices.ContainsFunc(t.sources, func(file string) bool { return strings.HasSuffix("/"+file, "/"+f.file) && t.collected(file) }) {
			f.id = withoutGroup(strings.Join(append(parts[n:], f.id), "::"))
			return f
		}
	}
	return logged{}
}
