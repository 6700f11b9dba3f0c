package golang

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"repro/lazy"
	"repro/plugins"
)

// Every crash and timeout shows a goroutine that is running.
var signs = []string{" FAIL: ", "FAIL\t", " [running", raceWarning, "-test.shuffle "}

const (
	// ownRoot stands for the repository in stack traces, wherever the job had it.
	ownRoot = "/repository"
)

var (
	plausibleName = lazy.MustCompile(`^(Test|Example|Fuzz)[^\pC\s]*$`)
	packageLine   = lazy.MustCompile(`^(ok|FAIL)\s+(\S+)\s+(\[|[\d.]+s|\(cached\))`)
	// gotestsum heads each failure of its summary, and may give a package's seed beside its mark.
	summaryHead = lazy.MustCompile(`^=== FAIL: (\S+) +(\S*) (?:\(re-run \d+\) )?\(\S+\)$`)
	summaryEnd  = lazy.MustCompile(`^(DONE \d+ |=== (Errors|Failed|Skipped)$)`)
	summarySeed = lazy.MustCompile(`^✖ +(\S+) .*\(-test\.shuffle (-?\d+)\)`)
)

// A triager gathers the sightings of one log.
type triager struct {
	*index
	listed map[string]bool
	known  map[string][]string // folder to its tests
	found  []plugins.Sighting
	seen   map[string]bool
}

func triage(turn plugins.Turn) []plugins.Sighting {
	t := &triager{index: newIndex(turn.Source, turn.Log.Files), listed: map[string]bool{}, known: map[string][]string{}, seen: map[string]bool{}}
	for _, file := range turn.Log.Files {
		t.listed[file] = true
	}
	open, seeds := map[string]*account{}, map[string]int64{} // plain text has no package until its last line
	var summary []plugins.Reported
	for _, excerpt := range turn.Log.Excerpts {
		for _, a := range open {
			a.gap()
		}
		inSummary := false
		for line := range strings.Lines(excerpt) {
			bare := strings.TrimSpace(line)
			if m := find(summaryHead(), bare, "=== FAIL"); m != nil {
				summary, inSummary = append(summary, plugins.Reported{Class: m[1], Name: m[2]}), true
			} else if m := find(summarySeed(), bare, "✖"); m != nil {
				seeds[m[1]], _ = strconv.ParseInt(m[2], 10, 64)
			} else if inSummary = inSummary && !summaryEnd().MatchString(bare); inSummary {
				summary[len(summary)-1].Text += line
			} else {
				t.take(open, line)
			}
		}
	}
	t.report(slices.Concat(summary, turn.Log.Reported), seeds)
	for _, name := range slices.Sorted(maps.Keys(open)) {
		t.sight(name, open[name])
	}
	return t.found
}

// take gives a line of text, or an event of -json, to the account of its package.
func (t *triager) take(open map[string]*account, line string) {
	var event struct{ Action, Package, Test, Output string }
	if !strings.HasPrefix(line, "{") || json.Unmarshal([]byte(line), &event) != nil || event.Action == "" {
		event.Package, event.Output = "", strings.TrimSuffix(line, "\n")+"\n"
	} else if event.Action != "output" {
		return
	}
	a := open[event.Package]
	if a == nil {
		a = newAccount()
		open[event.Package] = a
	}
	if m := packageLine().FindStringSubmatch(event.Output); m != nil {
		delete(open, event.Package)
		if a.ended = true; m[1] == "FAIL" && m[3] != "[" { // else it did not compile
			t.sight(m[2], a)
		}
		return
	}
	if r := a.open[event.Test]; r != nil && r.status == "" { // -json has no lines that say whose output follows
		a.current = r
	}
	a.take(event.Output)
}

// report reads failures that come each with its own output.
func (t *triager) report(failures []plugins.Reported, seeds map[string]int64) {
	var classes []string
	byClass := map[string][]plugins.Reported{}
	for _, f := range failures {
		if byClass[f.Class] == nil {
			classes = append(classes, f.Class)
		}
		byClass[f.Class] = append(byClass[f.Class], f)
	}
	for _, class := range classes {
		a := accountOf(byClass[class])
		a.seed = cmp.Or(a.seed, seeds[class])
		t.sight(class, a)
	}
}

// folder finds a package by its import path, or by the end of one, as gotestsum and
// go-junit-report shorten it. Then it must be the only one that declares the account's failed tests.
func (t *triager) folder(name string, a *account) (string, bool) {
	if dir, ok := t.dirOfImport(name); ok {
		return dir, len(t.tests[dir]) > 0
	}
	var fits []string
	for dir := range t.tests {
		home, _ := t.moduleOf(dir)
		importPath := path.Join(t.modulePath(home), strings.TrimPrefix(dir+"/", home+"/"))
		if name != "" && !strings.HasSuffix(importPath, "/"+name) && (name != "." || dir != home) {
			continue
		}
		crashedIn := strings.Contains(a.dump(), "\n"+importPath+".") || strings.Contains(a.dump(), "\n"+importPath+"_test.")
		if len(a.runs) == 0 && crashedIn || slices.ContainsFunc(a.runs, func(r *run) bool { return r.status != plugins.Passed && t.declares(dir, r.name) }) {
			fits = append(fits, dir)
		}
	}
	if len(fits) != 1 {
		return "", false
	}
	return fits[0], true
}

func (t *triager) testsOf(dir string) []string {
	if _, ok := t.known[dir]; !ok {
		t.known[dir] = declared(t.root, t.tests[dir], "")
	}
	return t.known[dir]
}

func (t *triager) declares(dir, name string) bool {
	top, _, _ := strings.Cut(name, "/")
	return plugins.Plausible(name) && plausibleName().MatchString(name) && slices.Contains(t.testsOf(dir), top)
}

func (t *triager) sight(name string, a *account) {
	dir, ok := t.folder(name, a)
	if !ok {
		return
	}
	c := parseContext{Dir: dir, Unit: t.unit(dir), Root: ownRoot, Module: ownRoot, Source: path.Join(t.root, dir)}
	for _, r := range a.failures(c, t.testsOf(dir), t.rehome) {
		s := plugins.Sighting{Case: c.caseOf(r), Dir: ".", Seed: a.seed, Replays: a.seed != 0}
		if s.Target = []string{s.Test}; r.name == "" {
			s.Dir, s.Target = dir, []string{"."}
		}
		if !t.seen[s.Test] && (r.name == "" || t.declares(dir, r.name)) {
			t.found, t.seen[s.Test] = append(t.found, s), true
		}
	}
}

// rehome moves the repository's own frames to ownRoot. It goes by their functions, as a job may keep its module cache in its checkout.
func (t *triager) rehome(text string) string {
	return frameLines().ReplaceAllStringFunc(text, func(frame string) string {
		m := frameLines().FindStringSubmatch(frame)
		if m == nil {
			return frame
		}
		parent, last := path.Split(m[1])
		last, _, _ = strings.Cut(last, ".")
		last, _ = url.PathUnescape(strings.TrimSuffix(last, "_test"))
		dir, ok := t.dirOfImport(parent + last)
		if file := path.Join(dir, path.Base(m[2])); ok && t.listed[file] {
			return strings.Replace(frame, m[2], ownRoot+"/"+file, 1)
		}
		return frame
	})
}
