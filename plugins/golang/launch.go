package golang

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"repro/plugins"
	"repro/plugins/golang/sites"
	"repro/profiles"
)

// A parseContext tells Parse about the process whose output it has.
type parseContext struct {
	pkg
	Root   string // the repository, as stack traces spell it
	Module string // likewise under -trimpath
	Source string // the package's folder on the host
	Race   bool
	Alone  bool // only the selected tests were asked for
	// Filtered is set if the user's flags choose the tests, so that none can be expected by name.
	Filtered bool
}

// testFlags are the flags that `go test` hands to a binary with the prefix "test.".
var testFlags = []string{
	"artifacts", "bench", "benchmem", "benchtime", "blockprofile", "blockprofilerate", "coverprofile", "cpu", "cpuprofile",
	"failfast", "fullpath", "memprofile", "memprofilerate", "mutexprofile", "mutexprofilefraction", "outputdir",
	"parallel", "run", "short", "shuffle", "skip", "timeout", "trace",
}

// ownFlags would take away receipts, or have a flag of repro's that the report knows of.
var ownFlags = map[string]string{"count": "--repeat", "race": "--race", "tags": "--build-arg", "list": "a target", "fuzz": "a target"}

// Launch implements plugins.Driver.
func (Driver) Launch(_ context.Context, request plugins.LaunchRequest) ([]plugins.Process, error) {
	t, err := plugins.Unpack[template](request.Built.Template)
	if err != nil {
		return nil, err
	}
	extra, filters, err := testArgs(request.TestArgs)
	if err != nil {
		return nil, err
	}
	chosen, err := plugins.Unpack[filter](request.Project.Filter)
	if err != nil {
		return nil, err
	}
	profile := request.Profile
	env := append(offline(t.Layout), "PATH="+t.GoBin+":$PATH")
	if profile.Threads > 0 {
		env = append(env, fmt.Sprint("GOMAXPROCS=", profile.Threads))
	}
	if profile.Delay != "" {
		env, extra = append(env, sites.Variable+"="+plugins.PausesPlaceholder), withoutCover(extra)
	}
	var processes []plugins.Process
	for _, bin := range t.Binaries {
		bin.Tests = chosen[bin.Dir]
		alone := len(bin.Tests) > 0 && profile.Scope == profiles.ScopeTest
		// repro ends a hang itself. The binary's own limit is only for t.Deadline, since
		// its timer keeps the runtime from proving a deadlock at once.
		var limit time.Duration
		if bin.Deadline {
			limit = max(10*time.Minute, 2*request.Timeout)
		}
		argv := []string{bin.Path, "-test.v=test2json", "-test.paniconexit0", "-test.timeout=" + limit.String()}
		p := plugins.Process{
			Unit: bin.Unit, Program: bin.Path, Marker: marker, Markup: markup, Begins: marker + "=== RUN", DumpSignal: int(syscall.SIGQUIT), Expect: qualify(bin.Unit, bin.Tests...),
			Context: plugins.Pack(parseContext{
				pkg: bin.pkg, Root: t.Layout.Root, Module: bin.Module, Source: path.Join(t.Source, bin.Dir), Race: t.Race, Alone: alone, Filtered: filters && len(bin.Tests) == 0,
			}),
		}
		if len(bin.Tests) > 0 {
			p.Survey = slices.Concat(argv, []string{"-test.run=" + runPattern(bin.Tests, 1)}, extra)
		} else if !filters {
			p.Expect = qualify(bin.Unit, bin.Declared...)
		}
		if alone {
			argv = append(argv, "-test.run="+runPattern(bin.Tests, -1))
		}
		if profile.Order == profiles.OrderShuffle {
			argv = append(argv, "-test.shuffle="+plugins.SeedPlaceholder)
		}
		if profile.Repeat > 1 {
			argv = append(argv, fmt.Sprint("-test.count=", profile.Repeat))
		}
		p.Command = plugins.Command{Argv: append(argv, extra...), Dir: path.Join(t.Layout.Root, bin.Dir), Env: slices.Concat(env, bin.Env)}
		processes = append(processes, p)
	}
	return processes, nil
}

// runPattern matches exactly the named tests, down to depth levels (-1 for all).
func runPattern(tests []string, depth int) string {
	var alternatives []string
	for _, test := range tests {
		levels := strings.Split(test, "/")
		if depth > 0 {
			levels = levels[:depth]
		}
		for i, level := range levels {
			levels[i] = "^" + regexp.QuoteMeta(level) + "$"
		}
		alternatives = append(alternatives, strings.Join(levels, "/"))
	}
	return strings.Join(alternatives, "|")
}

// testArgs spells the user's arguments as a test binary takes them, and
// reports whether they leave tests out.
func testArgs(args []string) (spelled []string, filters bool, err error) {
	for _, arg := range joinValues(args) {
		flag := strings.TrimPrefix(strings.TrimLeft(arg, "-"), "test.")
		name, _, _ := strings.Cut(flag, "=")
		switch {
		case !strings.HasPrefix(arg, "-"):
		case name == "v" || name == "json" || name == "args" || flag == "count=1": // all implied
			continue
		case ownFlags[name] != "":
			return nil, false, plugins.TargetError(fmt.Sprintf("test-arg: in place of %s, use %s", arg, ownFlags[name]))
		case slices.Contains(testFlags, name):
			arg, filters = "-test."+flag, filters || name == "run" || name == "skip"
		}
		spelled = append(spelled, arg)
	}
	return spelled, filters, nil
}

// joinValues rewrites a flag and its value that were quoted together, such as "-tags slow".
func joinValues(args []string) []string {
	joined := make([]string, len(args))
	for i, arg := range args {
		joined[i] = strings.Join(plugins.SplitFlags(arg), "=")
	}
	return joined
}
