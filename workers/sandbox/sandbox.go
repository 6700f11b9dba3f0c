// Package sandbox runs attempts with no container engine: in Linux namespaces
// and cgroups, over a read-only view of the host's system and toolchain.
package sandbox

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"repro/workers"
	"repro/workers/agent"
	"repro/workers/wire"
)

// Options say where a sandbox keeps its files.
type Options struct {
	Agent   string // the agent's program
	Dir     string // snapshots and compile caches
	Scratch string // this command's slots; on the same file system as Dir
	// Hidden lists the user's folders, which no sandbox may see.
	Hidden []string
}

// A Backend starts sandboxes.
type Backend struct {
	Options
	rootless bool
	cgroups  hierarchy
}

// systemPath is PATH after the toolchain's own folders.
const systemPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

// Info implements workers.Backend.
func (*Backend) Info() workers.Info {
	return workers.Info{
		Name: "sandbox", Machine: "local", Isolated: true, Local: true,
		Caveat: "In the sandbox, libc and the system's tools and headers were the host's.",
	}
}

// Resolve implements workers.Backend. The host's system stands in for every image.
func (*Backend) Resolve(_ context.Context, need workers.Need) (workers.Image, error) {
	// Installing anything touches one of these, and so retires snapshots and compile caches.
	marks := slices.Concat(filepath.SplitList(systemPath), need.Toolchain.Dirs,
		[]string{"/usr/include", "/usr/local/include", "/usr/local/lib", "/etc/ld.so.cache", "/var/lib/dpkg/status"})
	sum := sha256.New()
	_, _ = fmt.Fprintln(sum, need.Toolchain)
	for _, path := range marks {
		if info, err := os.Stat(path); err == nil {
			_, _ = fmt.Fprintln(sum, path, info.ModTime().UnixNano())
		}
	}
	return workers.Image{ID: fmt.Sprintf("%x", sum.Sum(nil)[:8]), Toolchain: need.Toolchain}, nil
}

// A manifest stands beside a snapshot's files.
type manifest struct {
	Image workers.Image
	Size  int64
	Meta  []byte
}

func readManifest(dir string) (m manifest, err error) {
	data, err := os.ReadFile(filepath.Join(dir, "manifest"))
	if err != nil {
		return m, err
	}
	return m, json.Unmarshal(data, &m)
}

// Find implements workers.Backend.
func (b *Backend) Find(_ context.Context, key string, source workers.Source) (workers.Snapshot, bool) {
	dir := filepath.Join(b.Dir, "snapshots", key)
	m, err := readManifest(dir)
	if err != nil || workers.Use(dir) != nil {
		return workers.Snapshot{}, false
	}
	return workers.Snapshot{ID: dir, Image: m.Image, Source: source, Layout: source.Layout(), Meta: m.Meta}, true
}

// Build implements workers.Backend.
func (b *Backend) Build(ctx context.Context, image workers.Image, source workers.Source, build workers.BuildFunc) (workers.Snapshot, error) {
	dir, err := os.MkdirTemp(b.Scratch, "snapshot")
	if err != nil {
		return workers.Snapshot{}, err
	}
	files, cache := filepath.Join(dir, "files"), filepath.Join(b.Dir, "caches", image.ID)
	if err := errors.Join(source.Stage(files), workers.Use(cache)); err != nil {
		return workers.Snapshot{}, err
	}
	jail := b.jail(workers.Snapshot{ID: dir, Image: image, Source: source}, true)
	jail.Mounts = append(jail.Mounts, wire.Mount{From: cache, To: wire.CacheDir, Writable: true})
	builder, err := b.launch(ctx, jail, image.Toolchain, workers.Limits{HostNet: source.HostNet})
	if err != nil {
		return workers.Snapshot{}, err
	}
	defer builder.Close()
	key, meta, err := build(ctx, builder, source.Layout())
	if err == nil {
		err = builder.Seal(ctx, false)
	}
	if err != nil {
		return workers.Snapshot{}, err
	}
	data, _ := json.Marshal(manifest{Image: image, Size: agent.TreeSize(files), Meta: meta})
	kept := filepath.Join(b.Dir, "snapshots", key)
	err = errors.Join(os.WriteFile(filepath.Join(dir, "manifest"), data, 0o600), os.MkdirAll(filepath.Dir(kept), 0o700))
	if err == nil {
		err = os.Rename(dir, kept)
	}
	// Another command may have kept the same build first, which serves as well.
	if snapshot, ok := b.Find(ctx, key, source); ok {
		return snapshot, nil
	}
	return workers.Snapshot{}, fmt.Errorf("keep the snapshot: %w", err)
}

// Start implements workers.Backend.
func (b *Backend) Start(ctx context.Context, snapshot workers.Snapshot, limits workers.Limits) (*workers.Agent, error) {
	return b.launch(ctx, b.jail(snapshot, false), snapshot.Image.Toolchain, limits)
}

func (b *Backend) jail(s workers.Snapshot, building bool) wire.Jail {
	mounts := []wire.Mount{{From: s.Source.Deps, To: wire.DepsDir, Writable: building}}
	for _, dir := range s.Image.Toolchain.Dirs {
		mounts = append(mounts, wire.Mount{From: dir, To: dir})
	}
	return wire.Jail{Snapshot: filepath.Join(s.ID, "files"), Building: building, Mounts: mounts, Hidden: b.Hidden}
}

func environ(toolchain workers.Toolchain) []string {
	return []string{"PATH=" + strings.Join(append(slices.Clone(toolchain.Bin), systemPath), ":")}
}

// Tidy removes what has expired in dir, or everything, and the cgroups of dead commands.
func Tidy(dir string, everything bool) workers.Tidied {
	return workers.Tidied{
		Slots: findHierarchy().reap(),
		Snapshots: workers.EvictDirs(filepath.Join(dir, "snapshots"), everything, func(path string) int64 {
			m, _ := readManifest(path)
			return m.Size
		}),
		Caches: workers.EvictDirs(filepath.Join(dir, "caches"), everything, nil),
	}
}
