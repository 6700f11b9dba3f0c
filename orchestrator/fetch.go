package orchestrator

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"repro/plugins"
	"repro/workers"
)

// fetch downloads a project's dependencies, and returns the step that the driver ended with.
func (s *session) fetch(ctx context.Context, p *project, image workers.Image) (plugins.Step, error) {
	if downloader, ok := s.backend.(workers.Downloader); ok && p.toolchain.FetchInImage {
		agent, err := downloader.Download(ctx, image, s.vettedSource())
		if err != nil {
			return plugins.Step{}, err
		}
		defer agent.Close()
		layout := plugins.Layout(s.source.Layout())
		layout.Cache = ""
		step, err := s.stage(ctx, p, agent, plugins.Turn{Stage: plugins.Fetch, Layout: layout, InImage: true})
		if err == nil && agent.Keep != nil {
			err = agent.Keep(ctx)
		}
		return step, err
	}
	source := s.vettedSource()
	if p.fetched != nil && p.fetchedFor == source.Digest {
		return *p.fetched, nil
	}
	// In a copy, since tools write as they resolve.
	dir := filepath.Join(s.Scratch, fmt.Sprint("fetch", p.index))
	defer func() { _ = workers.RemoveAll(dir) }()
	if names := p.toolchain.FetchReads; len(names) > 0 {
		source.Write = func(dir string) error { return s.copyNamed(dir, names) }
	}
	if err := source.Stage(dir); err != nil {
		return plugins.Step{}, err
	}
	layout := plugins.Layout{Root: filepath.Join(dir, "src", s.source.Name), Out: filepath.Join(dir, "out"), Deps: s.Deps}
	step, err := s.onHost(ctx, p, plugins.Turn{Stage: plugins.Fetch, Layout: layout})
	if err != nil {
		return plugins.Step{}, err
	}
	p.fetched, p.fetchedFor = &step, source.Digest
	return step, workers.MakeReadable(s.Deps)
}

// copyNamed fills a folder with those files of the vetted checkout that have one of the names.
func (s *session) copyNamed(dir string, names []string) error {
	from, files := s.readable, s.tree.Files()
	if f := s.foreign; f != nil && f.readable != "" {
		from, files = f.readable, f.files
	}
	err := os.MkdirAll(dir, 0o755)
	for _, file := range files {
		if !slices.Contains(names, path.Base(file)) {
			continue
		}
		// One that cannot be read, such as a broken link, is for the tool to miss.
		if data, unread := os.ReadFile(filepath.Join(from, file)); unread == nil {
			to := filepath.Join(dir, file)
			err = errors.Join(err, os.MkdirAll(filepath.Dir(to), 0o755), os.WriteFile(to, data, 0o644))
		}
	}
	return err
}
