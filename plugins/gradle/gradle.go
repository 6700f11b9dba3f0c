// Package gradle is the driver for Gradle builds.
//
// An init script lets Gradle build all that the Test tasks need, and describes
// each task at the moment when it would start its JVM. Attempts then launch that
// JVM directly, through package jvm, so no result can come from Gradle's caches.
// A task that means more than its JVM runs through Gradle, with its reports as the receipt.
package gradle

import (
	"context"
	"fmt"

	"repro/plugins"
	"repro/plugins/jvm"
)

// Driver implements plugins.Driver for Gradle.
type Driver struct{}

// Describe implements plugins.Driver.
func (Driver) Describe(context.Context) (plugins.Info, error) {
	return plugins.Info{
		Name: "gradle", Summary: "Gradle: JUnit 4, 5 and 6 and TestNG, in every Test task",
		Runtime: "jvm", Factors: jvm.Factors, Files: []string{"*.gradle", "*.gradle.kts"}, Programs: []string{"gradle", "gradlew"}, Audits: true, Signs: signs,
	}, nil
}

// A selection is one build.
type selection struct {
	Wrapper string   // gradlew, relative to the repository; without one, gradle is taken from PATH
	Tasks   []string // the paths of Test tasks; none means all
	Install bool     // for a user's own command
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
	s := stage{Turn: turn, selection: sel}
	switch turn.Stage {
	case plugins.Probe:
		return s.probe(), nil
	case plugins.Fetch:
		return s.fetch()
	case plugins.Build:
		return s.build()
	case plugins.Watch:
		return s.watch()
	case plugins.Declare:
		return s.declare()
	}
	return plugins.Step{}, fmt.Errorf("unknown stage %q", turn.Stage)
}
