package maven

import (
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"repro/lazy"
	"repro/plugins"
	"repro/plugins/jvm"
)

// declare lists the tests from compiled classes. It starts Maven only if the audited command left some uncompiled.
func declare(turn plugins.Turn, sel selection) (plugins.Step, error) {
	filter, err := plugins.Unpack[jvm.Filter](turn.Project.Filter)
	if err != nil {
		return plugins.Step{}, err
	}
	if turn.Subject.Launch != nil {
		inventory, err := launchedInventory(turn, filter)
		return plugins.Step{Inventory: inventory}, err
	}
	var modules reactor
	own := watchDir(turn) + "/compiled"
	if err := modules.read(watchDir(turn)+"/records", true); err != nil {
		return plugins.Step{}, err
	}
	if err := modules.read(own, false); err != nil {
		return plugins.Step{}, err
	}
	// A command may build other reactors too, as the tests of a plugin do.
	a := audit{turn, filter, slices.DeleteFunc(modules, func(m *module) bool { return !slices.Contains(sel.Reactor, m.home(turn.Layout.Root)) })}
	if turn.Last == nil && a.needsCompiling(sel) {
		run := withWatcher(turn, sel, `mkdir -p "$dir/compiled"; `+extendedScript,
			slices.Concat([]string{"-q", "-fae", "-Dmaven.build.cache.enabled=false"}, common(turn), a.options(), projectList(sel.Modules), []string{"test-compile"})...)
		run.Env = append(run.Env, recordsVariable(turn, own), "REPRO_MAVEN_COMPILE=1")
		return plugins.Step{Run: run}, nil
	}
	if len(a.modules) == 0 {
		return plugins.Step{Fault: "Maven cannot list the project's modules: " + complaints(*turn.Last)}, nil
	}
	return plugins.Step{Inventory: a.inventory()}, nil
}

// An audit is what is known once a command has run, or none has.
type audit struct {
	turn    plugins.Turn
	filter  jvm.Filter
	modules reactor
}

func (a audit) sources(m *module) []string { return jvm.Sources(a.turn.Layout.Root, m.sourceDirs()...) }

func (a audit) needsCompiling(sel selection) bool {
	dir := path.Join(a.turn.Layout.Root, a.turn.Project.Dir)
	// A command that starts in one module does not see the rest.
	unseen := len(sel.Modules) == 0 && a.modules.at(dir) == nil ||
		slices.ContainsFunc(sel.Modules, func(module string) bool { return a.modules.at(path.Join(dir, module)) == nil })
	return unseen || slices.ContainsFunc(a.modules, func(m *module) bool { return !m.listable && a.targets(m) && len(a.sources(m)) > 0 })
}

func (a audit) targets(m *module) bool {
	home := m.home(a.turn.Layout.Root)
	return a.filter.Covers(home, "") || slices.ContainsFunc(a.filter.Picks, func(p jvm.Pick) bool { return a.filter.Covers(home, p.Class) })
}

// options returns the profiles and properties of the audited command.
func (a audit) options() (options []string) {
	if len(a.modules) == 0 {
		for _, arg := range a.turn.Subject.Argv {
			if len(arg) > 2 && (arg[:2] == "-D" || arg[:2] == "-P") {
				options = append(options, arg)
			}
		}
	} else {
		m := a.modules[0]
		options = slices.Clone(m.Options)
		for _, name := range slices.Sorted(maps.Keys(m.UserProperties)) {
			options = append(options, "-D"+name+"="+m.UserProperties[name])
		}
	}
	return slices.DeleteFunc(options, ownExtensions().MatchString)
}

func (a audit) inventory() (inventory plugins.Inventory) {
	var all []jvm.Test
	modulesWith := map[string][]string{}
	for _, m := range a.modules {
		if !a.targets(m) {
			continue
		}
		tests, unread := a.testsOf(m)
		within := m.Target
		for _, r := range m.executions() {
			inventory.Reports = append(inventory.Reports, plugins.Literal(r.ReportsDirectory)+"/TEST-*.xml")
			if !plugins.Within(m.Target, r.ReportsDirectory) {
				within = ""
			}
		}
		for _, t := range tests {
			t.Within, modulesWith[t.Class] = within, plugins.Set(modulesWith[t.Class], []string{m.Basedir})
			all = append(all, t)
		}
		inventory.Unread = append(inventory.Unread, unread...)
	}
	for _, t := range all {
		if len(modulesWith[t.Class]) == 1 { // its reports may then have been moved anywhere
			t.Within = ""
		}
		if t.Why.OnPurpose { // Surefire's names lead with the method's, and one that fits anything would take another test's spare case
			t.Spellings = slices.DeleteFunc(t.Spellings, func(s plugins.Spelling) bool { return s.Name == "" })
		}
		inventory.Tests = append(inventory.Tests, t.Declared)
	}
	inventory.Tests = append(inventory.Tests, a.idleFilters()...)
	inventory.Reports, inventory.Unread = plugins.Set(inventory.Reports), plugins.Set(inventory.Unread)
	return inventory
}

