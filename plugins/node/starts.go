package node

import (
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"repro/plugins"
)

// A start is one start of the runner, as its js/observe.cjs records it. Paths are absolute.
type start struct {
	// Repository is where the repository was, for that process.
	Repository string
	Root       string
	Projects   []fileSettings
	// Filters choose files, and Pattern tests. Partial names any other option that leaves files out.
	Filters          []string
	Pattern, Partial string
	// Results is nil if no test was to run, or the runner did not get to its end.
	Results []result
}

// fileSettings say which files are the tests of one of the runner's projects.
type fileSettings struct {
	Root                       string
	Dirs                       []string
	Include, Exclude           []string
	IncludeRegex, ExcludeRegex []string
}

// A result is that of a test, or a failure of a group or a file.
type result struct {
	File    string
	Titles  []string
	Status  plugins.Status
	Retries int
	Message string
}

// startsIn reads the records, oldest first. A broken one is no receipt of anything.
func startsIn(files map[string][]byte, repository string) (starts []start) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if s := (start{Repository: repository}); json.Unmarshal(files[name], &s) == nil {
			starts = append(starts, s)
		}
	}
	return starts
}

func (s start) relative(file string) string { return strings.TrimPrefix(file, s.Repository+"/") }

// testName is the twin of `identify` in js/receipts.cjs, but for its limit on length.
func testName(file string, titles []string) string {
	return strings.ReplaceAll(strings.Join(append([]string{file}, titles...), separator), " › ", separator)
}

// cases returns a receipt for each try of one result.
func (s start) cases(r result) (cases []plugins.Case) {
	name := testName(s.relative(r.File), r.Titles)
	message, _, _ := strings.Cut(strings.TrimSpace(ansi.Strip(r.Message)), "\n    at ")
	failed := plugins.Case{Test: name, Status: plugins.Failed, Kind: plugins.KindAssertion, Message: message, Target: []string{name}}
	if failed.Message == "" {
		failed.Message = "a try failed, and the runner kept no message"
	}
	cases = slices.Repeat([]plugins.Case{failed}, max(0, r.Retries))
	switch r.Status {
	case plugins.Failed:
		return append(cases, failed)
	case plugins.Skipped:
		return append(cases, plugins.Case{Test: name, Status: r.Status, Message: message})
	}
	return append(cases, plugins.Case{Test: name, Status: r.Status})
}

// A standing is what a start of the runner makes of a file. The greatest of several counts.
type standing int

const (
	unreached standing = iota // the runner was not started around it
	missed                    // no pattern takes it in
	excluded
	filtered
	included
)

func (s start) standingOf(file string, selects func(filter, file string) bool) (best standing) {
	file = path.Join(s.Repository, file)
	if plugins.Within(s.Root, file) {
		best = missed
	}
	for _, p := range s.Projects {
		best = max(best, p.standingOf(file))
	}
	chosen := len(s.Filters) == 0 || slices.ContainsFunc(s.Filters, func(filter string) bool { return selects(filter, file) })
	switch {
	case best == included && (!chosen || s.Partial != ""):
		return filtered
	case best <= missed && !chosen:
		return excluded
	}
	return best
}

func (p fileSettings) standingOf(file string) standing {
	i := slices.IndexFunc(p.Dirs, func(dir string) bool { return plugins.Within(dir, file) })
	if i < 0 && !plugins.Within(p.Root, file) {
		return unreached
	}
	dir := p.Root
	if i >= 0 {
		dir = p.Dirs[i]
	}
	glob := func(pattern string) bool {
		return matchGlob(pattern, file) || matchGlob(path.Clean(pattern), strings.TrimPrefix(file, dir+"/"))
	}
	below := func(pattern string) bool { return glob(pattern) || glob(pattern+"/**") }
	negated := func(pattern string) bool { return strings.HasPrefix(pattern, "!") && below(pattern[1:]) }
	// Go lacks lookahead. The files that such a pattern lets run have receipts, so it is taken to exclude the others.
	ignores := func(pattern string) bool { ok, err := regexp.MatchString(pattern, file); return ok || err != nil }
	takes := func(pattern string) bool { ok, _ := regexp.MatchString(pattern, file); return ok }
	switch {
	case slices.ContainsFunc(p.Exclude, below), slices.ContainsFunc(p.Include, negated), slices.ContainsFunc(p.ExcludeRegex, ignores):
		return excluded
	case i < 0:
		return missed
	case slices.ContainsFunc(p.Include, glob), slices.ContainsFunc(p.IncludeRegex, takes):
		return included
	case slices.ContainsFunc(p.IncludeRegex, ignores), slices.ContainsFunc(p.Include, func(glob string) bool { return strings.Contains(glob, "!(") }):
		return excluded
	}
	return missed
}
