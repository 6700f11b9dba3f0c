package cargo

import (
	"maps"
	"path"
	"slices"
	"strings"

	"repro/plugins"
)

var (
	ignoredTest  = plugins.Reason{Name: "#[ignore]", Detail: "the test is marked to be ignored", OnPurpose: true}
	filteredOut  = plugins.Reason{Name: "filter", Detail: "the command's filter does not select the test", OnPurpose: true}
	notChosen    = plugins.Reason{Name: "target", Detail: "the command's packages, targets or features leave the target out", OnPurpose: true}
	idleFilter   = plugins.Reason{Name: "filter", Detail: "the filter matches no test", Mend: "Correct the filter."}
	endedEarly   = plugins.Reason{Name: "ended early", Detail: "the test executable ended without its summary", Mend: "Look for a crash, or a call of process::exit."}
	stoppedEarly = plugins.Reason{Name: "stopped early", Detail: "cargo stopped at a failure before the target's turn", Mend: "Mend the failure, or pass --no-fail-fast."}
	notDefault   = plugins.Reason{
		Name: "default-members", Detail: "a bare `cargo test` takes only the workspace's default members, or else its root package",
		Mend: "Pass --workspace, or list the package in default-members.",
	}
)

// whyUntested explains a target that `cargo test` leaves out unless it is named. It is empty for any other.
func whyUntested(c *builtCrate) plugins.Reason {
	switch {
	case c.Tested || c.Kind == "custom-build":
		return plugins.Reason{}
	case c.Kind == "lib" || c.Kind == "bin":
		return plugins.Reason{Name: "test = false", Detail: "the target has test = false, so cargo never compiles its tests", Mend: "Remove that setting from " + path.Join(c.Dir, manifestName) + "."}
	}
	return plugins.Reason{Name: "untested " + c.Kind, Detail: "cargo tests the target only on request", OnPurpose: true}
}

// uncompiled declares, within the target, the tests that only the source shows.
func (d *declaring) uncompiled(why func(*builtCrate) plugins.Reason) []plugins.Declared {
	tests := d.Workspace.uncompiled(newSources(d.turn.Layout.Root, d.Files), why)
	return slices.DeleteFunc(tests, func(t plugins.Declared) bool {
		file, _ := splitName(t.Test)
		within := func(rel string) bool { return plugins.Within(rel, file) }
		return slices.Contains(d.sel.Exclude, t.Unit) || len(d.filter.Paths) > 0 && !slices.ContainsFunc(d.filter.Paths, within)
	})
}

// excuse puts down to the command those tests of the source that it would not have chosen anyway.
func excuse(tests []plugins.Declared, r request, chosen func(unit string) bool) []plugins.Declared {
	for i, t := range tests {
		if file, name := splitName(t.Test); !t.Why.OnPurpose && (r.narrow || !r.chooses(path.Base(moduleOf(file))+"::"+name)) {
			tests[i].Why = filteredOut
		} else if !t.Why.OnPurpose && !chosen(t.Unit) {
			tests[i].Why = notChosen
		}
	}
	return tests
}

// ofLaunch declares the tests of `repro run`, whose build has listed them.
func (d *declaring) ofLaunch(launch plugins.LaunchRequest) (inventory plugins.Inventory, err error) {
	t, err := plugins.Unpack[template](launch.Built.Template)
	var r request
	r.take(plugins.SplitFlags(launch.TestArgs...), true)
	c := newChooser(t.Binaries, d.filter, nil)
	built := func(crate *builtCrate) bool {
		return slices.ContainsFunc(t.Binaries, func(bin binary) bool { return bin.File == crate.File })
	}
	for _, bin := range t.Binaries {
		chosen, _ := c.choose(bin)
		for _, name := range slices.Sorted(maps.Keys(chosen)) {
			test := plugins.Declared{Test: chosen[name].Name, Unit: bin.Unit, Where: bin.File}
			if r.narrow || !r.chooses(name) {
				test.Why = filteredOut
			}
			inventory.Tests = append(inventory.Tests, test)
		}
	}
	unbuilt := d.uncompiled(func(crate *builtCrate) plugins.Reason {
		if built(crate) {
			return plugins.Reason{}
		}
		return whyUntested(crate)
	})
	picks := slices.ContainsFunc(d.request.build, picksTargets().MatchString) || slices.ContainsFunc(plugins.SplitFlags(d.turn.BuildArgs...), picksPackages().MatchString)
	inventory.Tests = append(inventory.Tests, excuse(unbuilt, r, func(string) bool { return !picks })...)
	return inventory, err
}

