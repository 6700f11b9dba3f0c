package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"repro/orchestrator/stats"
	"repro/orchestrator/verdict"
)

type column struct {
	name string
	cell func(verdict.Arm) string
	// needed, if set, shows the column only when it is true of some arm.
	needed func(a, first verdict.Arm) bool
}

func number(of func(verdict.Arm) int) func(verdict.Arm) string {
	return func(a verdict.Arm) string { return strconv.Itoa(of(a)) }
}

var columns = []column{
	{"PROJECT", func(a verdict.Arm) string { return a.Project + " (" + a.Driver + ")" },
		func(a, first verdict.Arm) bool { return a.Project != first.Project || a.Driver != first.Driver }},
	{"PROFILE", profileCell, nil},
	{"BACKEND", func(a verdict.Arm) string { return a.Backend }, nil},
	{"CPUS", cpusCell, nil},
	{"LIBC", func(a verdict.Arm) string { return cmp.Or(a.Observed.Libc, "-") }, nil},
	{"ATTEMPTS", number(func(a verdict.Arm) int { return a.Attempts }), func(a, _ verdict.Arm) bool { return a.Attempts != a.TestsRun }},
	{"TESTS RUN", number(func(a verdict.Arm) int { return a.TestsRun }), nil},
	{"SKIPPED", number(func(a verdict.Arm) int { return a.Skipped }), func(a, _ verdict.Arm) bool { return a.Skipped > 0 }},
	{"LOST", number(func(a verdict.Arm) int { return a.Errors }), func(a, _ verdict.Arm) bool { return a.Errors > 0 }},
	{"FAILED", number(func(a verdict.Arm) int { return a.Failed }), nil},
	{"UNMATCHED", number(func(a verdict.Arm) int { return a.Unmatched }), func(a, _ verdict.Arm) bool { return a.Unmatched > 0 }},
	{"RATE (95%)", rateCell, nil},
	{"MEDIAN", medianCell, nil},
}

// numeric names the columns that align to the right.
var numeric = []string{
	"ATTEMPTS", "TESTS RUN", "SKIPPED", "LOST", "FAILED", "UNMATCHED", "MEDIAN",
	"DECLARED", "RAN", "LEFT OUT", "EXCUSED", "MISSING", "CASES", "DISABLED", "RETRIED", "UNPROVED",
}

func armTable(arms []verdict.Arm, without ...string) table {
	header, rows := []string{}, make([][]string, len(arms))
	for _, c := range columns {
		if slices.Contains(without, c.name) || c.needed != nil && !slices.ContainsFunc(arms, func(a verdict.Arm) bool { return c.needed(a, arms[0]) }) {
			continue
		}
		header = append(header, c.name)
		for i, a := range arms {
			rows[i] = append(rows[i], oneLine(c.cell(a)))
		}
	}
	return table{header, rows}
}

func profileCell(a verdict.Arm) string {
	const widest = 48
	if name := []rune(a.Profile); len(name) > widest {
		a.Profile = string(name[:widest/2]) + "…" + string(name[len(name)-widest/2+1:])
	}
	if a.Check != "" {
		return fmt.Sprintf("%s (%s)", a.Profile, a.Check)
	}
	return a.Profile
}

func cpusCell(a verdict.Arm) string {
	switch o := a.Observed; {
	case o.Cores == 0:
		return "-"
	case o.CPUs == 0:
		return verdict.Plural(o.Cores, "core")
	case o.ThrottledPeriods > 0:
		return fmt.Sprintf("%v (%s%%)", o.CPUs, verdict.Percent(float64(o.ThrottledPeriods)/float64(max(o.Periods, o.ThrottledPeriods))))
	default:
		return fmt.Sprint(o.CPUs)
	}
}

func rateCell(a verdict.Arm) string {
	switch {
	case a.Interval == nil && len(a.Unbuilt) > 0:
		return "does not build"
	case a.Interval == nil:
		return "-"
	}
	return rateText(a.Rate(), a.Interval[0], a.Interval[1])
}

func rateText(rate stats.Rate, low, high float64) string {
	if rate.Failed == 0 {
		return "under " + verdict.Percent(high) + "%"
	}
	return fmt.Sprintf("%s%% (%s to %s)", verdict.Percent(share(rate)), verdict.Percent(low), verdict.Percent(high))
}

func share(rate stats.Rate) float64 { return float64(rate.Failed) / float64(max(1, rate.Of)) }

func medianCell(a verdict.Arm) string {
	switch ms := a.MedianMS; {
	case a.Attempts == 0:
		return "-"
	case ms < 10:
		return fmt.Sprintf("%.1f ms", ms)
	case ms < 1000:
		return fmt.Sprintf("%.0f ms", ms)
	default:
		return fmt.Sprintf("%.1f s", ms/1000)
	}
}
