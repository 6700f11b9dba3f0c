package report

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"repro/orchestrator/record"
	"repro/orchestrator/verdict"
)

const rankedHeading = "Findings by urgency"

func day(t time.Time) string { return t.UTC().Format(time.DateOnly) }

// mainArms returns the arms less the checks. A sweep's rounds are pooled by project and profile.
func mainArms(r verdict.Result) (arms []verdict.Arm) {
	if r.Command != "sweep" {
		return r.Arms
	}
	for _, a := range r.Arms {
		i := slices.IndexFunc(arms, func(b verdict.Arm) bool {
			return a.Project == b.Project && a.Driver == b.Driver && a.Profile == b.Profile
		})
		if i < 0 {
			arms = append(arms, a)
			continue
		}
		sum := &arms[i]
		sum.Attempts, sum.Failed, sum.Unmatched, sum.Hollow = sum.Attempts+a.Attempts, sum.Failed+a.Failed, sum.Unmatched+a.Unmatched, sum.Hollow+a.Hollow
		sum.Errors, sum.TestsRun, sum.Skipped = sum.Errors+a.Errors, sum.TestsRun+a.TestsRun, sum.Skipped+a.Skipped
		sum.Observed.Periods += a.Observed.Periods
		sum.Observed.ThrottledPeriods += a.Observed.ThrottledPeriods
		if rate := sum.Rate(); rate.Of > 0 {
			low, high := rate.Interval(verdict.Confidence)
			sum.Interval = &[2]float64{low, high}
		}
	}
	return arms
}

// rankedTable lists tonight's findings and then the earlier ones, each in the order of their urgency.
func rankedTable(r verdict.Result, most int) table {
	var tonight, earlier [][]string
	for _, f := range r.Findings {
		evidence := string(f.Verdict)
		if f.Failed > 0 && f.Attempts > 0 {
			evidence += fmt.Sprintf(", failed %d of %d", f.Failed, f.Attempts)
		}
		tonight = append(tonight, rankedRow(f.State, f.FirstSeen, f.Test, f.Signature, evidence))
	}
	for _, t := range r.Earlier {
		earlier = append(earlier, rankedRow(t.State, t.FirstSeen, t.Test, signatureOf(t), standing(t)))
	}
	t := table{Header: []string{"STATE", "FIRST SEEN", "TEST", "SIGNATURE", "EVIDENCE"}}
	for _, rows := range [][][]string{tonight, earlier} {
		if len(rows) > most {
			rows = append(rows[:most], []string{"…", "", fmt.Sprintf("and %d more", len(rows)-most), "", "--format json lists them"})
		}
		t.Rows = append(t.Rows, rows...)
	}
	return t
}

func rankedRow(state record.State, firstSeen time.Time, test, signature, evidence string) []string {
	return []string{string(state), day(firstSeen), oneLine(test), cmp.Or(oneLine(signature), "-"), evidence}
}

// signatureOf is empty for a test that did not run, whose key is made of its name.
func signatureOf(t record.Tracked) string {
	if t.Key == (verdict.Finding{Test: t.Test}).Key() {
		return ""
	}
	return t.Key
}

// standing says what is known of a finding that did not come tonight.
func standing(t record.Tracked) string {
	switch {
	case t.State == record.Removed:
		return "the test no longer exists"
	case t.State == record.Gone && t.Needed == 0:
		return "the test ran"
	case t.State == record.Gone:
		return "passed " + verdict.Plural(t.Passes, "time") + " since it last failed"
	case t.Needed == 0:
		return "not seen tonight, and not replayed"
	}
	return fmt.Sprintf("not seen tonight; %d of the %d passes needed", t.Passes, t.Needed)
}

// stateCounts counts a sweep's findings by state, also the earlier ones.
func stateCounts(r verdict.Result) (counts []fact) {
	n := map[record.State]int{}
	for _, f := range r.Findings {
		n[f.State]++
	}
	for _, t := range r.Earlier {
		n[t.State]++
	}
	for _, state := range []record.State{record.New, record.Worse, record.Known, record.Gone, record.Removed} {
		if state != record.Removed || n[state] > 0 {
			counts = append(counts, fact{string(state), fmt.Sprint(n[state])})
		}
	}
	return counts
}
