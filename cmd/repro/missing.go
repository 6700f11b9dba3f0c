package main

import (
	"context"
	"path"

	"repro/orchestrator"
	"repro/plugins"
)

const cargoManifest = "Cargo.toml"

var missingInfo = plugins.Info{Name: "cargo", Files: []string{cargoManifest}}

// withMissing stands in for the cargo driver if that is not installed, so that no Rust suite is dropped in silence.
func (a *app) withMissing(sources []orchestrator.DriverSource) []orchestrator.DriverSource {
	if a.Driver != "" || externalDrivers()["cargo"] != "" {
		return sources
	}
	return append(sources, orchestrator.DriverSource{
		Known: missingInfo, Start: func() (plugins.Driver, func(), error) { return missingCargo{}, func() {}, nil },
	})
}

// missingCargo finds no project, and so is asked nothing else.
type missingCargo struct{ plugins.Driver }

func (missingCargo) Describe(context.Context) (plugins.Info, error) {
	return missingInfo, nil
}

func (missingCargo) Detect(_ context.Context, q plugins.Query) (plugins.Detection, error) {
	for _, file := range q.Files {
		if dir := path.Dir(file); path.Base(file) == cargoManifest && (plugins.Visible(q.Dir, file, nil) || plugins.Within(dir, q.Dir)) {
			return plugins.Detection{LeftOut: []string{file + " needs " + externalPrefix + "cargo beside repro or on PATH; `make install` puts it there"}}, nil
		}
	}
	return plugins.Detection{}, nil
}
