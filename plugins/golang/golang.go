// Package golang is the driver for `go test`.
//
// It compiles each package's tests once with `go test -c` and launches the
// binaries as the go command would, so no result can come from its cache.
// Receipts are the framing lines of -test.v=test2json.
//
// A test is named after its package's folder in the repository, as in
// "internal/bus.TestSend/closed". The root folder takes its module's last name.
package golang

import (
	"context"
	"fmt"

	"repro/plugins"
)

// Driver implements plugins.Driver for Go.
type Driver struct{}

// Describe implements plugins.Driver.
func (Driver) Describe(context.Context) (plugins.Info, error) {
	return plugins.Info{
		Name: "go", Summary: "go test: modules, workspaces, vendoring and cgo",
		Factors: []string{"scope", "order", "repeat", "race", "threads", "delay"},
		Files:   []string{"go.mod", "*_test.go"}, Programs: []string{"go", "gotestsum"}, Audits: true, Signs: signs,
	}, nil
}

// A selection is the packages and tests that a target means.
type selection struct {
	Modules []module
	Install bool // for a user's own command
}

type module struct {
	Dir      string // relative to the repository, like every Dir here
	Path     string
	Fetch    bool // it has dependencies that are not vendored
	Apart    bool // it lies below a go.work that does not use it
	Packages []pkg
}

func (m module) env() []string {
	if m.Apart {
		return []string{"GOWORK=off"}
	}
	return nil
}

type pkg struct {
	Dir   string
	Unit  string
	Tests []string `json:",omitempty"` // from the filter; empty for all of them
}

// A filter maps a package's folder to its selected tests. It is apart from the selection, so that they all share one build.
type filter map[string][]string

// Next implements plugins.Driver.
func (Driver) Next(_ context.Context, turn plugins.Turn) (plugins.Step, error) {
	if turn.Stage == plugins.Triage {
		return plugins.Step{Sightings: triage(turn)}, nil
	}
	sel, err := plugins.Unpack[selection](turn.Project.Selection)
	if err != nil {
		return plugins.Step{}, err
	}
	chosen, err := plugins.Unpack[filter](turn.Project.Filter)
	if err != nil && !sel.Install {
		return plugins.Step{}, err
	}
	for _, m := range sel.Modules {
		for i, p := range m.Packages {
			m.Packages[i].Tests = chosen[p.Dir]
		}
	}
	switch turn.Stage {
	case plugins.Probe:
		return probe(turn, sel)
	case plugins.Watch:
		return watch(turn, sel), nil
	case plugins.Declare:
		return declare(turn, sel)
	case plugins.Fetch:
		return fetch(turn, sel)
	case plugins.Build:
		if sel.Install {
			return install(turn, sel.Modules[0]), nil
		}
		return build(turn, sel)
	}
	return plugins.Step{}, fmt.Errorf("unknown stage %q", turn.Stage)
}
