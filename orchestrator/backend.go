package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"repro/profiles"
	"repro/workers"
)

// openEarly opens the first backend while the tree is read. The function that it returns must be called at the command's end.
func (s *session) openEarly(ctx context.Context) (end func()) {
	ctx, cancel := context.WithCancel(ctx)
	first := s.Backends[0]
	open := sync.OnceValues(func() (workers.Backend, error) { return first.Open(ctx) })
	go func() { _, _ = open() }()
	s.Backends = slices.Clone(s.Backends)
	s.Backends[0].Open = func(context.Context) (workers.Backend, error) { return open() }
	return func() {
		cancel()
		_, _ = open() // it must not write to a scratch folder that is being removed
	}
}

// chooseBackend takes the first backend that has every image. It passes one
// over only if the user named neither it nor what it lacks. A backend
// opens while toolchains are probed; probed waits for those.
func (s *session) chooseBackend(ctx context.Context, probed func() error) error {
	var passed []error
	for _, choice := range s.Backends {
		backend, err := choice.Open(ctx)
		if err := probed(); err != nil {
			return err
		}
		named := choice.Required
		if err == nil {
			s.backend = backend
			named, err = s.resolveImages(ctx)
		}
		if err == nil {
			for _, reason := range passed {
				first, _, _ := strings.Cut(reason.Error(), "\n")
				s.note("Ran in the %s: %s", backend.Info().Name, first)
			}
			s.run.Note(backend.Info().Caveat)
			return nil
		}
		if passed = append(passed, err); named || ctx.Err() != nil {
			break
		}
	}
	return errors.Join(passed...)
}

// resolveImages reports, with an error, whether the user named the image at fault.
func (s *session) resolveImages(ctx context.Context) (named bool, err error) {
	for _, p := range s.projects {
		for _, profile := range s.Profiles {
			if _, named, err = s.imageFor(ctx, p, profile); err != nil {
				return named, err
			}
		}
	}
	return false, nil
}

func (s *session) imageFor(ctx context.Context, p *project, profile profiles.Profile) (_ workers.Image, named bool, _ error) {
	asked := profile.Requires("image") || profile.Requires("libc")
	if info := s.backend.Info(); asked && !info.Images {
		return workers.Image{}, true, fmt.Errorf("the profile %s needs an image, and the %s has only the host's system\n"+
			"Start a Docker engine and use --backend docker", profile.Name, info.Name)
	}
	t := p.toolchain
	need := workers.Need{Image: profile.Image, Defaults: t.Images[profile.Libc], Toolchain: workers.Toolchain{Version: t.Version, Dirs: t.Dirs, Bin: t.Bin}}
	choice, configured := s.Images[cmp.Or(profile.Image, profile.Libc)]
	if configured {
		need.Image = choice.Name
	}
	need.Present = s.presentOnly && !configured
	if choice.Dockerfile != "" {
		need.Dockerfile = &workers.Dockerfile{Path: choice.Dockerfile, Context: choice.Context, Source: s.vettedSource()}
	}
	image, err := persist(s.pool, func() (workers.Image, error) { return s.backend.Resolve(ctx, need) })
	return image, asked || configured, err
}
