package orchestrator

import (
	"context"

	"repro/orchestrator/record"
	"repro/workers"
)

// A Found is a project that a driver can run, or could with its toolchain.
type Found struct {
	Driver, Dir, Toolchain string
	Image                  string // in which a worker can run it, if a backend was given
	Err                    error
}

// Inspect finds the projects and probes their toolchains. Given a backend, it also resolves their images.
// It builds and stores nothing.
func Inspect(ctx context.Context, services Services, options Options, backend workers.Backend) (found []Found, err error) {
	s := &session{Services: services, Options: options, backend: backend, run: &record.Run{Suggestions: map[string]string{}}}
	defer s.stopDrivers()
	if err := s.detect(ctx); err != nil {
		return nil, err
	}
	for _, p := range s.projects {
		err := s.probe(ctx, p)
		var image workers.Image
		if err == nil && backend != nil {
			image, _, err = s.imageFor(ctx, p, s.Profiles[0])
		}
		found = append(found, Found{Driver: p.info.Name, Dir: p.Dir, Toolchain: p.toolchain.Version, Image: image.Name, Err: err})
	}
	return found, nil
}
