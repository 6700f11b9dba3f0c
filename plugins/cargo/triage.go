package cargo

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"repro/lazy"
	"repro/plugins"
)

var signs = []string{" ... FAILED", " stdout ----", " panicked at ", " has overflowed its stack", "test result: FAILED"}

var (
	runningFile = lazy.MustCompile(`^\s*(?:Running (?:unittests )?(?:(\S+\.rs) \(.*?(\w+)-[0-9a-f]{16}(?:\.exe)?\))?|Doc-tests )`)
	overflow    = lazy.MustCompile(`^\s*thread '([^']+)'(?: \(\d+\))? has overflowed its stack`)
	// libtest adds this to the output of a should_panic that was not met.
	unmetNote = lazy.MustCompile(`(?ms)^note: ((?:test did not panic|panic did not contain|expected panic with).*)`)
	// Before Rust 1.73, the message came first.
	oldPanic = lazy.MustCompile(`(?s)^'(.*)', (\S+:\d+):\d+$`)
	// pastPanic is where the message of a panic that was not captured has surely ended.
	pastPanic = lazy.MustCompile(`\n\s*(\n|test |note: |stack backtrace:|FAILED|ok\n|error: )`)
)

// An origin is what a log says of a test's executable: a package's name, or a target's, and its root file within the package.
type origin struct{ name, file string }

// A triager gathers the sightings of one log.
type triager struct {
	search
	found []plugins.Sighting
	at    map[string]int
}

func triage(turn plugins.Turn) []plugins.Sighting {
	t := &triager{index: newIndex(turn.Source, turn.Log.Files), at: map[string]int{}}
	whole := strings.Join(turn.Log.Excerpts, "\n\n")
	for _, excerpt := range turn.Log.Excerpts {
		t.read(excerpt, whole)
	}
	for _, r := range turn.Log.Reported {
		// nextest's class is the package, and then any target but the library.
		name, target, _ := strings.Cut(r.Class, "::")
		from := origin{name, "src/lib.rs"}
		if target != "" {
			from.file = "tests/" + target + ".rs"
		}
		own := slices.DeleteFunc(slices.Clone(t.sorted), func(c *crate) bool { return c.Package == nil || c.Package.Name != name })
		s := explained(r.Name, cmp.Or(r.Text, r.Message), "")
		if s.Message == "" { // it may have been ended
			s.Kind = ""
		}
		t.add(s, from, own)
	}
	return t.found
}

// read finds the failures of an excerpt, which may begin after its executable did.
func (t *triager) read(excerpt, whole string) {
	var from origin
	var p *printout
	// Captured output is a failure's, except under --show-output.
	captured, listing, showsPasses := "", false, strings.Contains(whole, "successes:\n")
	flush := func() {
		for i := 0; p != nil && i < len(p.names); i++ {
			if name := p.names[i]; p.statuses[name] == plugins.Failed {
				t.add(explained(name, p.messages[name], whole), from, t.sorted)
			}
		}
		p, captured, listing = &printout{statuses: map[string]plugins.Status{}, messages: map[string]string{}}, "", false
	}
	flush()
	for line := range strings.SplitSeq(excerpt, "\n") {
		if m := runningFile().FindStringSubmatch(line); m != nil && captured == "" {
			flush()
			from = origin{m[2], strings.ReplaceAll(m[1], `\`, "/")}
		} else if m := overflow().FindStringSubmatch(line); m != nil && captured == "" {
			t.add(plugins.Sighting{Test: m[1], Kind: plugins.KindExit}, from, t.sorted)
		} else if summaryLine().MatchString(line) && captured == "" {
			flush()
			from = origin{}
		} else if captured, listing = p.take(line, captured, listing); captured != "" && p.statuses[captured] == "" && !showsPasses {
			p.note(captured, plugins.Failed)
		}
	}
	flush()
}

// explained words a failure from its captured output or, failing that, from its thread's panic in the rest of the log.
func explained(name, output, rest string) plugins.Sighting {
	s := plugins.Sighting{Test: name, Kind: plugins.KindAssertion}
	if m := unmetNote().FindStringSubmatch(output); m != nil {
		s.Message = strings.TrimSpace(m[1])
	} else if panicked().MatchString(output) || strings.Contains("\n"+output, "\nError: ") {
		s.Message = failureMessage(event{stdout: output}, name, "")
	} else if s.Message = lastPanic(rest, name); pastPanic().MatchString(s.Message) {
		s.Message, s.Partial = pastPanic().Split(s.Message, 2)[0], true
	}
	if output == "" && strings.HasSuffix(s.Message, "Any { .. }") { // the real one is another thread's, and nothing ties that to the test
		s.Message, s.Partial = "", false
	}
	if m := oldPanic().FindStringSubmatch(s.Message); m != nil {
		where := downloadedAt().ReplaceAllString(m[2], "$1")
		if s.Message = where + ": " + m[1]; strings.HasPrefix(m[1], "assertion failed: `(left") { // assert_eq was reworded then too
			s.Message, s.Partial, s.Place = where+": assertion", true, path.Base(where)
		}
	}
	return s
}

// add keeps a sighting if one of the crates may have its test. Its target has the executable's file where that is certain.
func (t *triager) add(s plugins.Sighting, from origin, crates []*crate) {
	if !plugins.Plausible(s.Test) || !testName().MatchString(s.Test) {
		return
	}
	if i, ok := t.at[s.Test]; ok { // a later excerpt may have the output of a test that an earlier one only named
		if old := &t.found[i]; s.Message != "" && (old.Message == "" || old.Partial && !s.Partial) {
			old.Message, old.Partial, old.Place = s.Message, s.Partial, s.Place
		}
		return
	}
	best := t.bestFor(s.Test, crates)
	if len(best) == 0 {
		return
	}
	best = slices.DeleteFunc(best, func(c *crate) bool { return !slices.Contains(c.files, path.Join(c.dir, from.file)) })
	if len(best) > 1 {
		best = slices.DeleteFunc(best, func(c *crate) bool {
			return c.Package == nil || strings.ReplaceAll(c.Package.Name, "-", "_") != from.name
		})
	}
	if s.Status, s.Dir, s.Target = plugins.Failed, ".", []string{s.Test}; len(best) == 1 {
		s.Target = []string{qualify(path.Join(best[0].dir, from.file), s.Test)}
	}
	t.at[s.Test], t.found = len(t.found), append(t.found, s)
}
