package verdict

import (
	"fmt"
	"slices"

	"repro/orchestrator/record"
	"repro/orchestrator/stats"
)

// soleMachine returns the one machine on which a failure came, and the arm that had it most often among those
// that also ran elsewhere. Arms differ in their rates, so only a single one can compare machines.
func soleMachine(run *record.Run, signature string) (machine string, arm *record.Arm) {
	var names []string
	for _, a := range run.Arms {
		seen := a.Signature(signature)
		for name, failed := range seen.Machines {
			if failed > 0 && !a.Host && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
		if seen.Failed > 0 && len(a.Machines) > 1 && (arm == nil || seen.Failed > arm.Signature(signature).Failed) {
			arm = a
		}
	}
	if len(names) != 1 || arm == nil {
		return "", nil
	}
	return names[0], arm
}

// describeMachines says so if a failure came on one machine alone.
func describeMachines(run *record.Run, f *Finding) {
	machine, arm := soleMachine(run, f.Signature)
	if arm == nil {
		return
	}
	there := stats.Rate{Failed: arm.Signature(f.Signature).Failed, Of: arm.Machines[machine]}
	others := stats.Rate{Of: arm.Attempts - there.Of}
	counts := fmt.Sprintf("%s there against %s on the others", there, others)
	f.Machine, f.Summary = machine, f.Summary+"; it came on "+machine+" alone"
	// Any of the machines could have been the one.
	if value := min(1, stats.Fisher(there, others)*float64(len(arm.Machines))); value < stats.Alpha {
		f.Causes = append(f.Causes, Cause{Kind: Platform, Name: machine, Detail: counts + " (" + pValue(value) + ")"})
	} else {
		f.Summary += ", too rarely to blame that (" + counts + ")"
	}
}
