package maven

import (
	"path"
	"slices"

	"repro/plugins"
	"repro/plugins/jvm"
)

// A suite is the tests of a build for `repro run`, whose classes the host may not have.
type suite struct {
	Modules []builtModule
	Unread  []string
}

type builtModule struct {
	Name, Home string
	Tests      []jvm.Test
	// Skipped is set if the module has no tests, and a property may have kept them from being compiled.
	Skipped plugins.Reason `json:",omitzero"`
}

// builtSuite reads the class files that the turn's last command collected.
func builtSuite(turn plugins.Turn, sel selection, executions []execution) (s suite) {
	var modules reactor
	for _, e := range executions {
		if modules.at(e.Basedir) == nil {
			modules = append(modules, &module{execution: e})
		}
		m := modules.at(e.Basedir)
		m.ran = append(m.ran, e)
	}
	collected := turn.Last.Files
	if collected == nil {
		collected = map[string][]byte{}
	}
	for _, m := range modules {
		built := builtModule{Name: m.Module, Home: m.home(turn.Layout.Root)}
		built.Tests = jvm.Launched(judge(m.executions(), situation{launched: true}, func(e execution) []jvm.Test {
			fork, _ := e.fork(turn, sel)
			fork.Unit = e.Module
			tests, unread := fork.Declare(collected)
			s.Unread = plugins.Set(s.Unread, unread)
			return tests
		}))
		if len(built.Tests) == 0 && m.skippedBy() == "maven.test.skip" {
			built.Skipped = m.skipReason()
		}
		s.Modules = append(s.Modules, built)
	}
	return s
}

func launchedInventory(turn plugins.Turn, filter jvm.Filter) (plugins.Inventory, error) {
	built, err := plugins.Unpack[template](turn.Subject.Launch.Built.Template)
	if err != nil {
		return plugins.Inventory{}, err
	}
	s, err := plugins.Unpack[suite](built.Suite)
	inventory := plugins.Inventory{Unread: s.Unread}
	for _, m := range s.Modules {
		dir := path.Join(turn.Source, m.Home, "src/test")
		tests := slices.DeleteFunc(m.Tests, func(t jvm.Test) bool { return !filter.Covers(m.Home, t.Root) })
		jvm.Locate(tests, m.Home, jvm.Sources(turn.Source, dir))
		for _, t := range tests {
			inventory.Tests = append(inventory.Tests, t.Declared)
		}
		if m.Skipped.Name != "" && filter.Covers(m.Home, "") && jvm.Uncompiled(dir, func(string) bool { return false }) {
			inventory.Tests = append(inventory.Tests, plugins.Declared{Test: "the tests of " + m.Name, Unit: m.Name, Where: path.Join(m.Home, "pom.xml"), Why: m.Skipped})
		}
	}
	return inventory, err
}
