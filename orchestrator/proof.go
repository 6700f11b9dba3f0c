package orchestrator

import (
	"maps"
	"slices"
	"strings"

	"repro/orchestrator/record"
)

// findUnproved notes each target, or else the suite, of which nothing ran.
func (a *arm) findUnproved(at *record.Attempt) {
	if failed, _ := at.Failures(); failed || a.project.Uncounted {
		return
	}
	parents, seen, proved := map[string]string{}, map[string]bool{}, map[string]bool{}
	for _, c := range at.Cases {
		parents[c.Test], seen[c.Test], seen[c.Unit] = c.Parent, true, true
	}
	for _, c := range at.Cases {
		for name := c.Test; c.Counts() && name != "" && !proved[name]; name = parents[name] {
			proved[name], proved[c.Unit] = true, true
		}
	}
	for _, name := range a.project.Tests {
		if seen[name] && !proved[name] {
			at.OnlySkipped = append(at.OnlySkipped, name)
		}
	}
	lacks := func(target string, seen bool) {
		if seen {
			at.OnlySkipped = append(at.OnlySkipped, "every test of "+target)
		} else {
			at.Missing = append(at.Missing, "every test of "+target)
		}
	}
	// A check runs only some of the units, and what did not build has its own finding.
	if !at.Hollow() && a.Check == "" && len(a.Unbuilt) == 0 {
		for _, target := range slices.Sorted(maps.Keys(a.project.Parts)) {
			names := a.project.Parts[target]
			if !holdsAny(proved, names) {
				lacks(target, holdsAny(seen, names))
			}
		}
	}
	if len(proved) == 0 && !at.Hollow() {
		lacks(a.project.label(), len(at.Cases) > 0)
	}
}

// holdsAny reports whether tests has one of the entries of a plugins.Project's Parts.
func holdsAny(tests map[string]bool, entries []string) bool {
	return slices.ContainsFunc(entries, func(entry string) bool {
		prefix, open := strings.CutSuffix(entry, "*")
		if !open {
			return tests[entry]
		}
		for test := range tests {
			if strings.HasPrefix(test, prefix) {
				return true
			}
		}
		return false
	})
}
