package orchestrator

import (
	"context"
	"slices"

	"repro/orchestrator/schedule"
	"repro/orchestrator/suggest"
	"repro/plugins"
)

// suggest records the known name that is nearest to a wrong one, if any is near.
func (s *session) suggest(wrong string, known []string) {
	if best := suggest.Nearest(wrong, known); best != "" {
		s.run.Suggestions[wrong] = s.masker.MaskName(best)
	}
}

// survey looks for what was meant by each named test that no arm ever started.
// It runs the tests around those once, and counts none of that.
func (s *session) survey(ctx context.Context, p *project) {
	var worker *arm
	missing := slices.Clone(p.Tests)
	for _, a := range s.arms {
		if a.project == p && a.Attempts > 0 {
			missing = slices.DeleteFunc(missing, func(name string) bool { return a.Test(name).Missing < a.Attempts })
			worker = a
		}
	}
	if worker == nil || len(missing) == 0 {
		return
	}
	wide := *worker
	wide.surveying, wide.processes = true, nil
	for _, process := range worker.processes {
		if len(process.Survey) > 0 {
			process.Argv = process.Survey
			wide.processes = append(wide.processes, process)
		}
	}
	slot, _, err := wide.open(ctx, false)
	if err != nil {
		return
	}
	defer slot.Close()
	seen, _, _ := slot.Run(ctx, schedule.Ticket{})
	var known []string
	for _, c := range seen.Cases {
		if c.Test != c.Unit && c.Kind != plugins.KindLoad {
			known = append(known, c.Test)
		}
	}
	for _, name := range missing {
		s.suggest(name, known)
	}
}
