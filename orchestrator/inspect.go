package orchestrator

import (
	"context"

	"repro/orchestrator/record"
)

// A Found is a project that a driver can run, or could with its toolchain.
type Found struct {
	Driver, Dir, Toolchain string
	Err                    error
}

// Inspect finds the projects and probes their toolchains. It builds and stores nothing.
func Inspect(ctx context.Context, services Services, options Options) (found []Found, err error) {
	s := &session{Services: services, Options: options, run: &record.Run{Suggestions: map[string]string{}}}
	defer s.stopDrivers()
	if err := s.detect(ctx); err != nil {
		return nil, err
	}
	for _, p := range s.projects {
		err := s.probe(ctx, p)
		found = append(found, Found{Driver: p.info.Name, Dir: p.Dir, Toolchain: p.toolchain.Version, Err: err})
	}
	return found, nil
}
