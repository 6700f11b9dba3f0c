// Package audit compares the tests that a project declares with the receipts
// of one run. It runs nothing, and knows no build tool: drivers say what is
// declared, and why a test might be missing.
package audit

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"repro/orchestrator/record"
	"repro/orchestrator/signature"
	"repro/plugins"
)

// An Excuse lets the tests that it matches pass the gate without a receipt.
type Excuse struct {
	// Pattern is a test's name or file, in which * stands for any text.
	Pattern, Reason string
}

// Excused is the Name of the reason for a test that has an Excuse.
const Excused = "excused"

// Evidence is what there is to compare.
type Evidence struct {
	Tests    []plugins.Declared
	Receipts []Receipt
	Excuses  []Excuse
	// UniqueNames is that of the plugins.Inventory.
	UniqueNames bool
	// Unit names the row that counts a receipt of no known test.
	Unit func(*Receipt) string
}

var (
	unexplained = plugins.Reason{Name: "no receipt", Detail: "the run left no result under that name", Mend: "Check that the command selects it, and that it writes a report."}
	outdated    = plugins.Reason{
		Name: "old report", Cached: true, Detail: "the only result is in a report from an earlier run",
		Mend: "Delete the old reports, and run the tests with the build cache off.",
	}
)

// Compare gives each declared test its receipt, and counts what came of that.
func Compare(e Evidence) (record.Audit, error) {
	given := make([]*Receipt, len(e.Tests))
	current := newPool(e.Receipts, func(r *Receipt) bool { return r.Age != Stale })
	old := newPool(e.Receipts, func(r *Receipt) bool { return r.Age == Stale })
	if err := cmp.Or(current.deal(e.Tests, given), old.deal(e.Tests, given)); err != nil {
		return record.Audit{}, err
	}
	l := ledger{counts: map[string]*record.Count{}, missing: absences{}, leftOut: absences{}, excuse: excuser(e.Excuses)}
	for i, t := range e.Tests {
		l.addTest(t, given[i])
	}
	// A test's further cases lie beside the one that it was given.
	near := map[[2]string]string{}
	for i, r := range given {
		if r != nil {
			near[[2]string{r.Report, cmp.Or(r.Class, r.Name)}] = e.Tests[i].Unit
		}
	}
	for i := range e.Receipts {
		r := &e.Receipts[i]
		unit, known := near[[2]string{r.Report, cmp.Or(r.Class, r.Name)}]
		if !known && r.parent != "" {
			if unit, known = near[[2]string{"", r.parent}]; known {
				near[[2]string{"", r.Name}] = unit
			}
		}
		if !known {
			unit = e.Unit(r)
		}
		l.addReceipt(r, unit, len(e.Tests) == 0)
	}
	audit := record.Audit{Missing: l.missing.list(), LeftOut: l.leftOut.list(), Failures: l.failures(current.owners, e.UniqueNames)}
	for _, unit := range slices.Sorted(maps.Keys(l.counts)) {
		audit.Units = append(audit.Units, *l.counts[unit])
	}
	return audit, nil
}

type ledger struct {
	counts           map[string]*record.Count
	missing, leftOut absences
	excuse           func(plugins.Declared) string
	results          []result
}

// A result is a receipt of a test that ran, with the row that counts it.
type result struct {
	*Receipt
	count *record.Count
}

func (l *ledger) count(unit string) *record.Count {
	if l.counts[unit] == nil {
		l.counts[unit] = &record.Count{Unit: unit}
	}
	return l.counts[unit]
}

func (l *ledger) addTest(t plugins.Declared, r *Receipt) {
	count, why := l.count(t.Unit), t.Why
	count.Declared++
	switch {
	case r == nil:
		why = cmp.Or(why, unexplained)
	case r.Age == Stale:
		why = cmp.Or(why, outdated)
	case r.Status != plugins.Skipped:
		count.Ran++
		return
	case !why.ShowsAsSkip && !why.OnPurpose:
		why = plugins.Reason{Name: "skipped", Detail: signature.FirstLine(r.Message), OnPurpose: true}
	}
	place := record.Place{Test: t.Test, Where: t.Where}
	if why.OnPurpose {
		count.LeftOut++
		l.leftOut.add(why, place)
	} else if reason := l.excuse(t); reason != "" {
		count.Excused++
		l.leftOut.add(plugins.Reason{Name: Excused, Detail: reason, OnPurpose: true}, place)
	} else {
		count.Missing++
		l.missing.add(why, place)
	}
}

// addReceipt counts a receipt. An old one is a fault only if no list of tests says what else to expect.
func (l *ledger) addReceipt(r *Receipt, unit string, undeclared bool) {
	if r.Age == Stale && undeclared && r.Status != plugins.Skipped {
		l.count(unit).Missing++
		l.missing.add(outdated, record.Place{Test: r.test()})
	}
	if r.group || r.Age == Stale {
		return
	}
	count := l.count(unit)
	count.Cases++
	switch {
	case r.marked:
		count.Skipped++
	case r.Status == plugins.Skipped:
		count.Disabled++
	}
	if r.Status == plugins.Skipped && r.hidden == 0 {
		return
	}
	count.TestsRun++
	if r.Age == Unproved {
		count.Unproved++
	}
	l.results = append(l.results, result{r, count})
}

type absences map[plugins.Reason][]record.Place

func (a absences) add(why plugins.Reason, test record.Place) { a[why] = append(a[why], test) }

// list puts the largest group first.
func (a absences) list() (list []record.Absence) {
	for why, tests := range a {
		slices.SortStableFunc(tests, func(x, y record.Place) int { return strings.Compare(x.Test, y.Test) })
		list = append(list, record.Absence{Reason: why, Tests: tests})
	}
	slices.SortFunc(list, func(x, y record.Absence) int {
		return cmp.Or(len(y.Tests)-len(x.Tests), strings.Compare(x.Tests[0].Test, y.Tests[0].Test), strings.Compare(x.Detail, y.Detail))
	})
	return list
}

// excuser returns a function that gives a test's excuse, if it has one.
func excuser(excuses []Excuse) func(plugins.Declared) string {
	patterns := make([]*regexp.Regexp, len(excuses))
	for i, e := range excuses {
		// A class, a file or a folder stands for what it holds.
		patterns[i] = regexp.MustCompile(`(?s)^` + strings.ReplaceAll(regexp.QuoteMeta(e.Pattern), `\*`, ".*") + `($|[#$/:\[(]| > )`)
	}
	return func(t plugins.Declared) string {
		for i, pattern := range patterns {
			if pattern.MatchString(t.Test) || t.Where != "" && pattern.MatchString(t.Where) {
				return excuses[i].Reason
			}
		}
		return ""
	}
}