// ofCommand declares the tests of a command that has run, or of reports that exist.
func (d *declaring) ofCommand() plugins.Inventory {
	inventory := plugins.Inventory{Unread: d.Unread}
	var binaries []binary // one for each target, however often it was built
	for _, e := range d.Executables {
		if at := slices.IndexFunc(binaries, func(bin binary) bool { return bin.File == e.Crate.File }); at >= 0 {
			binaries[at].Tests = plugins.Set(binaries[at].Tests, e.Tests)
		} else {
			binaries = append(binaries, binary{File: e.Crate.File, Tests: e.Tests})
		}
	}
	c := newChooser(binaries, d.filter, nil)
	var whyMissing map[string]plugins.Reason
	if inventory.Cases, whyMissing = d.receipts(c); d.nextest {
		inventory.Reports = []string{plugins.Literal(d.Workspace.TargetDir) + "/nextest/*/*.xml"}
	}
	ran := slices.ContainsFunc(inventory.Cases, func(c plugins.Case) bool { return c.Status != plugins.Skipped })
	declared := map[string]bool{}
	for _, e := range d.Executables {
		bin := binary{File: e.Crate.File}
		for _, name := range e.Tests {
			t := plugins.Declared{Test: c.nameOf(bin, name), Unit: e.Crate.Package, Where: bin.File, Why: whyMissing[e.Path]}
			if declared[t.Test] || !c.onPaths(bin, name) || slices.Contains(d.sel.Exclude, t.Unit) {
				continue
			}
			switch declared[t.Test] = true; {
			case slices.Contains(e.Ignored, name):
				t.Why = ignoredTest
			case d.nextest:
				t.Why = d.whyUnreported(e.Crate, name)
			case t.Why == filteredOut && !ran:
				t.Why = idleFilter
			}
			if d.nextest {
				t.Spellings = []plugins.Spelling{{Class: e.Crate.binaryID(), Name: name}}
			}
			inventory.Tests = append(inventory.Tests, t)
		}
	}
	inventory.Tests = slices.Concat(inventory.Tests, d.idleFilters(), d.unlisted())
	return inventory
}

func (d *declaring) whyUnreported(c builtCrate, name string) plugins.Reason {
	switch {
	case d.request.narrow || !d.request.chooses(name):
		return filteredOut
	case !c.Default && d.turn.Subject.Existing:
		return notDefault
	}
	return plugins.Reason{
		Name: "not reported", Detail: "no JUnit report of nextest's has the test",
		Mend: "Set junit.path for the profile in .config/nextest.toml, and pass every report of the run.",
	}
}

// idleFilters declares each of several filters that matches nothing.
func (d *declaring) idleFilters() (idle []plugins.Declared) {
	if len(d.request.filters) < 2 || len(d.Executables) == 0 {
		return nil
	}
	var names []string
	for _, e := range d.Executables {
		names = append(names, e.Tests...)
	}
	for _, p := range d.printouts {
		names = append(names, p.names...)
	}
	for _, filter := range d.request.filters {
		if !slices.ContainsFunc(names, func(name string) bool { return d.request.matches(filter, name) }) {
			idle = append(idle, plugins.Declared{Test: filter, Unit: d.Executables[0].Crate.Package, Why: idleFilter})
		}
	}
	return idle
}

// unlisted declares the tests of the targets that had no executable in the run.
func (d *declaring) unlisted() []plugins.Declared {
	tested, files := map[string]bool{}, map[string]bool{}
	for _, e := range d.Executables {
		tested[e.Crate.Package], files[e.Crate.File] = true, true
	}
	// A script's flags are unknown. It named its packages if it tested others than the default ones.
	bare := len(d.Executables) > 0 && !d.request.picksPackages() && !slices.ContainsFunc(d.Workspace.Crates, func(c *builtCrate) bool {
		return tested[c.Package] && !c.Default || c.Default && c.Tested && c.Kind == "lib" && !c.OwnHarness && !tested[c.Package]
	})
	subject := d.turn.Subject
	bare = bare && (len(subject.Argv) == 0 || !plugins.Within(d.turn.Project.Dir, subject.Dir) || subject.Dir == d.turn.Project.Dir)
	tests := d.uncompiled(func(c *builtCrate) plugins.Reason {
		switch {
		case files[c.File] || c.OwnHarness || c.Kind == "custom-build":
			return plugins.Reason{}
		case !c.Tested:
			return whyUntested(c)
		case bare && !c.Default:
			return notDefault
		case subject.Failed:
			return stoppedEarly
		case !d.nextest && !slices.ContainsFunc(d.printouts, func(p *printout) bool { return p.began }):
			return plugins.Reason{Name: "no output", Detail: "the command's output shows no test executable at work", Mend: "Have it run `cargo test` without --no-run, and let the output through."}
		}
		return notChosen
	})
	picksTargets := slices.ContainsFunc(d.request.build, func(flag string) bool { return picksTargets().MatchString(flag) && !strings.HasSuffix(flag, "s") })
	return excuse(tests, d.request, func(unit string) bool { return len(tested) == 0 || (tested[unit] || bare) && !picksTargets })
}
