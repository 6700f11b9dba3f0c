package fleet

import (
	"archive/tar"
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"os"

	"repro/workers"
	"repro/workers/wire"
)

// An original is a snapshot on the engine that built it.
type original struct {
	workers.Snapshot
	engine Engine
	key    string
	repeat workers.BuildFunc // if set, it runs before a copy is put over what it made
}

// copyTo streams the snapshot from a slot into a build on another engine. Nothing is unpacked on the host.
func (o original) copyTo(ctx context.Context, engine Engine, image workers.Image) (workers.Snapshot, error) {
	source := o.Source
	if o.repeat == nil { // the snapshot holds the checkout, less what the build removed
		source.Write = func(dir string) error { return os.Mkdir(dir, 0o755) }
	}
	return engine.Build(ctx, image, source, func(ctx context.Context, to *workers.Agent, layout workers.Layout) (string, []byte, error) {
		from, err := o.engine.Start(ctx, o.Snapshot, workers.Limits{})
		if err != nil {
			return "", nil, err
		}
		defer from.Close()
		if err := copyDeps(ctx, from, to, layout.Deps); err != nil {
			return "", nil, err
		}
		if o.repeat != nil {
			_, _, err = o.repeat(ctx, to, layout)
		} else {
			_, err = to.Setup(ctx, wire.Setup{Isolated: true, Root: true, HostNet: source.HostNet})
		}
		if err != nil {
			return "", nil, err
		}
		return o.key, o.Meta, copyDir(ctx, from, to, wire.SnapshotDir, func(string) bool { return true })
	})
}

// copyDeps sends only the files that are new or changed, since running slots may be reading the others.
func copyDeps(ctx context.Context, from, to *workers.Agent, dir string) error {
	missing, err1 := from.List(ctx, dir)
	there, err2 := to.List(ctx, dir)
	maps.DeleteFunc(missing, func(name string, stamp wire.Stamp) bool { have, ok := there[name]; return ok && have == stamp })
	if err := cmp.Or(err1, err2); err != nil || len(missing) == 0 {
		return err
	}
	return copyDir(ctx, from, to, dir, func(name string) bool { _, ok := missing[name]; return ok })
}

// copyDir copies a folder's links and folders, and its wanted files.
func copyDir(ctx context.Context, from, to *workers.Agent, dir string, wanted func(name string) bool) error {
	whole := produce(func(w io.Writer) error { return from.Get(ctx, dir, w) })
	part := produce(func(w io.Writer) error { return filter(w, whole, wanted) })
	return cmp.Or(to.Put(ctx, dir, part), part.Close(), whole.Close())
}

// produce returns what write writes, and then its error.
func produce(write func(io.Writer) error) io.ReadCloser {
	r, w := io.Pipe()
	go func() {
		out := bufio.NewWriterSize(w, 256<<10) // each read becomes a frame
		_ = w.CloseWithError(cmp.Or(write(out), out.Flush()))
	}()
	return r
}

func filter(w io.Writer, r io.Reader, wanted func(name string) bool) error {
	in, out := tar.NewReader(r), tar.NewWriter(w)
	for {
		header, err := in.Next()
		if errors.Is(err, io.EOF) {
			// An archive is closed even if its writer failed, and the error comes after it.
			_, err = io.Copy(io.Discard, r)
			return cmp.Or(err, out.Close())
		}
		if err == nil && (header.Typeflag != tar.TypeReg || wanted(header.Name)) {
			if err = out.WriteHeader(header); err == nil {
				_, err = io.Copy(out, in)
			}
		}
		if err != nil {
			return err
		}
	}
}
