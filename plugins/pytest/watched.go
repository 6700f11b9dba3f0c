package pytest

import (
	"slices"
	"strings"

	"repro/plugins"
)

// fromSessions declares what pytest collected, and what else the source shows that it should have.
func (a audit) fromSessions(found listing) (inventory plugins.Inventory, err error) {
	unit := unitOf(a.turn.Project.Dir)
	cases, err := readCases(a.turn.Layout, unit)
	inventory.Cases = slices.DeleteFunc(cases, func(c plugins.Case) bool { return c.Test != unit && !a.owns(c.Test) })
	tests, bySource := a.collected(inventory.Cases)
	for _, file := range found.Files {
		for _, t := range file.Tests {
			d := a.declared(file.Name, t, plugins.Reason{})
			at, collected := bySource[d.Test]
			if collected && !d.Shadowed {
				tests[at].Where = d.Where
				continue
			}
			t.Unsure = t.Unsure && !collected
			if why, ok := a.whyNotCollected(file.Name, t, found); ok && a.wants(d.Test) {
				d.Why = why
				tests = append(tests, d)
			}
		}
	}
	for _, s := range a.sessions {
		if slices.ContainsFunc(s.Items, func(it item) bool { return it.Selected && a.owns(it.ID) }) {
			for _, d := range s.idleWords() {
				d.Unit = unit
				tests = append(tests, d)
			}
		}
	}
	// The user may have asked for their own reports to be judged.
	modules := map[string][]string{}
	for i, d := range tests {
		if file, id, ok := strings.Cut(d.Test, "::"); ok {
			if modules[file] == nil {
				modules[file] = a.moduleNames(file)
			}
			tests[i].Spellings = spellings(d.Test, modules[file], listedTest{ID: id}, false)
		}
	}
	inventory.Tests, inventory.UniqueNames = tests, true
	return inventory, err
}

// collected declares each function that pytest collected, and each set of parameters that missed its turn.
// bySource gives the place of each function, by the name that the source gives it.
func (a audit) collected(cases []plugins.Case) (tests []plugins.Declared, bySource map[string]int) {
	ended := make(map[string]plugins.Case, len(cases))
	for _, c := range cases {
		ended[c.Test] = c
	}
	anySelected := slices.ContainsFunc(a.sessions, func(s session) bool {
		return slices.ContainsFunc(s.Items, func(it item) bool { return it.Selected })
	})
	places, bySource := map[string]int{}, map[string]int{}
	for _, s := range a.sessions {
		reasons := map[bool]plugins.Reason{true: s.whyNotRun(true, anySelected), false: s.whyNotRun(false, anySelected)}
		for _, it := range s.Items {
			if !a.wants(it.ID) {
				continue
			}
			name, why := withoutParameters(it.ID), reasons[it.Selected]
			c, ran := ended[it.ID]
			_, othersRan := ended[name]
			switch {
			case ran && c.Status == plugins.Skipped && strings.Contains(c.Message, "async def function"):
				why = noAsyncPlugin
			case ran:
				why = plugins.Reason{}
			case othersRan && it.Selected && !s.CollectOnly:
				name = it.ID
			}
			at, known := places[name]
			if !known {
				at, places[name] = len(tests), len(tests)
				tests = append(tests, plugins.Declared{Test: name, Unit: unitOf(a.turn.Project.Dir), Where: fileOf(name), Why: why})
			} else if it.Selected && !s.CollectOnly {
				tests[at].Why = why
			}
			if _, known := bySource[it.Source]; !known {
				bySource[it.Source] = at
			}
		}
	}
	return tests, bySource
}

// Before 8.4, pytest skips what it cannot await.
var noAsyncPlugin = plugins.Reason{
	Name: "async def", Detail: "no plugin runs coroutines, so pytest skipped the test",
	Mend: "Install pytest-asyncio or anyio, and mark the test for it.", ShowsAsSkip: true,
}

// whyNotCollected prefers a fault in any session to another's filter.
func (a audit) whyNotCollected(file string, t listedTest, found listing) (why plugins.Reason, ok bool) {
	for _, s := range a.sessions {
		if own, known := s.whyNotCollected(file, t, found); known && (!ok || why.OnPurpose && !own.OnPurpose || why == outsidePaths) {
			why, ok = own, true
		}
	}
	return why, ok
}
