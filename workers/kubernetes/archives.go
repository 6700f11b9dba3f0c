package kubernetes

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"repro/workers"
	"repro/workers/agent"
)

// The folders within Options.Dir. What they hold came from pods, and is never unpacked here.
const (
	snapshotsDir = "snapshots"
	cachesDir    = "caches"
	fetchedDir   = "fetched"
)

// TidyArchives removes what has expired in dir, or everything.
func TidyArchives(dir string, everything bool) workers.Tidied {
	evict := func(kind string) int { return workers.EvictDirs(filepath.Join(dir, kind), everything, agent.TreeSize) }
	return workers.Tidied{Snapshots: evict(snapshotsDir), Caches: evict(cachesDir) + evict(fetchedDir)}
}

// archiveOf returns where a repository's compile cache or downloads for an image are kept, and marks them as used.
func (b *Backend) archiveOf(kind string, image workers.Image, source workers.Source) (string, error) {
	dir := filepath.Join(b.Dir, kind, fmt.Sprintf("%.8x", sha256.Sum256([]byte(source.Key+" "+image.ID))))
	return filepath.Join(dir, filesArchive), workers.Use(dir)
}

var errTooLarge = errors.New("it is too large to keep")

// save keeps a worker's folder as an archive of at most limit bytes, whole or not at all.
func (b *Backend) save(ctx context.Context, worker *workers.Agent, dir, archive string, limit int64) error {
	f, err := os.CreateTemp(b.Scratch, "archive")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(f.Name()) }()
	if err := errors.Join(worker.Get(ctx, dir, &capped{f, limit}), f.Close()); err != nil {
		return fmt.Errorf("copy %s from a pod: %w", dir, err)
	}
	return os.Rename(f.Name(), archive)
}

type capped struct {
	w    io.Writer
	room int64
}

func (c *capped) Write(p []byte) (int, error) {
	if c.room -= int64(len(p)); c.room < 0 {
		return 0, errTooLarge
	}
	return c.w.Write(p)
}

func send(ctx context.Context, worker *workers.Agent, archive io.Reader, dir string) error {
	if err := worker.Put(ctx, dir, archive); err != nil {
		return fmt.Errorf("copy %s to a pod: %w", dir, err)
	}
	return nil
}

func sendArchive(ctx context.Context, worker *workers.Agent, archive, dir string) error {
	f, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	return send(ctx, worker, f, dir)
}

// sendCache is sendArchive for one that may not exist yet, and then leaves an empty folder.
func sendCache(ctx context.Context, worker *workers.Agent, archive, dir string) error {
	if err := sendArchive(ctx, worker, archive, dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return send(ctx, worker, &bytes.Buffer{}, dir)
}

func sendFolder(ctx context.Context, worker *workers.Agent, from, dir string) error {
	r, w := io.Pipe()
	defer func() { _ = r.Close() }()
	go func() { _ = w.CloseWithError(agent.Pack(w, from)) }()
	return send(ctx, worker, r, dir)
}

// homeArchive holds each file at its place below the user's home, or else by its name alone.
func homeArchive(files []string) (*bytes.Buffer, error) {
	var buf bytes.Buffer
	w := tar.NewWriter(&buf)
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err == nil {
			err = w.WriteHeader(&tar.Header{Name: workers.BelowHome(file), Mode: 0o700, Size: int64(len(data))})
		}
		if err == nil {
			_, err = w.Write(data)
		}
		if err != nil {
			return nil, err
		}
	}
	return &buf, w.Close()
}
