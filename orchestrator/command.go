package orchestrator

import (
	"context"
	"slices"
	"strings"

	"repro/plugins"
)

// addCommand makes the user's command the one project. Its dependencies are
// those of the nearest project around it or, among several, of the one whose tool it runs.
func (s *session) addCommand() {
	runner := s.drivers[slices.IndexFunc(s.drivers, func(d *driver) bool { return d.RunsCommands })]
	fit := func(d *driver) int {
		score := 2 * len(strings.TrimPrefix(d.found.Projects[0].Dir, "."))
		if d.info.Runs(s.Command.Argv[0]) {
			score += 1 << 20
		}
		return score
	}
	p := runner.found.Projects[0]
	installers := slices.DeleteFunc(slices.Clone(s.drivers), func(d *driver) bool { return d == runner || len(d.found.Projects) == 0 })
	if len(installers) == 0 {
		s.addProject(p, runner.Driver, runner.info, "")
		return
	}
	best := slices.MaxFunc(installers, func(a, b *driver) int { return fit(a) - fit(b) })
	p.Dir, p.Selection = best.found.Projects[0].Dir, best.found.Projects[0].Selection
	s.addProject(p, installed{runner.Driver, best.Driver}, runner.info, best.info.Name+best.Version)
}

// installed is the command driver, with another driver's stages.
type installed struct {
	plugins.Driver
	installer plugins.Driver
}

func (d installed) Next(ctx context.Context, turn plugins.Turn) (plugins.Step, error) {
	return d.installer.Next(ctx, turn)
}
