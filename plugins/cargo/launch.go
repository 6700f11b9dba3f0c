package cargo

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"repro/plugins"
	"repro/profiles"
)

// A parseContext tells Parse about the process whose output it has.
type parseContext struct {
	Unit   string
	Tests  map[string]test // all that it may run, by libtest's names
	Named  []string
	Alone  bool // it runs the chosen tests only
	Crates []string
	Known  []string // what a name that fits no test could have meant
}

// Launch implements plugins.Driver.
func (Driver) Launch(_ context.Context, request plugins.LaunchRequest) ([]plugins.Process, error) {
	t, err := plugins.Unpack[template](request.Built.Template)
	if err != nil {
		return nil, err
	}
	f, err := plugins.Unpack[filter](request.Project.Filter)
	if err != nil {
		return nil, err
	}
	extra, filters, err := testArgs(request.TestArgs)
	if err != nil {
		return nil, err
	}
	c := newChooser(t.Binaries, f, request.Project.Tests)
	unmatched := slices.Clone(request.Project.Tests)
	var processes []plugins.Process
	for _, bin := range t.Binaries {
		chosen, named := c.choose(bin)
		if len(chosen) == 0 {
			continue
		}
		unmatched = slices.DeleteFunc(unmatched, func(name string) bool { return slices.Contains(named, name) })
		pc := parseContext{Unit: bin.Unit, Tests: chosen, Named: named, Crates: t.Crates}
		if pc.Alone = len(named) > 0 && request.Profile.Scope == profiles.ScopeTest || len(named) == 0 && len(chosen) < len(bin.Tests); !pc.Alone {
			for _, name := range bin.Tests {
				pc.Tests[name] = test{Name: c.nameOf(bin, name), Within: chosen[name].Within}
			}
		}
		p := t.process(bin, pc, request.Profile, extra)
		if len(named) == 0 && !filters {
			for _, name := range slices.Sorted(maps.Keys(chosen)) {
				p.Expect = append(p.Expect, chosen[name].Name)
			}
		}
		processes = append(processes, p)
	}
	// repro suggests a name only for a test that some process should have started.
	if len(unmatched) > 0 && len(t.Binaries) > 0 {
		pc := parseContext{Unit: "names that fit no test", Named: unmatched, Alone: true, Known: c.known()}
		p := t.process(t.Binaries[0], pc, request.Profile, []string{""})
		p.Survey = p.Argv
		processes = append(processes, p)
	}
	return processes, nil
}

func (t template) process(bin binary, pc parseContext, profile profiles.Profile, extra []string) plugins.Process {
	argv := []string{bin.Path, "-Zunstable-options", "--format=json"}
	if profile.Order == profiles.OrderShuffle {
		argv = append(argv, "--shuffle-seed="+plugins.SeedPlaceholder)
	}
	if pc.Alone {
		argv = slices.Concat(argv, []string{"--exact"}, slices.Sorted(maps.Keys(pc.Tests)))
		extra = slices.DeleteFunc(slices.Clone(extra), func(arg string) bool { return arg == "--exact" })
	}
	// As under cargo, a variable that is set outranks the [env] table.
	env := slices.DeleteFunc(slices.Clone(bin.Env), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		_, set := profile.Env[name]
		return set && !strings.HasSuffix(name, "PATH")
	})
	p := plugins.Process{Unit: pc.Unit, Program: bin.Path, Marker: marker, Expect: slices.Clone(pc.Named), Context: plugins.Pack(pc)}
	preload := cmp.Or(profile.Env["LD_PRELOAD"], bin.Preload)
	if t.Dumper != "" {
		preload, p.DumpSignal = strings.TrimSuffix(t.Dumper+":"+preload, ":"), dumpSignal
	}
	if preload != "" {
		env = append(env, "LD_PRELOAD="+preload)
	}
	p.Command = plugins.Command{Argv: append(argv, extra...), Dir: bin.Dir, Env: env}
	return p
}

// ownFlags would take away receipts, or have a flag of repro's that the report knows of.
var ownFlags = map[string]string{
	"--format": "repro's own --format", "--list": "a target", "--bench": "a target", "--shuffle": "--order shuffle", "--shuffle-seed": "--order shuffle and --seed",
}

// testArgs returns the user's arguments for libtest, and reports whether they leave tests out.
func testArgs(typed []string) (args []string, filters bool, err error) {
	previous := ""
	for _, arg := range plugins.SplitFlags(typed...) {
		name, _, _ := strings.Cut(arg, "=")
		isValue := slices.Contains([]string{"--test-threads", "--color", "--logfile"}, previous)
		switch previous = arg; {
		case slices.Contains([]string{"--", "-q", "--quiet", "-Z", "unstable-options", "-Zunstable-options"}, arg): // all implied
			continue
		case ownFlags[name] != "":
			return nil, false, plugins.TargetError(fmt.Sprintf("test-arg: in place of %s, use %s", arg, ownFlags[name]))
		case slices.Contains([]string{"--skip", "--ignored", "--exclude-should-panic"}, name), !strings.HasPrefix(arg, "-") && !isValue:
			filters = true
		}
		args = append(args, arg)
	}
	return args, filters, nil
}
