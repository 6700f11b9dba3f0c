package verdict

import (
	"testing"
	"time"

	"repro/orchestrator/record"
	"repro/profiles"
)

func TestABusyMachineIsNoted(t *testing.T) {
	const ms = time.Millisecond
	for _, c := range []struct {
		attempt record.Attempt
		notes   int
	}{
		{record.Attempt{Wall: 24 * ms, Queued: 13 * ms}, 1},
		{record.Attempt{Wall: 24 * ms, Queued: 1 * ms}, 0},
		{record.Attempt{Wall: 4 * ms, Queued: 2 * ms}, 0},
		{record.Attempt{Wall: 70 * ms, Queued: 50 * ms, Throttled: 1}, 0},
	} {
		arm := &record.Arm{Profile: profiles.Profile{CPUs: 0.5}}
		arm.Add(c.attempt)
		if notes := crowded(&record.Run{Arms: []*record.Arm{arm}}); len(notes) != c.notes {
			t.Errorf("%+v: got %q", c.attempt, notes)
		}
	}
}
