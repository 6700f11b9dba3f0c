package node

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"repro/plugins"
)

func focusReason(f *parsed) plugins.Reason {
	return plugins.Reason{
		Name: f.Focus, ShowsAsSkip: true, Mend: "Remove it.",
		Detail: fmt.Sprintf("a stray %s at %s silences the rest of its file", f.Focus, at(f.name, f.FocusLine)),
	}
}

// whyNot explains the absence of a file's tests.
func (a auditor) whyNot(f *parsed, standing standing, results []result) plugins.Reason {
	if why, ok := a.idleFilter(); ok && standing != missed && standing != excluded {
		return why
	}
	switch standing {
	case unreached:
		return plugins.Reason{
			Name: a.Name + " not started", Detail: fmt.Sprintf("the command did not start %s for %s", a.Name, path.Join(a.suite.Dir, manifestName)),
			Mend: "Make the command run that package's tests with no cached result, or audit only the folder that it tests.",
		}
	case missed:
		if config := a.otherConfig(a.Name, a.suite, f.name); config != "" {
			return plugins.Reason{Name: path.Base(config), Detail: "it belongs to another configuration, " + config, OnPurpose: true}
		}
		if a.subject.Launch != nil && slices.ContainsFunc(a.starts, func(s start) bool { return s.Partial != "" }) {
			return plugins.Reason{Name: "filtered", Detail: "the runner's flags may leave its file out", OnPurpose: true}
		}
		return plugins.Reason{
			Name: "not included", Detail: fmt.Sprintf("%s does not take its file for a test file", a.Name),
			Mend: fmt.Sprintf("Rename or move the file, or change %s to match it.", a.IncludeKey),
		}
	case excluded:
		return plugins.Reason{Name: "excluded", Detail: "the configuration or the command excludes its file", OnPurpose: true}
	case filtered:
		return plugins.Reason{Name: "filtered", Detail: "the command chooses other files", OnPurpose: true}
	}
	switch {
	case !a.watched:
		return plugins.Reason{}
	case slices.ContainsFunc(results, func(r result) bool { return len(r.Titles) == 0 }):
		return plugins.Reason{Name: "file failed", Detail: "its file failed before its tests could run", Mend: "Mend the error that the runner printed."}
	case len(results) == 0:
		return plugins.Reason{
			Name: "no result", Detail: a.Name + " gave no result for its file",
			Mend: "Look in the runner's output for what ended it early, such as --bail or an error in its setup.",
		}
	}
	return plugins.Reason{
		Name: "not registered", Detail: "its file ran, and did not get to declare it",
		Mend: "Look for a return before it, or an await in its describe block.",
	}
}

func (s start) ranAny() bool {
	return slices.ContainsFunc(s.Results, func(r result) bool { return r.Status != plugins.Skipped })
}

func idleReason(filter string) plugins.Reason {
	return plugins.Reason{Name: filter, Detail: fmt.Sprintf("the filter %s matches no test", filter), Mend: "Correct the filter, or remove it.", ShowsAsSkip: true}
}

// idleFilter blames a filter if nothing ran at all.
func (a auditor) idleFilter() (plugins.Reason, bool) {
	if !a.watched || slices.ContainsFunc(a.starts, start.ranAny) {
		return plugins.Reason{}, false
	}
	for _, s := range a.starts {
		if s.Pattern != "" && len(s.Results) > 0 {
			return idleReason("-t " + joinWords([]string{s.Pattern})), true
		}
		if len(s.Filters) > 0 && len(s.Results) == 0 && len(a.unmatched(s)) == len(s.Filters) {
			return idleReason(joinWords(s.Filters)), true
		}
	}
	return plugins.Reason{}, false
}

// unmatched returns the filters of a start that choose no test file.
func (a auditor) unmatched(s start) []string {
	return slices.DeleteFunc(slices.Clone(s.Filters), func(filter string) bool {
		// With such syntax, Selects may be wrong.
		return strings.Contains(filter, "(?") || strings.HasPrefix(filter, "^") ||
			slices.ContainsFunc(s.Results, func(r result) bool { return a.Selects(filter, r.File) }) ||
			slices.ContainsFunc(a.files, func(file string) bool {
				return a.Selects(filter, path.Join(s.Repository, file)) && s.standingOf(file, a.Selects) >= filtered
			})
	})
}

// idleFilters declares a test for each filter of files that matches nothing, beside others that do.
func (a auditor) idleFilters() (tests []plugins.Declared) {
	for _, s := range a.starts {
		if !s.ranAny() || s.Partial != "" || s.Root != path.Join(s.Repository, a.suite.Dir) {
			continue
		}
		for _, filter := range a.unmatched(s) {
			if slices.Contains(a.suite.Matched, path.Clean(filter)) {
				continue
			}
			tests = append(tests, plugins.Declared{Test: filter, Unit: a.unit(a.suite.Dir), Why: idleReason(joinWords([]string{filter}))})
		}
	}
	return tests
}
