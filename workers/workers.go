// Package workers is the contract for places where attempts run.
//
// A Backend turns a need into an Image, builds once in it to get a Snapshot,
// and starts any number of slots from that. Each step hands back an Agent, so
// everything that happens inside a worker is written once, above the backends.
package workers

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"time"

	"repro/workers/wire"
)

// A Backend provides workers.
type Backend interface {
	Info() Info
	// Resolve finds, pulls or completes the image that meets a need.
	Resolve(ctx context.Context, need Need) (Image, error)
	// Find returns the snapshot that an earlier Build kept under key.
	Find(ctx context.Context, key string, source Source) (Snapshot, bool)
	// Build puts the source into a fresh worker, calls build, and keeps what it leaves.
	Build(ctx context.Context, image Image, source Source, build BuildFunc) (Snapshot, error)
	// Start opens a slot. The caller must close it.
	Start(ctx context.Context, snapshot Snapshot, limits Limits) (*Agent, error)
}

// A Downloader is a backend that can fetch dependencies within an image.
type Downloader interface {
	// Download starts a throwaway worker with a network and source.Layout().
	// Only what it writes to Layout.Deps is kept. The caller must close it.
	Download(ctx context.Context, image Image, source Source) (*Agent, error)
}

// A Rebuilder is a backend that can build on top of a snapshot, at a cost that grows only with what changes.
type Rebuilder interface {
	// Rebuild is Build in a worker that has a snapshot which Build made, in place of the source.
	// That worker must be set up with wire.Setup.Rebuild.
	Rebuild(ctx context.Context, image Image, base Snapshot, build BuildFunc) (Snapshot, error)
}

// Info describes a backend.
type Info struct {
	Name    string
	Machine string // where its workers run
	// Machines is the most that its workers can spread over, if that is more than one. Each Agent then names its own.
	Machines int
	// OwnNetwork is set if its workers always have a network, which repro cannot take away.
	OwnNetwork bool
	// Images is set if it runs images, and so can vary the C library.
	Images bool
	// Local is set if its workers run on this machine. Only they are lent the user's files and variables.
	Local bool
	// Caveat tells a reader of the report what this backend does not vary.
	Caveat string
}

// A Need says what a project must be built in.
type Need struct {
	Image      string      // named by the user; used as it is
	Dockerfile *Dockerfile // likewise, but built first
	// Defaults are the official images to use otherwise: the first that is
	// present, or else the first. repro adds what a hosted runner would have.
	Defaults []string
	// Present refuses an image that would have to be pulled.
	Present bool
	// Toolchain is what stands in for an image where there are none.
	Toolchain Toolchain
}

// A Dockerfile is an image to build from the clean checkout.
type Dockerfile struct {
	Path, Context string // relative to the repository
	Source        Source
}

// A Toolchain is a build tool as the host has it installed.
type Toolchain struct {
	Version string
	Dirs    []string // folders that it needs
	Bin     []string // folders to put first on PATH
}

// An Image is a place to build in.
type Image struct {
	Name      string // as shown to the user
	ID        string // changes whenever its contents may have
	Toolchain Toolchain
	// Lacks lists what a default image should have and could not be given.
	Lacks []string
}

// CompilerName is the entry of Image.Lacks without which native code cannot be judged.
const CompilerName = "a C compiler"

// A Source is what goes into a build.
type Source struct {
	Name   string                 // the repository's folder name, which the workspace keeps
	Key    string                 // identifies the repository across commands
	Digest string                 // identifies the files
	Write  func(dir string) error // writes the clean checkout into a new folder
	Deps   string                 // the host folder of fetched dependencies
	// HostNet lets the build reach the host's network.
	HostNet bool
}

// Stage fills a new host folder with what becomes a worker's wire.SnapshotDir.
func (s Source) Stage(dir string) error {
	for _, sub := range []string{"", "src", "out"} {
		// Tests may run as another user, whatever this one's umask.
		if err := errors.Join(os.MkdirAll(filepath.Join(dir, sub), 0o755), os.Chmod(filepath.Join(dir, sub), 0o755)); err != nil {
			return err
		}
	}
	return s.Write(filepath.Join(dir, "src", s.Name))
}

// A Layout says where a build finds things in its worker. Deps and Cache are
// empty on the host, where the tool uses the user's own.
type Layout struct{ Root, Out, Deps, Cache string }

// Layout returns the layout of every isolated worker.
func (s Source) Layout() Layout {
	return Layout{
		Root: path.Join(wire.SnapshotDir, "src", s.Name), Out: path.Join(wire.SnapshotDir, "out"),
		Deps: wire.DepsDir, Cache: wire.CacheDir,
	}
}

// A BuildFunc builds in a worker. It returns the key to keep the snapshot
// under, and whatever the caller needs in order to use it again.
type BuildFunc func(ctx context.Context, agent *Agent, layout Layout) (key string, meta []byte, err error)

// A Snapshot is a finished build. It never changes.
type Snapshot struct {
	ID     string
	Base   string // the ID of the one that it was rebuilt from, if its backend needs that
	Image  Image
	Source Source
	Layout Layout
	Meta   []byte
}

// Limits are the factors that only a backend can apply. Zero means none.
type Limits struct {
	CPUs    float64
	Memory  int64
	HostNet bool
}

// Bounds on what workers may use and keep.
const (
	MaxProcesses = 4096
	// MaxKept caps one backend's snapshots, and separately each compile cache.
	MaxKept = 10 << 30
	// KeptFor is how long a snapshot outlives its last build or use.
	KeptFor = 14 * 24 * time.Hour
)

// Tidied counts what a clean-up removed.
type Tidied struct{ Slots, Snapshots, Caches int }

// A Reporter hears of slow work while it goes on.
type Reporter interface {
	// Status says what is being waited for.
	Status(text string)
	// Transfer reports a download in bytes. It is over when done equals total.
	Transfer(name string, done, total int64)
}
