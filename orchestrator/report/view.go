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

// A view is a result in words, shared by the formats that people read. Its text is Plain.
type view struct {
	ID      string
	Verdict verdict.Verdict
	// Facts are what the command started from, under their heading Given.
	Given  string
	Facts  []fact
	Counts table
	Blocks []block
	// Others holds the failures that are not the one that triage looked for.
	Others []block
	Notes  []string
	Ranked table
	Next   string
}

type fact struct{ Name, Value string }

type table struct {
	Header []string
	Rows   [][]string
}

// A block is one headline and the evidence below it.
type block struct {
	Verdict  verdict.Verdict
	State    record.State
	Headline string
	Items    []item
}

type item struct {
	Count   string
	Message string
	Details []string
	finding verdict.Finding
}

// viewOf words a result, with at most so many findings of each sort.
func viewOf(r verdict.Result, most int) view {
	v := view{ID: r.ID, Verdict: r.Verdict, Next: oneLine(r.Next)}
	switch {
	case r.Command == "audit" && r.Audit != nil:
		v.Counts = auditTable(r.Audit)
	case r.Command == "sweep":
		// Its attempts are of whole suites and of a few tests, so they have no common duration.
		v.Counts, v.Ranked = armTable(mainArms(r), "MEDIAN"), rankedTable(r, most)
	default:
		v.Counts = armTable(slices.DeleteFunc(slices.Concat(r.Arms, r.Checks), func(a verdict.Arm) bool { return a.Check == record.Search }))
	}
	if r.Triage != nil {
		v.Given, v.Facts = "In the log", logFacts(r.Triage)
	} else if r.Verification != nil {
		v.Given, v.Facts = "The recipe", verificationFacts(r.Verification)
	}
	own, others := splitOthers(r)
	var moreOwn, moreOthers int
	v.Blocks, moreOwn = blocksOf(own, most)
	v.Others, moreOthers = blocksOf(others, most)
	v.conclude(r)
	if more := moreOwn + moreOthers; more > 0 {
		v.Notes = append(v.Notes, fmt.Sprintf("--format json lists %s.", verdict.Plural(more, "more finding")))
	}
	if len(r.Findings) > 0 && r.FailOnNew && r.ExitCode() == 0 {
		v.Notes = append(v.Notes, "Every finding is known, so under --fail-on new the exit status is 0.")
	}
	if r.Audit != nil {
		v.Notes = append(v.Notes, auditNotes(r)...)
	}
	for _, note := range r.Notes {
		v.Notes = append(v.Notes, oneLine(note))
	}
	return v
}

func blockOf(f verdict.Finding) block {
	return block{Verdict: f.Verdict, State: f.State, Headline: oneLine(f.Summary)}
}

// blocksOf returns the blocks of some findings, and counts those for which there was no room.
func blocksOf(all []verdict.Finding, most int) (blocks []block, more int) {
	var last verdict.Finding
	absences, findings := absenceBlocks(all)
	findings, alike := fold(findings)
	for i, f := range findings[:min(len(findings), most)] {
		// In a sweep, each failure of a test has its own story.
		if len(blocks) == 0 || f.Test != last.Test || f.Verdict != last.Verdict || f.State != "" {
			blocks = append(blocks, blockOf(f))
		}
		b := &blocks[len(blocks)-1]
		b.Items, last = append(b.Items, itemOf(f, alike[i])), f
	}
	return append(blocks, absences[:min(len(absences), most)]...), max(0, len(findings)-most) + max(0, len(absences)-most)
}

// conclude adds the blocks that no finding gives, so that the command's own verdict always has one.
func (v *view) conclude(r verdict.Result) {
	if r.Error != "" {
		headline, rest, _ := strings.Cut(Plain(r.Error), "\n")
		v.Blocks = append(v.Blocks, block{Verdict: verdict.Error, Headline: headline, Items: []item{{Message: rest}}})
	}
	if r.Interrupted {
		attempts := 0
		for _, a := range r.Arms {
			attempts += a.Attempts
		}
		v.Blocks = append(v.Blocks, block{Verdict: verdict.Interrupted, Headline: "after " + verdict.Plural(attempts, "attempt") + ", stored as run " + r.ID})
	}
	if !slices.ContainsFunc(v.Blocks, func(b block) bool { return b.Verdict == r.Verdict }) {
		own := block{Verdict: r.Verdict, Headline: oneLine(r.Summary)}
		if r.Verdict == verdict.Stable && r.Command != "audit" {
			own.Items = []item{{Details: []string{"not varied: " + cmp.Or(strings.Join(r.NotVaried, ", "), "nothing")}}}
		}
		v.Blocks = slices.Insert(v.Blocks, 0, own)
	}
}

// label is the word or two before a block's headline.
func (b block) label() string { return strings.TrimSpace(string(b.State) + " " + string(b.Verdict)) }

// fold keeps the first of sibling subtests that fail at one place, and counts the others.
func fold(all []verdict.Finding) (findings []verdict.Finding, alike []int) {
	at := map[string]int{}
	for _, f := range all {
		key := fmt.Sprint(f.Parent, f.Verdict, f.State, f.Kind, f.Function, f.Failed, signature.Title(signature.FirstLine(f.Message)))
		if i, ok := at[key]; ok && f.Parent != "" && f.Test != findings[i].Test {
			alike[i]++
			continue
		}
		at[key], findings, alike = len(findings), append(findings, f), append(alike, 0)
	}
	return findings, alike
}

func itemOf(f verdict.Finding, alike int) item {
	it := item{finding: f}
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
			it.Details = append(it.Details, sourceDetail(c))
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

func sourceDetail(c record.Cause) string { return "line: " + oneLine(c.Source) }

// excerpt is the start of a message. The log has the rest.
func excerpt(message string) string {
	const maxLines, maxWidth = 6, 200
	lines := strings.Split(strings.TrimSpace(Plain(message)), "\n")
	if len(lines) > maxLines {
		lines = append(lines[:maxLines], "…")
	}
	for i, line := range lines {
		lines[i] = clip(line, maxWidth)
	}
	return strings.Join(lines, "\n")
}
