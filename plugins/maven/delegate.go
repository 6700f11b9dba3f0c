package maven

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"repro/lazy"
	"repro/plugins"
	"repro/plugins/junit"
	"repro/plugins/jvm"
	"repro/profiles"
)

// A delegation is how Maven itself runs one execution's tests.
type delegation struct {
	plugins.Command
	Failsafe bool
}

func (e execution) delegation(turn plugins.Turn, sel selection) delegation {
	dir := path.Join(turn.Layout.Root, turn.Project.Dir)
	module, _ := filepath.Rel(dir, e.Basedir)
	argv := slices.Concat([]string{program(turn, sel)}, common(turn), []string{
		"-pl", module, "-am", "-Dmaven.build.cache.enabled=false", "-DfailIfNoTests=false",
		"-Dsurefire.failIfNoSpecifiedTests=false", "-Dit.failIfNoSpecifiedTests=false", "-Dfailsafe.failIfNoSpecifiedTests=false",
	})
	if e.Failsafe { // no property skips Surefire alone
		argv = append(argv, "-Dtest=NoUnitTestAtAll", "post-integration-test")
	} else {
		argv = append(argv, "test")
	}
	reports := plugins.Literal(e.ReportsDirectory) + "/TEST-*.xml"
	return delegation{plugins.Command{Argv: argv, Dir: dir, Env: jvm.JavaEnv(turn), Collect: []string{reports}}, e.Failsafe}
}

// A reportContext tells Parse about a process whose receipts are XML reports.
type reportContext struct {
	ThroughMaven   bool
	Unit           string
	Named, Classes []string
}

// forTheJVM matches the options that Maven would refuse. It passes properties on by itself.
var forTheJVM = lazy.MustCompile(`^-(X\w|agent|javaagent|verbose|[ed]s?a(:|$)|-add-|-enable-)`)

func throughMaven(request plugins.LaunchRequest, fork jvm.Fork, share jvm.Share) (plugins.Process, error) {
	d, err := plugins.Unpack[delegation](fork.Delegated)
	if err != nil {
		return plugins.Process{}, err
	}
	profile := request.Profile
	if profile.Repeat > 1 {
		return plugins.Process{}, fmt.Errorf("the tests of %s run through Maven, which cannot repeat them in one process", fork.Unit)
	}
	plugin, property := "surefire", "-Dtest="
	if d.Failsafe {
		plugin, property = "failsafe", "-Dit.test="
	}
	options := jvm.LocaleArgs(profile)
	for _, arg := range request.TestArgs {
		if forTheJVM().MatchString(arg) {
			options = append(options, arg)
		} else {
			d.Argv = append(d.Argv, arg)
		}
	}
	if len(options) > 0 {
		if profile.Name == profiles.HostName {
			options = append(strings.Fields(os.Getenv("JAVA_TOOL_OPTIONS")), options...)
		}
		d.Env = append(d.Env, "JAVA_TOOL_OPTIONS="+strings.Join(options, " "))
	}
	if profile.Order == profiles.OrderShuffle {
		d.Argv = append(d.Argv, "-D"+plugin+".runOrder=random", "-D"+plugin+".runOrder.random.seed="+plugins.SeedPlaceholder)
	}
	p := plugins.Process{
		Command: d.Command, Unit: fork.Unit, Program: fork.Java, Expect: share.Tests, Survey: slices.Clone(d.Argv),
		Context: plugins.Pack(reportContext{ThroughMaven: true, Unit: fork.Unit, Named: share.Tests, Classes: share.Classes}),
	}
	wanted := slices.Clone(share.Classes)
	for _, test := range share.Tests {
		wanted = append(wanted, jvm.Method(test), jvm.Method(test)+"[*]")
	}
	if !share.Whole && (len(share.Tests) == 0 || profile.Scope == profiles.ScopeTest) {
		p.Argv = append(p.Argv, property+strings.Join(wanted, ","))
	}
	return p, nil
}

func (c reportContext) read(output plugins.Output) (report plugins.Report) {
	cases, unread := junit.Receipts(output.Result, func(c junit.Case) string { return jvm.TestName(c.Class, c.Name) })
	report.Unread = unread
	groups, failed := map[string]bool{}, false
	for _, found := range cases {
		class, _, isTest := strings.Cut(found.Test, "#")
		method := jvm.Method(found.Test)
		if failed = failed || found.Kind != ""; found.Kind != "" {
			found.Target = []string{found.Test}
		}
		if isTest && len(c.Named) > 0 && !output.All && !slices.Contains(c.Named, found.Test) && !slices.Contains(c.Named, method) && !slices.Contains(c.Classes, jvm.Outermost(class)) {
			continue
		}
		if method != found.Test {
			if found.Parent = method; !groups[method] {
				report.Cases = append(report.Cases, plugins.Case{Test: method, Status: plugins.Passed, Group: true})
			}
			groups[method] = true
		}
		report.Cases = append(report.Cases, found)
	}
	own := plugins.Case{Test: c.Unit, Status: plugins.Failed, Kind: cmp.Or(output.Stopped, plugins.KindExit)}
	switch {
	case output.Stopped == plugins.KindOOM:
		own.Message = plugins.OOMMessage
	case output.Stopped == plugins.KindHang:
		own.Message = "hung under Maven, which gives no stack"
	case output.Failed() && !failed:
		own.Message = complaints(output.Result)
	default:
		return report
	}
	report.Cases = append(report.Cases, own)
	return report
}
