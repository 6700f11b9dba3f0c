package verdict

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"repro/orchestrator/record"
	"repro/orchestrator/stats"
	"repro/plugins"
)

// otherFailures adds those that came only while triage searched, and are not the log's.
func otherFailures(run *record.Run, findings []Finding) []Finding {
	for _, a := range run.Arms {
		for _, id := range slices.Sorted(maps.Keys(a.Signatures)) {
			s := a.Signatures[id]
			// A search ends attempts early, which is no hang of the test's.
			if c := s.First; c.Unmatched && c.Kind != plugins.KindHang && !slices.ContainsFunc(findings, func(f Finding) bool { return f.Signature == id }) {
				findings = append(findings, Finding{
					Test: c.Test, Verdict: Flaky, Signature: id, Kind: c.Kind, Function: c.Function, Message: c.Message, Attempt: s.Attempt,
					Failed: s.Failed, Attempts: a.Attempts, Unmatched: true, Summary: c.Test + " fails in another way, with " + strings.Join(a.Profile.Settings(), " and "),
				})
			}
		}
	}
	return findings
}

// triaged gives the answer of `repro triage`.
func triaged(t *record.Triage, r *Result) (Verdict, string) {
	for _, s := range t.Sightings {
		if s.Before != nil {
			r.Notes = append(r.Notes, fmt.Sprintf("The same failure of %s was in a log before: run %s, on %s.", s.Test, s.Before.FirstRun, s.Before.FirstSeen.UTC().Format("2006-01-02")))
		}
	}
	matched := -1
	for i, f := range r.Findings {
		if f.Signature != "" && slices.ContainsFunc(t.Sightings, func(s *record.Sighting) bool { return s.Matched == f.Signature }) {
			if r.Findings[i].Verdict = Reproduced; matched < 0 {
				matched = i
			}
		}
	}
	var missed []string
	for _, s := range t.Sightings {
		if s.Matched == "" && s.Attempts > 0 {
			_, high := stats.Rate{Of: s.Plain}.Interval(Confidence)
			missed = append(missed, fmt.Sprintf("%s did not fail as in the log in %s; with nothing injected, a rate of up to %s%% could still hide", s.Test, Plural(s.Attempts, "attempt"), Percent(high)))
		}
	}
	switch hollow := slices.IndexFunc(r.Findings, func(f Finding) bool { return f.Verdict == Hollow }); {
	case matched >= 0:
		r.Notes = append(r.Notes, missed...)
		first := r.Findings[matched]
		r.Findings = slices.Insert(slices.Delete(r.Findings, matched, matched+1), 0, first)
		return Reproduced, first.Summary
	case r.Interrupted:
		return Interrupted, "the log's failure has not come so far"
	case r.Error != "":
		summary, _, _ := strings.Cut(r.Error, "\n")
		return Error, summary
	case t.Trouble != "":
		r.Notes = append(r.Notes, missed...)
		return Infrastructure, fmt.Sprintf("%s: %q", t.Why, t.Trouble)
	case len(missed) > 0:
		r.Notes = append(r.Notes, missed[1:]...)
		return NotReproduced, missed[0]
	case hollow >= 0:
		return Hollow, r.Findings[hollow].Summary
	}
	return NotReproduced, "the log's test had no attempt: it did not build, or the budget ended first"
}
