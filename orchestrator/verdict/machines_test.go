package verdict

import (
	"testing"

	"repro/orchestrator/record"
	"repro/plugins"
)

func TestAFailureOnOneMachine(t *testing.T) {
	for _, c := range []struct {
		onA, onB, causes int
		machine          string
	}{{20, 0, 1, "a"}, {1, 0, 0, "a"}, {20, 1, 0, ""}} {
		arm := &record.Arm{}
		for machine, failures := range map[string]int{"a": c.onA, "b": c.onB} {
			for i := range 50 {
				a := record.Attempt{Machine: machine}
				if i < failures {
					a.Cases = []record.Case{{Test: "t", Status: plugins.Failed, Signature: "s"}}
				}
				arm.Add(a)
			}
		}
		// An arm that had one machine, and a far higher rate, says nothing of machines.
		single := &record.Arm{}
		for range 30 {
			single.Add(record.Attempt{Machine: "a", Cases: []record.Case{{Test: "t", Status: plugins.Failed, Signature: "s"}}})
		}
		f := Finding{Signature: "s"}
		if describeMachines(&record.Run{Arms: []*record.Arm{arm, single}}, &f); f.Machine != c.machine || len(f.Causes) != c.causes {
			t.Errorf("%+v: got %+v", c, f)
		}
	}
}
