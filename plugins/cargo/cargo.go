// Package cargo is the driver for `cargo test`. It is a program of its own, and
// uses nothing of repro's but the public contract.
//
// It builds once, has cargo show how it would start each test executable, and
// from then on starts them itself. Receipts are the JSON events of libtest.
//
// A test is named as libtest prints it. If two executables share a name, the
// path of the crate's root file goes before it, as in "tests/api.rs::opens".
package cargo

import (
	"context"
	"fmt"

	"repro/plugins"
)

// Driver implements plugins.Driver for cargo.
type Driver struct{}

// Describe implements plugins.Driver. libtest cannot run a test twice in one process, so there is no repeat.
func (Driver) Describe(context.Context) (plugins.Info, error) {
	return plugins.Info{
		Name: "cargo", Summary: "cargo test: workspaces, unit and integration tests",
		Factors: []string{"scope", "order"}, Files: []string{manifestName}, Programs: []string{"cargo", "rustc"}, Audits: true, Signs: signs,
	}, nil
}

// A selection is what to build of the workspace in Project.Dir.
type selection struct {
	Exclude    []string // the members that the target leaves out
	Targets    []string // cargo's flags for those that can hold the tests; none means all
	Registries bool     // a manifest names a registry, which the user's configuration may define
	Install    bool     // for a user's own command
}

// A filter picks among the tests that were built. Paths are relative to the repository.
type filter struct {
	Paths []string // none means everything
	Apart bool     // each is one of Project.Parts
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
		return probe(turn)
	case plugins.Fetch:
		return fetch(turn, sel)
	case plugins.Build:
		return build(turn, sel)
	case plugins.Watch:
		return watch(turn, sel), nil
	case plugins.Declare:
		return declare(turn, sel)
	}
	return plugins.Step{}, fmt.Errorf("unknown stage %q", turn.Stage)
}
