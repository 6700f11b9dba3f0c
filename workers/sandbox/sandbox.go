// Package sandbox runs attempts with no container engine: in Linux namespaces
// and cgroups, over a read-only view of the host's system and toolchain.
package sandbox

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"repro/workers"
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
	extras   []string // see systemExtras
}

// systemPath is PATH after the toolchain's own folders.
const systemPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

// Info implements workers.Backend.
func (*Backend) Info() workers.Info {
	return workers.Info{
		Name: "sandbox", Machine: "local", Local: true,
		Caveat: "In the sandbox, libc and the system's tools and headers were the host's.",
	}
}

// Resolve implements workers.Backend. The host's system stands in for every image.
func (b *Backend) Resolve(_ context.Context, need workers.Need) (workers.Image, error) {
	need.Toolchain.Dirs = slices.Concat(b.extras, need.Toolchain.Dirs)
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

// Start implements workers.Backend.
func (b *Backend) Start(ctx context.Context, snapshot workers.Snapshot, limits workers.Limits) (*workers.Agent, error) {
	return b.launch(ctx, b.jail(snapshot, false), snapshot.Image.Toolchain, limits)
}

func (b *Backend) jail(s workers.Snapshot, building bool) wire.Jail {
	mounts := []wire.Mount{{From: s.Source.Deps, To: wire.DepsDir, Writable: building}}
	for _, dir := range s.Image.Toolchain.Dirs {
		mounts = append(mounts, wire.Mount{From: dir, To: dir})
	}
	jail := wire.Jail{Snapshot: filesOf(s.ID), Building: building, Mounts: mounts, Hidden: b.Hidden}
	if s.Base != "" {
		jail.Base = filesOf(s.Base)
	}
	return jail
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
