package gradle

import (
	"context"
	"encoding/json"
	"slices"

	"repro/plugins"
	"repro/plugins/jvm"
)

// A parseContext tells Parse about a process.
type parseContext struct {
	Direct  json.RawMessage `json:",omitempty"` // for package jvm
	Through *through        `json:",omitempty"`
	// Shared lists its named tests that another task has too. Tags may give each to only one of them.
	Shared []string
}

// Launch implements plugins.Driver.
func (Driver) Launch(_ context.Context, request plugins.LaunchRequest) ([]plugins.Process, error) {
	built, err := plugins.Unpack[template](request.Built.Template)
	if err != nil {
		return nil, err
	}
	filter, err := plugins.Unpack[jvm.Filter](request.Project.Filter)
	if err != nil {
		return nil, err
	}
	for i := range built.Forks {
		dropFiltered(&built.Forks[i], filter)
	}
	delegated := map[string]*through{}
	processes, err := jvm.Launch(request, built.Forks, func(fork jvm.Fork, share jvm.Share) plugins.Process {
		delegated[fork.Unit] = newThrough(request, fork, share)
		return delegated[fork.Unit].process(request, built.Gradle, fork)
	})
	tasks := map[string]int{}
	for _, p := range processes {
		for _, test := range p.Expect {
			tasks[test]++
		}
	}
	for i, p := range processes {
		shared := slices.DeleteFunc(slices.Clone(p.Expect), func(test string) bool { return tasks[test] == 1 })
		processes[i].Context = plugins.Pack(parseContext{Direct: p.Context, Through: delegated[p.Unit], Shared: shared})
	}
	return processes, err
}

// dropFiltered keeps named tests from a task whose filter leaves them out, as --tests only narrows that.
func dropFiltered(fork *jvm.Fork, filter jvm.Filter) {
	wanted := map[string]bool{}
	for _, pick := range filter.Picks {
		class := jvm.Outermost(pick.Class)
		wanted[class] = wanted[class] || pick.Test == "" || admits(*fork, pick.Test)
	}
	fork.Prepared.Included = slices.DeleteFunc(fork.Prepared.Included, func(class string) bool {
		admitted, named := wanted[jvm.Outermost(class)]
		return named && !admitted
	})
}

// Parse implements plugins.Driver.
func (Driver) Parse(_ context.Context, output plugins.Output) (report plugins.Report, err error) {
	c, err := plugins.Unpack[parseContext](output.Context)
	if err != nil {
		return report, err
	}
	if output.Context = c.Direct; c.Through != nil {
		report = c.Through.parse(output)
	} else if report, err = jvm.Parse(output); err != nil {
		return report, err
	}
	for _, test := range c.Shared {
		if !output.All && !slices.ContainsFunc(report.Cases, func(c plugins.Case) bool { return c.Test == test }) {
			report.Cases = append(report.Cases, plugins.Case{Test: test, Status: plugins.Skipped, Message: "a task did not select it"})
		}
	}
	return report, nil
}
