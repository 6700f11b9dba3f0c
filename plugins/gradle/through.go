package gradle

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"syscall"

	"repro/plugins"
	"repro/plugins/junit"
	"repro/plugins/jvm"
	"repro/profiles"
)

// through is a Test task that runs through Gradle.
type through struct {
	Task     string
	Share    jvm.Share
	Packages []string
	Wide     bool // the named tests run among all the task's
	Shuffled bool
}

func newThrough(request plugins.LaunchRequest, fork jvm.Fork, share jvm.Share) *through {
	return &through{
		Task: fork.Unit, Share: share, Packages: fork.Prepared.Packages,
		Wide:     share.Whole || len(share.Tests) > 0 && request.Profile.Scope == profiles.ScopePackage,
		Shuffled: request.Profile.Order == profiles.OrderShuffle && fork.Framework == jvm.Platform,
	}
}

func (t *through) process(request plugins.LaunchRequest, gradle plugins.Command, fork jvm.Fork) plugins.Process {
	args := slices.Concat([]string{}, jvm.LocaleArgs(request.Profile), request.TestArgs)
	if t.Shuffled {
		args = append(args, "-Djunit.jupiter.execution.order.random.seed="+plugins.SeedPlaceholder,
			"-Djunit.jupiter.testmethod.order.default=org.junit.jupiter.api.MethodOrderer$Random",
			"-Djunit.jupiter.testclass.order.default=org.junit.jupiter.api.ClassOrderer$Random")
	}
	reports := ownDir(request.Layout.Out, "reports", url.QueryEscape(t.Task))
	whole := slices.Concat([]string{"sh", ownDir(request.Layout.Out, "steps.sh"), "watch", reports}, gradle.Argv,
		[]string{"-Drepro.task=" + t.Task, "-Drepro.reports=" + reports, "-Drepro.args=" + string(plugins.Pack(append(args, "-Drepro.reports="+reports))), t.Task})
	argv, survey := slices.Clone(whole), slices.Clone(whole)
	for _, name := range slices.Concat(t.Share.Classes, t.Share.Tests) {
		class, method, _ := strings.Cut(jvm.Method(name), "#")
		if survey = append(survey, "--tests", class); !t.Wide {
			argv = append(argv, "--tests", strings.TrimSuffix(class+"."+method, "."))
		}
	}
	gradle.Argv, gradle.Collect = argv, []string{plugins.Literal(reports) + "/*.xml"}
	return plugins.Process{Command: gradle, Unit: t.Task, Program: fork.Java, DumpSignal: int(syscall.SIGQUIT), Expect: t.Share.Tests, Survey: survey}
}

func (t *through) parse(output plugins.Output) plugins.Report {
	report := plugins.Report{Observed: map[string]string{"scope": profiles.ScopePackage, "order": profiles.OrderDeclared, "repeat": "1"}}
	if !t.Wide && len(t.Share.Classes) == 0 {
		report.Observed["scope"] = profiles.ScopeTest
	}
	if t.Shuffled {
		report.Observed["order"] = profiles.OrderShuffle
	}
	functions := map[string]string{}
	cases, unread := junit.Receipts(output.Result, func(c junit.Case) string {
		name := jvm.TestName(c.Class, c.Name)
		if len(c.Problems) > 0 {
			functions[name] = jvm.FunctionIn(c.Problems[0].Text, t.Packages)
		}
		return name
	})
	report.Unread = unread
	failed := false
	groups := map[string]bool{}
	for _, c := range cases {
		named := t.namedAs(c.Test)
		if c.Kind != "" {
			failed, c.Function, c.Target = true, functions[c.Test], []string{cmp.Or(named, c.Test)}
		}
		class, _, _ := strings.Cut(c.Test, "#")
		switch {
		case named == "" && len(t.Share.Tests) > 0 && !output.All && !slices.Contains(t.Share.Classes, jvm.Outermost(class)):
			continue
		case named != "" && named != c.Test:
			if c.Parent = named; !groups[named] {
				report.Cases = append(report.Cases, plugins.Case{Test: named, Status: plugins.Passed, Group: true})
			}
			groups[named] = true
		}
		report.Cases = append(report.Cases, c)
	}
	if output.Stopped != "" || output.Failed() && !failed {
		report.Cases = append(report.Cases, t.ending(output))
	}
	return report
}

// namedAs returns the named test that a case belongs to, or "". Gradle reports
// display names, which only a filter for one test can tie to their method.
func (t *through) namedAs(test string) string {
	class, _, _ := strings.Cut(test, "#")
	for _, named := range t.Share.Tests {
		alone := !t.Wide && len(t.Share.Tests)+len(t.Share.Classes) == 1 && named == jvm.Method(named)
		if test == named || jvm.Method(test) == named || alone && strings.HasPrefix(named, class+"#") {
			return named
		}
	}
	return ""
}

// ending is the failure of a Gradle that did not end well, where no report says why.
func (t *through) ending(output plugins.Output) plugins.Case {
	log := string(output.Log)
	c := plugins.Case{Test: t.Task, Status: plugins.Failed, Kind: cmp.Or(output.Stopped, plugins.KindExit)}
	if !t.Wide && len(t.Share.Tests) == 1 && output.Stopped != "" {
		c.Test = t.Share.Tests[0]
	}
	switch output.Stopped {
	case plugins.KindOOM:
		c.Message = plugins.OOMMessage
	case plugins.KindHang:
		_, dump, _ := strings.Cut(log, "Full thread dump")
		c.Function = jvm.FunctionIn(dump, t.Packages)
		c.Message = "hung in " + cmp.Or(c.Function, "Gradle")
	default:
		c.Message = output.Ending(cmp.Or(strings.Join(complaints(log), "\n"), log))
	}
	return c
}
