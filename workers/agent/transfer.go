package agent

import (
	"archive/tar"
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"time"

	"repro/workers/wire"
)

// chunk is the size of the frames that carry an archive.
const chunk = 256 << 10

type screenWriter struct{ conn *wire.Conn }

func (w screenWriter) Write(p []byte) (int, error) {
	return len(p), w.conn.Send(wire.Frame{Screen: &wire.Text{Data: p}})
}

// get sends a folder as a tar archive.
func (s *server) get(dir string) error {
	out := bufio.NewWriterSize(screenWriter{s.conn}, chunk)
	return errors.Join(Pack(out, dir), out.Flush())
}

// put unpacks the archive that follows. It reads all of that, whatever goes wrong, so that the stream stays in step.
func (s *server) put(dir string) error {
	defer debug.FreeOSMemory() // the agent shares the test's memory limit
	r, w := io.Pipe()
	done := make(chan error)
	go func() {
		err := unpack(r, dir)
		_ = r.Close()
		done <- err
	}()
	for text := (wire.Text{}); !text.EOF; {
		text = <-s.keys
		_, _ = w.Write(text.Data)
	}
	_ = w.Close()
	return <-done
}

// Pack writes the files, folders and links below dir as a tar archive, with their modes and times.
func Pack(w io.Writer, dir string) error {
	archive := tar.NewWriter(w)
	err := filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil || path == dir || info.Mode()&(fs.ModeType&^fs.ModeDir&^fs.ModeSymlink) != 0 {
			return err
		}
		link, _ := os.Readlink(path)
		header, err := tar.FileInfoHeader(info, link)
		if err != nil {
			return err
		}
		header.Name, header.Uname, header.Gname, header.Format = path[len(dir)+1:], "", "", tar.FormatPAX
		if err := archive.WriteHeader(header); err != nil || !info.Mode().IsRegular() {
			return err
		}
		f, err := os.Open(path)
		if err == nil {
			_, err = io.Copy(archive, f)
			err = errors.Join(err, f.Close())
		}
		return err
	})
	return errors.Join(err, archive.Close())
}

// makeRoom lets a new file take a name.
func makeRoom(root *os.Root, name string) error {
	return errors.Join(root.MkdirAll(filepath.Dir(name), 0o755), root.RemoveAll(name))
}

// unpack replaces what has the same name, and writes nothing outside dir.
func unpack(r io.Reader, dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	var folders []*tar.Header // a folder's own mode may forbid what goes into it
	finish := func(h *tar.Header) error {
		return errors.Join(root.Chmod(h.Name, h.FileInfo().Mode().Perm()), root.Chtimes(h.Name, time.Time{}, h.ModTime))
	}
	for archive := tar.NewReader(r); ; {
		h, err := archive.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		if h.Typeflag == tar.TypeDir {
			err, folders = errors.Join(root.MkdirAll(h.Name, 0o755), root.Chmod(h.Name, 0o755)), append(folders, h)
		} else if err = makeRoom(root, h.Name); err == nil && h.Typeflag == tar.TypeSymlink {
			err = root.Symlink(h.Linkname, h.Name)
		} else if err == nil {
			var f *os.File
			if f, err = root.Create(h.Name); err == nil {
				_, err = io.Copy(f, archive)
				err = errors.Join(err, f.Close(), finish(h))
			}
		}
		if err != nil {
			return err
		}
	}
	for _, folder := range slices.Backward(folders) {
		err = errors.Join(err, finish(folder))
	}
	return err
}
