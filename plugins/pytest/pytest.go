// Package pytest is the driver for pytest.
//
// It resolves what a project declares into wheels, installs those into a new
// virtual environment, and launches pytest with a plugin that prints receipts.
// The host arm has the developer's own interpreter and packages instead.
//
// A test is named by its node id from the repository's root, as in
// "tests/test_bus.py::TestBus::test_send[1]".
package pytest

import (
	"context"
	"embed"
	"fmt"
	"path"

	"repro/plugins"
)

// Driver implements plugins.Driver for pytest.
type Driver struct{}

// Describe implements plugins.Driver.
func (Driver) Describe(context.Context) (plugins.Info, error) {
	return plugins.Info{
		Name: "pytest", Summary: "pytest: requirements files, pyproject.toml, setup.py and Poetry",
		Factors: []string{"scope", "order", "repeat"}, Audits: true, Signs: signs,
		Files: []string{"*.py"}, Programs: []string{"python", "python3", "pytest", "coverage", "mypy", "pyright", "ruff", "flake8", "pylint"},
	}, nil
}

// A selection says what to build, beyond the project's folder.
type selection struct {
	Install bool // for a user's own command
}

// Next implements plugins.Driver.
func (Driver) Next(_ context.Context, turn plugins.Turn) (plugins.Step, error) {
	switch turn.Stage {
	case plugins.Probe:
		return probe(turn), nil
	case plugins.Fetch:
		return fetch(turn)
	case plugins.Build:
		return build(turn)
	case plugins.Watch:
		return watch(turn)
	case plugins.Declare:
		return declare(turn)
	case plugins.Triage:
		return triage(turn), nil
	}
	return plugins.Step{}, fmt.Errorf("unknown stage %q", turn.Stage)
}

//go:embed python/*.py
var sources embed.FS

// script is where one of the embedded sources goes.
func script(layout plugins.Layout, name string) string { return path.Join(layout.Out, "python", name) }

// scripts returns embedded sources for Command.Write.
func scripts(layout plugins.Layout, names ...string) map[string]string {
	files := map[string]string{}
	for _, name := range names {
		text, err := sources.ReadFile("python/" + name)
		if err != nil {
			panic(err)
		}
		files[script(layout, name)] = string(text)
	}
	return files
}
