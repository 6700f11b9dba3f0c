package hunt

import (
	"context"
	"testing"

	"repro/orchestrator/record"
	"repro/plugins"
	"repro/profiles"
)

// A lateLab has no time for attempts.
type lateLab struct {
	Lab
	notes int
}

func (l *lateLab) Note(string)                            { l.notes++ }
func (*lateLab) Save(*record.Diagnosis, *Condition) error { return nil }

func TestWithNoTimeLeftOnlyWhatInstrumentationMayExplainIsNoFinding(t *testing.T) {
	over, cancel := context.WithTimeoutCause(t.Context(), 0, ErrBudget)
	defer cancel()
	failure := record.Case{Test: "a", Status: plugins.Failed, Kind: plugins.KindExit, Signature: "s"}
	failed, passed := Attempt{Cases: []record.Case{failure}}, Attempt{}
	paused, _ := profiles.Base().With(profiles.Delay, profiles.PausesRandom)
	for name, c := range map[string]struct {
		profile profiles.Profile
		second  Attempt
		finding bool
	}{"always under pauses": {paused, failed, false}, "sometimes under pauses": {paused, passed, true}, "always without": {profiles.Base(), failed, true}} {
		lab := &lateLab{}
		d, err := Diagnose(over, lab, Plan{Profiles: []profiles.Profile{c.profile}}, Lead{Profile: c.profile, Batch: Batch{Attempts: []Attempt{failed, c.second}}, Attempt: failed, Failure: failure})
		if err != nil || d != nil != c.finding || lab.notes == 0 != c.finding {
			t.Errorf("%s: got %+v, %d notes and %v", name, d, lab.notes, err)
		}
	}
}
