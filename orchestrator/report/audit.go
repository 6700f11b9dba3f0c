package report

import (
	"fmt"
	"slices"
	"strconv"

	"repro/orchestrator/record"
	"repro/orchestrator/verdict"
)

// Limits that keep an audit fit for a job's summary. JSON has everything.
const (
	shownUnits   = 30
	shownTests   = 20
	shownReasons = 10
)

var countColumns = []struct {
	name   string
	of     func(record.Count) int
	always bool
}{
	{"DECLARED", func(c record.Count) int { return c.Declared }, true},
	{"RAN", func(c record.Count) int { return c.Ran }, true},
	{"LEFT OUT", func(c record.Count) int { return c.LeftOut }, false},
	{"EXCUSED", func(c record.Count) int { return c.Excused }, false},
	{"MISSING", func(c record.Count) int { return c.Missing }, true},
	{"CASES", func(c record.Count) int { return c.Cases }, true},
	{"FAILED", func(c record.Count) int { return c.Failed }, true},
	{"SKIPPED", func(c record.Count) int { return c.Skipped }, true},
	{"DISABLED", func(c record.Count) int { return c.Disabled }, false},
	{"RETRIED", func(c record.Count) int { return c.Retried }, true},
	{"UNPROVED", func(c record.Count) int { return c.Unproved }, false},
}

// tick marks a unit. Only one whose tests are proved to have run and passed gets a tick.
func tick(c record.Count) string {
	switch {
	case c.Missing+c.Failed+c.Retried > 0:
		return "✗"
	case c.Unproved > 0:
		return "?"
	case c.TestsRun == 0:
		return "-"
	}
	return "✓"
}

func auditTable(a *verdict.Audit) table {
	units := a.Units
	if len(units) > shownUnits {
		units = slices.DeleteFunc(slices.Clone(units), func(c record.Count) bool { return tick(c) != "✗" })
		units = units[:min(len(units), shownUnits)]
	}
	if total := a.Count; len(a.Units) != 1 {
		total.Unit = "all " + verdict.Plural(len(a.Units), "unit")
		units = append(slices.Clone(units), total)
	}
	header, rows := []string{"UNIT"}, [][]string{}
	for _, c := range units {
		rows = append(rows, []string{tick(c) + " " + oneLine(c.Unit)})
	}
	for _, column := range countColumns {
		if column.always || column.of(a.Count) > 0 {
			header = append(header, column.name)
			for i, c := range units {
				rows[i] = append(rows[i], strconv.Itoa(column.of(c)))
			}
		}
	}
	return table{header, rows}
}

// absenceBlocks makes one block of all the tests that never ran for one reason, and returns the other findings.
func absenceBlocks(findings []verdict.Finding) (blocks []block, others []verdict.Finding) {
	var causes [][4]string
	groups := map[[4]string][]verdict.Finding{}
	for _, f := range findings {
		if f.Verdict != verdict.Hollow || len(f.Causes) == 0 {
			others = append(others, f)
			continue
		}
		cause := [4]string{f.Causes[0].Kind, f.Causes[0].Name, f.Causes[0].Detail, string(f.State)}
		if groups[cause] == nil {
			causes = append(causes, cause)
		}
		groups[cause] = append(groups[cause], f)
	}
	for _, cause := range causes {
		group := groups[cause]
		b, it := blockOf(group[0]), itemOf(group[0], 0)
		if len(group) > 1 {
			b.Headline, it.Message = oneLine(fmt.Sprintf("%d tests never ran: %s", len(group), group[0].Causes[0].Detail)), testList(group)
		}
		b.Items = []item{it}
		blocks = append(blocks, b)
	}
	return blocks, others
}

func testList(group []verdict.Finding) (list string) {
	for _, f := range group[:min(len(group), shownTests)] {
		if list += "\n" + oneLine(f.Test); f.Where != "" {
			list += "  (" + oneLine(f.Where) + ")"
		}
	}
	if len(group) > shownTests {
		list += fmt.Sprintf("\nand %d more, which --format json lists", len(group)-shownTests)
	}
	return list[1:]
}

// auditNotes gives the counts, unless the verdict has, and lists what was left out.
func auditNotes(r verdict.Result) (notes []string) {
	a := r.Audit
	if summary := a.Summary(); summary != r.Summary {
		notes = append(notes, "Audit: "+summary+".")
	}
	if a.Unproved > 0 {
		notes = append(notes, "To be proved fresh, a report must hold the time of its run with a zone, and that run must be one that repro starts or --since bounds.")
	}
	for _, why := range a.Reasons[:min(len(a.Reasons), shownReasons)] {
		names := make([]string, len(why.Tests))
		for i, t := range why.Tests {
			names[i] = t.Test
		}
		reason := why.Name
		if why.Detail != "" {
			reason += ": " + why.Detail
		}
		notes = append(notes, oneLine(fmt.Sprintf("%d left out (%s): %s.", len(names), reason, verdict.Some(names))))
	}
	if more := len(a.Reasons) - shownReasons; more > 0 {
		notes = append(notes, fmt.Sprintf("--format json lists %s for leaving tests out.", verdict.Plural(more, "more reason")))
	}
	return notes
}
