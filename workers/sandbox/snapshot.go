package sandbox

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"repro/workers"
	"repro/workers/agent"
	"repro/workers/wire"
)

// A manifest stands beside a snapshot's files. Every command reads all of them, so the large Meta has a file of its own.
type manifest struct {
	Image workers.Image
	Size  int64
	// Base is the snapshot that a rebuild's files lie on. Both have the same Origin, which another build of that would not.
	Base, Origin string
}

func readManifest(dir string) (m manifest, err error) {
	data, err := os.ReadFile(filepath.Join(dir, "manifest"))
	if err != nil {
		return m, err
	}
	return m, json.Unmarshal(data, &m)
}

func filesOf(snapshot string) string { return filepath.Join(snapshot, "files") }

// Find implements workers.Backend.
func (b *Backend) Find(_ context.Context, key string, source workers.Source) (workers.Snapshot, bool) {
	dir := filepath.Join(b.Dir, "snapshots", key)
	m, err := readManifest(dir)
	meta, unread := os.ReadFile(filepath.Join(dir, "meta"))
	if errors.Join(err, unread) != nil || workers.Use(dir) != nil {
		return workers.Snapshot{}, false
	}
	if m.Base != "" {
		if base, _ := readManifest(m.Base); base.Origin != m.Origin || workers.Use(m.Base) != nil {
			_ = workers.RemoveAll(dir) // to make way for another build
			return workers.Snapshot{}, false
		}
	}
	return workers.Snapshot{ID: dir, Base: m.Base, Image: m.Image, Source: source, Layout: source.Layout(), Meta: meta}, true
}

// Build implements workers.Backend.
func (b *Backend) Build(ctx context.Context, image workers.Image, source workers.Source, build workers.BuildFunc) (workers.Snapshot, error) {
	return b.build(ctx, manifest{Image: image, Origin: rand.Text()}, source, source.Stage, build)
}

// Rebuild implements workers.Rebuilder.
func (b *Backend) Rebuild(ctx context.Context, image workers.Image, base workers.Snapshot, build workers.BuildFunc) (workers.Snapshot, error) {
	m, err := readManifest(base.ID)
	if err != nil || m.Base != "" {
		return workers.Snapshot{}, cmp.Or(err, errors.New("the snapshot is itself a rebuild"))
	}
	return b.build(ctx, manifest{Image: image, Base: base.ID, Origin: m.Origin}, base.Source, func(files string) error {
		return errors.Join(os.Mkdir(files, 0o755), os.Chmod(files, 0o755))
	}, build)
}

func (b *Backend) build(ctx context.Context, m manifest, source workers.Source, fill func(files string) error, build workers.BuildFunc) (workers.Snapshot, error) {
	dir, err := os.MkdirTemp(b.Scratch, "snapshot")
	if err != nil {
		return workers.Snapshot{}, err
	}
	cache := filepath.Join(b.Dir, "caches", m.Image.ID)
	if err := errors.Join(fill(filesOf(dir)), workers.Use(cache)); err != nil {
		return workers.Snapshot{}, err
	}
	jail := b.jail(workers.Snapshot{ID: dir, Base: m.Base, Image: m.Image, Source: source}, true)
	jail.Mounts = append(jail.Mounts, wire.Mount{From: cache, To: wire.CacheDir, Writable: true})
	builder, err := b.launch(ctx, jail, m.Image.Toolchain, workers.Limits{HostNet: source.HostNet})
	if err != nil {
		return workers.Snapshot{}, err
	}
	key, meta, err := build(ctx, builder, source.Layout())
	if err == nil {
		err = builder.Seal(ctx, false)
	}
	if builder.Close(); err != nil {
		return workers.Snapshot{}, err
	}
	m.Size = agent.TreeSize(filesOf(dir))
	data, _ := json.Marshal(m)
	kept := filepath.Join(b.Dir, "snapshots", key)
	err = errors.Join(os.WriteFile(filepath.Join(dir, "manifest"), data, 0o600), os.WriteFile(filepath.Join(dir, "meta"), meta, 0o600), os.MkdirAll(filepath.Dir(kept), 0o700))
	if err == nil {
		err = os.Rename(dir, kept)
	}
	// Another command may have kept the same build first, which serves as well.
	if snapshot, ok := b.Find(ctx, key, source); ok {
		return snapshot, nil
	}
	return workers.Snapshot{}, fmt.Errorf("keep the snapshot: %w", err)
}
