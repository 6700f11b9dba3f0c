package verdict

import (
	"cmp"
	"slices"

	"repro/orchestrator/record"
)

// Key is what a later sweep knows a finding by.
func (f Finding) Key() string { return cmp.Or(f.Signature, "hollow "+f.Test) }

var urgency = []record.State{record.New, record.Worse, record.Known, record.Gone, record.Removed}

// swept ranks a sweep's findings by their states, and lists the earlier ones that did not come.
func swept(run *record.Run, r *Result) {
	r.FailOnNew = run.FailOnNew
	for i := range r.Findings {
		r.Findings[i].State, r.Findings[i].FirstSeen = record.New, run.Started
	}
	for _, t := range run.Tracked {
		came := false
		for i, f := range r.Findings {
			if f.Key() == t.Key {
				came, r.Findings[i].State, r.Findings[i].FirstSeen = true, t.State, t.FirstSeen
			}
		}
		if !came {
			r.Earlier = append(r.Earlier, *t)
			r.Earlier[len(r.Earlier)-1].Recipe = ""
		}
	}
	slices.SortStableFunc(r.Findings, func(a, b Finding) int { return slices.Index(urgency, a.State) - slices.Index(urgency, b.State) })
	slices.SortStableFunc(r.Earlier, func(a, b record.Tracked) int { return slices.Index(urgency, a.State) - slices.Index(urgency, b.State) })
}

// onlyKnown reports whether --fail-on new lets a result through.
func (r Result) onlyKnown() bool {
	return r.FailOnNew && r.Error == "" && len(r.Findings) > 0 && !slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.State != record.Known })
}
