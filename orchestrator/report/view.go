package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"repro/orchestrator/record"
	"repro/orchestrator/signature"
	"repro/orchestrator/verdict"
)

// shownFindings keeps a report short when a whole suite fails. JSON and JUnit have them all.
const shownFindings = 20

// A view is a result in words, shared by the formats that people read.
type view struct {
	ID      string
	Verdict verdict.Verdict
	Header  []string
	Rows    [][]string
	Blocks  []block
	Notes   []string
	Next    string
}

// A block is one headline and the evidence below it.
type block struct {
	Verdict  verdict.Verdict
	Headline string
	Items    []item
}

type item struct {
	Count   string
	Message string
	Details []string
}

func viewOf(r verdict.Result) view {
	v := view{ID: r.ID, Verdict: r.Verdict, Next: oneLine(r.Next)}
	v.Header, v.Rows = armTable(slices.DeleteFunc(slices.Concat(r.Arms, r.Checks), func(a verdict.Arm) bool { return a.Check == record.Search }))
	if r.Command == "audit" && r.Audit != nil {
		v.Header, v.Rows = auditTable(r.Audit)
	}
	var last verdict.Finding
	absences, findings := absenceBlocks(r.Findings)
	findings, alike := fold(findings)
	for i, f := range findings[:min(len(findings), shownFindings)] {
		if len(v.Blocks) == 0 || f.Test != last.Test || f.Verdict != last.Verdict {
			v.Blocks = append(v.Blocks, block{Verdict: f.Verdict, Headline: oneLine(f.Summary)})
		}
		if it := itemOf(f, alike[i]); it.Message != "" || len(it.Details) > 0 {
			b := &v.Blocks[len(v.Blocks)-1]
			b.Items = append(b.Items, it)
		}
		last = f
	}
	v.Blocks = append(v.Blocks, absences[:min(len(absences), shownFindings)]...)
	if r.Error != "" {
		headline, rest, _ := strings.Cut(Plain(r.Error), "\n")
		v.Blocks = append(v.Blocks, block{Verdict: verdict.Error, Headline: headline})
		if rest != "" {
			v.Blocks[len(v.Blocks)-1].Items = []item{{Message: rest}}
		}
	}
	switch {
	case r.Interrupted:
		attempts := 0
		for _, a := range r.Arms {
			attempts += a.Attempts
		}
		v.Blocks = append(v.Blocks, block{Verdict: verdict.Interrupted, Headline: "after " + verdict.Plural(attempts, "attempt") + ", stored as run " + r.ID})
	case r.Verdict == verdict.Stable && r.Command == "audit" || r.Verdict == verdict.Fixed || r.Verdict == verdict.Inconclusive:
		v.Blocks = []block{{Verdict: r.Verdict, Headline: r.Summary}}
	case r.Verdict == verdict.Stable:
		v.Blocks = []block{{r.Verdict, r.Summary, []item{{Details: []string{"not varied: " + cmp.Or(strings.Join(r.NotVaried, ", "), "nothing")}}}}}
	}
	if more := max(0, len(findings)-shownFindings) + max(0, len(absences)-shownFindings); more > 0 {
		v.Notes = append(v.Notes, fmt.Sprintf("--format json lists %s more.", verdict.Plural(more, "finding")))
	}
	if r.Audit != nil {
		v.Notes = append(v.Notes, auditNotes(r)...)
	}
	for _, note := range r.Notes {
		v.Notes = append(v.Notes, oneLine(note))
	}
	return v
}

// fold keeps the first of sibling subtests that fail at one place, and counts the others.
func fold(all []verdict.Finding) (findings []verdict.Finding, alike []int) {
	at := map[string]int{}
	for _, f := range all {
		place, _, _ := strings.Cut(f.Message, "\n")
		key := fmt.Sprint(f.Parent, f.Verdict, f.Kind, f.Function, f.Failed, signature.Title(place))
		if i, ok := at[key]; ok && f.Parent != "" && f.Test != findings[i].Test {
			alike[i]++
			continue
		}
		at[key], findings, alike = len(findings), append(findings, f), append(alike, 0)
	}
	return findings, alike
}

func itemOf(f verdict.Finding, alike int) (it item) {
	if f.Message != f.Summary && !strings.HasPrefix(f.Summary, f.Message) {
		it.Message = excerpt(f.Message)
	}
	it.Message = cmp.Or(it.Message, oneLine(f.Where))
	if f.Failed > 0 {
		it.Count = strconv.Itoa(f.Failed) + "×"
	}
	if alike > 0 {
		it.Details = append(it.Details, fmt.Sprintf("likewise %s of %s", verdict.Plural(alike, "more subtest"), oneLine(f.Parent)))
	}
	if f.Unmatched {
		it.Details = append(it.Details, "not what --match asks for")
	}
	for _, c := range f.Causes {
		cause := fmt.Sprintf("cause: %s (%s)", c.Kind, c.Name)
		if !strings.HasSuffix(f.Summary, c.Detail) {
			cause += ": " + c.Detail
		}
		if it.Details = append(it.Details, oneLine(cause)); c.Source != "" {
			it.Details = append(it.Details, "line: "+oneLine(c.Source))
		}
	}
	if f.Limit != "" {
		it.Details = append(it.Details, oneLine(f.Limit))
	}
	for _, line := range [][2]string{{"log", f.Log}, {"recipe", f.Recipe}, {"mend", f.Mend}} {
		if line[1] != "" {
			it.Details = append(it.Details, line[0]+": "+oneLine(line[1]))
		}
	}
	return it
}

// excerpt is the start of a message. The log has the rest.
func excerpt(message string) string {
	const maxLines, maxWidth = 6, 200
	lines := strings.Split(strings.TrimSpace(Plain(message)), "\n")
	if len(lines) > maxLines {
		lines = append(lines[:maxLines], "…")
	}
	for i, line := range lines {
		if runes := []rune(line); len(runes) > maxWidth {
			lines[i] = string(runes[:maxWidth]) + "…"
		}
	}
	return strings.Join(lines, "\n")
}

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

func armTable(arms []verdict.Arm) (header []string, rows [][]string) {
	rows = make([][]string, len(arms))
	for _, c := range columns {
		if c.needed != nil && !slices.ContainsFunc(arms, func(a verdict.Arm) bool { return c.needed(a, arms[0]) }) {
			continue
		}
		header = append(header, c.name)
		for i, a := range arms {
			rows[i] = append(rows[i], oneLine(c.cell(a)))
		}
	}
	return header, rows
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
	rate := a.Rate()
	switch {
	case a.Interval == nil && len(a.Unbuilt) > 0:
		return "does not build"
	case a.Interval == nil:
		return "-"
	case rate.Failed == 0:
		return "under " + verdict.Percent(a.Interval[1]) + "%"
	}
	return fmt.Sprintf("%s%% (%s to %s)",
		verdict.Percent(float64(rate.Failed)/float64(rate.Of)), verdict.Percent(a.Interval[0]), verdict.Percent(a.Interval[1]))
}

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
