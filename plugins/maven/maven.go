// Package maven is the driver for Surefire and Failsafe.
//
// It builds with an extension that records each test execution as Maven
// configured it, and skips it. Package jvm then launches those tests without Maven.
package maven

import (
	"context"
	"fmt"

	"repro/plugins"
	"repro/plugins/jvm"
)

// Driver implements plugins.Driver for Maven.
type Driver struct{}

// Describe implements plugins.Driver.
func (Driver) Describe(context.Context) (plugins.Info, error) {
	return plugins.Info{
		Name: "maven", Summary: "Maven: Surefire and Failsafe, with JUnit 4, 5 and 6 or TestNG",
		Runtime: "jvm", Factors: jvm.Factors, Files: []string{"pom.xml"}, Programs: []string{"mvn", "mvnw"}, Audits: true, Signs: signs,
	}, nil
}

// A selection is what to build of one reactor.
type selection struct {
	Modules  []string // relative to the reactor; none means all
	Reactor  []string // the folders of all its modules, relative to the repository
	Failsafe bool     // it may have integration tests, which need packaging
	Wrapper  bool
	Install  bool // for a user's own command
}

// Next implements plugins.Driver.
func (Driver) Next(_ context.Context, turn plugins.Turn) (plugins.Step, error) {
	if turn.Stage == plugins.Triage {
		return plugins.Step{Sightings: triage(turn)}, nil
	}
	sel, err := plugins.Unpack[selection](turn.Project.Selection)
	if err != nil {
		return plugins.Step{}, err
	}
	switch turn.Stage {
	case plugins.Probe:
		return probe(turn, sel)
	case plugins.Fetch:
		return fetch(turn, sel), nil
	case plugins.Build:
		return build(turn, sel)
	case plugins.Watch:
		return watch(turn, sel), nil
	case plugins.Declare:
		return declare(turn, sel)
	}
	return plugins.Step{}, fmt.Errorf("unknown stage %q", turn.Stage)
}

// Launch implements plugins.Driver.
func (Driver) Launch(_ context.Context, request plugins.LaunchRequest) ([]plugins.Process, error) {
	built, err := plugins.Unpack[template](request.Built.Template)
	if err != nil {
		return nil, err
	}
	var refusal error
	processes, err := jvm.Launch(request, built.Forks, func(fork jvm.Fork, share jvm.Share) plugins.Process {
		process, err := throughMaven(request, fork, share)
		if err != nil {
			refusal = err
		}
		return process
	})
	if refusal != nil {
		return nil, refusal
	}
	return processes, err
}

// Parse implements plugins.Driver.
func (Driver) Parse(_ context.Context, output plugins.Output) (plugins.Report, error) {
	if c, err := plugins.Unpack[reportContext](output.Context); err == nil && c.ThroughMaven {
		return c.read(output), unstarted(output.Result)
	}
	return jvm.Parse(output)
}
