package verdict

import (
	"fmt"

	"repro/orchestrator/record"
	"repro/orchestrator/stats"
)

// describeMachines says so if a failure came on one machine alone, among the arms that had it and ran on several.
func describeMachines(run *record.Run, f *Finding) {
	failed, attempts := map[string]int{}, map[string]int{}
	for _, a := range run.Arms {
		if seen := a.Signature(f.Signature); seen.Failed > 0 && !a.Host {
			for name, n := range a.Machines {
				if attempts[name] += n; seen.Machines[name] > 0 {
					failed[name] += seen.Machines[name]
				}
			}
		}
	}
	if len(failed) != 1 || len(attempts) < 2 {
		return
	}
	var others stats.Rate
	for name, n := range attempts {
		if failed[name] == 0 {
			others.Of += n
		} else {
			f.Machine = name
		}
	}
	there := stats.Rate{Failed: failed[f.Machine], Of: attempts[f.Machine]}
	counts := fmt.Sprintf("%s there against %s on the others", there, others)
	// Any of the machines could have been the one.
	if value := min(1, stats.Fisher(there, others)*float64(len(attempts))); value < stats.Alpha {
		f.Summary += "; it came on " + f.Machine + " alone"
		f.Causes = append(f.Causes, Cause{Kind: Platform, Name: f.Machine, Detail: counts + " (" + pValue(value) + ")"})
	} else {
		f.Summary += "; it came on " + f.Machine + " alone, too rarely to blame that (" + counts + ")"
	}
}
