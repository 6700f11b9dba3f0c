package kubernetes

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"repro/workers"
	"repro/workers/wire"
)

// The files of a snapshot. It has its own copy of the dependencies, to which a build may add.
const (
	manifestFile = "manifest"
	filesArchive = "files.tar"
	depsArchive  = "deps.tar"
)

// maxCache is the size past which carrying a compile cache both ways costs more than it saves.
const maxCache = 1 << 30

type manifest struct {
	Image workers.Image
	Meta  []byte
}

// Find implements workers.Backend.
func (b *Backend) Find(_ context.Context, key string, source workers.Source) (workers.Snapshot, bool) {
	dir := filepath.Join(b.Dir, snapshotsDir, key)
	var m manifest
	data, err := os.ReadFile(filepath.Join(dir, manifestFile))
	if err != nil || json.Unmarshal(data, &m) != nil || workers.Use(dir) != nil {
		return workers.Snapshot{}, false
	}
	return workers.Snapshot{ID: dir, Image: m.Image, Source: source, Layout: source.Layout(), Meta: m.Meta}, true
}

// filled starts a pod, and closes it again if fill fails.
func (b *Backend) filled(ctx context.Context, s spec, fill func(*workers.Agent) error) (*workers.Agent, error) {
	worker, err := b.run(ctx, s)
	if err != nil {
		return nil, err
	}
	if err := fill(worker); err != nil {
		worker.Close()
		return nil, err
	}
	return worker, nil
}

// withSource starts a pod that has the checkout, and what pods fetched for it so far. fill adds to that.
func (b *Backend) withSource(ctx context.Context, image workers.Image, source workers.Source, fill func(*workers.Agent) error) (*workers.Agent, error) {
	staged, err := os.MkdirTemp(b.Scratch, "source")
	if err != nil {
		return nil, err
	}
	defer func() { _ = workers.RemoveAll(staged) }()
	fetched, err := b.archiveOf(fetchedDir, image, source)
	if err = errors.Join(err, source.Stage(staged)); err != nil {
		return nil, err
	}
	return b.filled(ctx, specFor(kindBuilder, image), func(worker *workers.Agent) error {
		if err := sendFolder(ctx, worker, staged, wire.SnapshotDir); err != nil {
			return err
		}
		if err := fill(worker); err != nil {
			return err
		}
		return sendCache(ctx, worker, fetched, wire.DepsDir)
	})
}

// Download implements workers.Downloader.
func (b *Backend) Download(ctx context.Context, image workers.Image, source workers.Source) (*workers.Agent, error) {
	home, err1 := homeArchive(b.Fetch.Files)
	fetched, err2 := b.archiveOf(fetchedDir, image, source)
	if err := errors.Join(err1, err2); err != nil {
		return nil, err
	}
	return b.withSource(ctx, image, source, func(worker *workers.Agent) error {
		worker.Keep = func(ctx context.Context) error { return b.save(ctx, worker, wire.DepsDir, fetched, workers.MaxKept) }
		if _, err := worker.Setup(ctx, wire.Setup{Env: append([]string{"HOME=" + wire.HomeDir}, b.Fetch.Env...)}); err != nil {
			return err
		}
		return send(ctx, worker, home, wire.HomeDir)
	})
}

// Build implements workers.Backend.
func (b *Backend) Build(ctx context.Context, image workers.Image, source workers.Source, build workers.BuildFunc) (workers.Snapshot, error) {
	cache, err1 := b.archiveOf(cachesDir, image, source)
	dir, err2 := os.MkdirTemp(b.Scratch, "snapshot")
	if err := errors.Join(err1, err2); err != nil {
		return workers.Snapshot{}, err
	}
	builder, err := b.withSource(ctx, image, source, func(worker *workers.Agent) error {
		if err := sendFolder(ctx, worker, source.Deps, wire.DepsDir); err != nil {
			return err
		}
		return sendCache(ctx, worker, cache, wire.CacheDir)
	})
	if err != nil {
		return workers.Snapshot{}, err
	}
	defer builder.Close()
	key, meta, err := build(ctx, builder, source.Layout())
	if err == nil {
		err = builder.Seal(ctx, false)
	}
	if err == nil {
		err = b.save(ctx, builder, wire.SnapshotDir, filepath.Join(dir, filesArchive), workers.MaxKept)
	}
	if err == nil {
		err = b.save(ctx, builder, wire.DepsDir, filepath.Join(dir, depsArchive), workers.MaxKept)
	}
	if err != nil {
		return workers.Snapshot{}, err
	}
	// Without its cache the next build is only slower.
	if errors.Is(b.save(ctx, builder, wire.CacheDir, cache, maxCache), errTooLarge) {
		_ = os.Remove(cache)
	}
	data, _ := json.Marshal(manifest{Image: image, Meta: meta})
	kept := filepath.Join(b.Dir, snapshotsDir, key)
	if err = errors.Join(os.WriteFile(filepath.Join(dir, manifestFile), data, 0o600), os.MkdirAll(filepath.Dir(kept), 0o700)); err == nil {
		err = os.Rename(dir, kept)
	}
	// Another command may have kept the same build first, which serves as well.
	if snapshot, ok := b.Find(ctx, key, source); ok {
		return snapshot, nil
	}
	return workers.Snapshot{}, fmt.Errorf("keep the snapshot: %w", err)
}

// Start implements workers.Backend. The agent makes the workspace from the pristine copy when it is set up.
func (b *Backend) Start(ctx context.Context, snapshot workers.Snapshot, limits workers.Limits) (*workers.Agent, error) {
	s := specFor(kindSlot, snapshot.Image)
	s.limits = limits
	_ = os.Chtimes(snapshot.ID, time.Time{}, time.Now()) // lest another command evict it during a long sweep
	return b.filled(ctx, s, func(worker *workers.Agent) error {
		if err := sendArchive(ctx, worker, filepath.Join(snapshot.ID, filesArchive), wire.PristineDir); err != nil {
			return err
		}
		return sendArchive(ctx, worker, filepath.Join(snapshot.ID, depsArchive), wire.DepsDir)
	})
}
