package node

import (
	"maps"
	"path"
	"slices"

	"repro/plugins"
)

// declaring is the state of the declare stage.
type declaring struct {
	// Starts holds what is known of the runner in each suite's folder, and Asked the one whose command ran last.
	Starts map[string][]start
	Asked  string
}

// declare learns how the runner started or would start in each suite, and then lists the tests.
func (d Driver) declare(turn plugins.Turn, sel selection) (plugins.Step, error) {
	state, err := plugins.Unpack[declaring](turn.State)
	if err != nil {
		return plugins.Step{}, err
	}
	chosen, err := plugins.Unpack[map[string]choice](turn.Project.Filter)
	if err != nil {
		return plugins.Step{}, err
	}
	suites := slices.DeleteFunc(sel.Suites, func(s suite) bool { return len(chosen[s.Dir].Files) == 0 })
	subject, layout := turn.Subject, turn.Layout
	watched := subject.Launch == nil && !subject.Existing
	if watched && turn.Last == nil {
		return plugins.Step{Run: &plugins.Command{Dir: layout.Root, Collect: startFiles(layout)}}, nil
	}
	if turn.Last == nil {
		if state.Starts, err = builtSettings(subject.Launch); err != nil {
			return plugins.Step{}, err
		}
	} else if !watched {
		state.Starts[state.Asked] = startsIn(turn.Last.Files, layout.Root)
	}
	var inventory plugins.Inventory
	var recorded []start
	if watched {
		recorded = startsIn(turn.Last.Files, layout.Root)
	}
	for _, s := range suites {
		if _, known := state.Starts[s.Dir]; !known && !watched && installed(turn.Source, sel.Install.Dir) {
			run := d.settingsCommand(layout, s, d.starter(sel.Install, s), testArgs(subject))
			run.Env, state.Asked = append(run.Env, d.watchEnv(layout)[1:]...), s.Dir
			return plugins.Step{Run: run, State: plugins.Pack(state)}, d.writeWatcher(layout)
		}
	}
	for _, s := range suites {
		c := chosen[s.Dir]
		a := auditor{
			Driver: d, repository: newRepository(plugins.Query{Root: turn.Source, Files: c.Files}), suite: s,
			paths: c.Paths, subject: subject, watched: watched, starts: recorded,
		}
		if !watched {
			a.starts = a.planned(state.Starts[s.Dir])
		}
		a.addTo(&inventory)
	}
	return plugins.Step{Inventory: inventory}, nil
}

func testArgs(subject plugins.Subject) []string {
	if subject.Launch == nil {
		return nil
	}
	return subject.Launch.TestArgs
}

func builtSettings(launch *plugins.LaunchRequest) (map[string][]start, error) {
	settings := map[string][]start{}
	if launch == nil {
		return settings, nil
	}
	t, err := plugins.Unpack[template](launch.Built.Template)
	maps.Copy(settings, t.Settings)
	return settings, err
}

// planned turns the runner's settings into those of a run that was not watched.
func (a auditor) planned(starts []start) []start {
	if len(starts) == 0 { // the configuration could not be loaded
		dir := path.Join(a.root, a.suite.Dir)
		starts = []start{{Repository: a.root, Root: dir, Projects: []fileSettings{{Root: dir, Dirs: []string{dir}, Include: a.Include}}}}
		if a.subject.Launch != nil {
			starts[0].Partial = "configuration"
		}
	}
	if a.subject.Launch == nil {
		return starts
	}
	// A build knows neither the target nor --test-arg.
	_, filters := a.sortArgs(slices.Concat(a.suite.Args, testArgs(a.subject)))
	flags, _ := a.sortArgs(testArgs(a.subject))
	for i := range starts {
		if len(a.paths) > 0 {
			starts[i].Filters = nil
		} else if len(filters) > 0 {
			starts[i].Filters = filters
		}
		if at := slices.IndexFunc(flags, choosesFiles().MatchString); at >= 0 {
			starts[i].Partial = flags[at]
		}
	}
	return starts
}