func (a audit) testsOf(m *module) (tests []jvm.Test, unread []string) {
	root := a.turn.Layout.Root
	home, sources, leftOut := m.home(root), a.sources(m), m.watched && !m.Selected
	if !m.listable && len(sources) > 0 && a.turn.Last != nil && a.turn.Last.Failed() {
		if !leftOut {
			unread = []string{"the tests of " + m.Module + " do not compile: " + complaints(*a.turn.Last)}
		}
		return nil, unread
	}
	executions := m.executions()
	s := situation{unwatched: !m.watched, uncompiled: m.watched && !m.compiled, stopped: a.turn.Subject.Failed}
	tests = judge(executions, s, func(e execution) []jvm.Test {
		tests, damaged := e.asMavenRuns().Declare(nil)
		unread = append(unread, damaged...)
		return tests
	})
	for _, dir := range m.sourceDirs() {
		if !leftOut && jvm.Uncompiled(dir, func(file string) bool {
			return slices.ContainsFunc(executions, func(r reach) bool { _, err := os.Stat(path.Join(r.TestClassesDirectory, file)); return err == nil })
		}) {
			unread = append(unread, strings.TrimPrefix(dir, root+"/")+" has tests, and no plugin of "+m.Module+" compiles them")
		}
	}
	// Maven leaves the classes of a source file that is gone.
	present := map[string]bool{"": true}
	for _, file := range slices.Concat(sources, jvm.Sources(root, m.Basedir)) {
		present[path.Base(file)] = true
	}
	tests = slices.DeleteFunc(tests, func(t jvm.Test) bool {
		return !a.filter.Covers(home, t.Root) || jvm.IsTestSource(t.RootSource) && !present[path.Base(t.RootSource)] && !t.Included
	})
	jvm.Locate(tests, home, sources)
	for i := range tests {
		if leftOut {
			tests[i].Why = plugins.OnPurpose("-pl", "the command selects other modules")
		}
	}
	return tests, unread
}

var caseIndex = lazy.MustCompile(`\[.*`)

// idleFilters declares a test for each part of -Dtest or -Dit.test that matches nothing in any module.
func (a audit) idleFilters() (idle []plugins.Declared) {
	matched := map[[2]string]bool{}
	for _, m := range a.modules {
		for _, e := range m.ran {
			for _, part := range commaList(e.Test) {
				k := [2]string{e.testProperty(), part}
				matched[k] = matched[k] || strings.ContainsAny(part[:1], "!%") || e.skippedBy() != "" || !m.compiled && m.listable || e.matches(caseIndex().ReplaceAllString(part, ""))
			}
		}
	}
	for k, ok := range matched {
		if !ok {
			idle = append(idle, plugins.Declared{Test: k[1], Shadowed: true, Why: plugins.Reason{
				Name: "-D" + k[0], Detail: "the filter -D" + k[0] + " names it, and it matches no test", Mend: "Correct the name in -D" + k[0] + ".",
			}})
		}
	}
	slices.SortFunc(idle, func(a, b plugins.Declared) int { return strings.Compare(a.Test, b.Test) })
	return idle
}

// matches reports whether one pattern of a filter may select a test.
func (e execution) matches(pattern string) bool {
	e.Test = pattern
	f := e.selection()
	classes := f.Matching()
	if len(classes) == 0 {
		return len(e.DependenciesToScan) > 0
	}
	if len(f.IncludeTests) == 0 {
		return true
	}
	tests, _ := f.Declare(nil)
	var names []string
	for _, t := range tests {
		if slices.Contains(classes, t.Root) || slices.Contains(classes, t.Class) {
			names = append(names, t.Test)
		}
	}
	return len(names) == 0 || f.Names(names) // another engine may find tests where repro knows none
}
