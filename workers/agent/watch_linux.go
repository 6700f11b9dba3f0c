package agent

import (
	"bytes"
	"errors"
	"io/fs"
	"path/filepath"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A write through a memory map raises no event, but closing its file does.
const watchedEvents = unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVED_FROM | unix.IN_MOVED_TO |
	unix.IN_MODIFY | unix.IN_ATTRIB | unix.IN_CLOSE_WRITE

// changes maps each changed path to whether only the attributes of a folder changed.
type changes map[string]bool

func (c changes) add(path string, attributesOnly bool) {
	if was, seen := c[path]; !seen || was {
		c[path] = attributesOnly
	}
}

// hasHardLink reports whether a changed file has another name, whose folder hears nothing of the change.
func (c changes) hasHardLink() (found bool) {
	for top, attributesOnly := range c {
		_ = filepath.Walk(top, func(_ string, info fs.FileInfo, err error) error {
			found = found || err == nil && info.Mode().IsRegular() && info.Sys().(*syscall.Stat_t).Nlink > 1
			if found || attributesOnly {
				return fs.SkipAll
			}
			return nil
		})
	}
	return found
}

// A watcher learns from inotify which entries of its folders changed.
type watcher struct {
	fd   int
	dirs map[int32]string
	buf  []byte
}

func newWatcher() (*watcher, error) {
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		return nil, err
	}
	return &watcher{fd: fd, dirs: map[int32]string{}, buf: make([]byte, 64<<10)}, nil
}

func (w *watcher) close() { _ = unix.Close(w.fd) }

func (w *watcher) watch(dir string) error {
	id, err := unix.InotifyAddWatch(w.fd, dir, watchedEvents|unix.IN_ONLYDIR|unix.IN_DONT_FOLLOW)
	if err == nil {
		w.dirs[int32(id)] = dir
	}
	return err
}

// drain returns what changed since the last call, and whether that is all of it.
func (w *watcher) drain() (changed changes, complete bool) {
	changed, complete = changes{}, true
	for {
		n, err := unix.Read(w.fd, w.buf)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if n <= 0 {
			return changed, complete && errors.Is(err, unix.EAGAIN)
		}
		for rest := w.buf[:n]; len(rest) > 0; {
			e := (*unix.InotifyEvent)(unsafe.Pointer(&rest[0]))
			end := unix.SizeofInotifyEvent + int(e.Len)
			name := string(bytes.TrimRight(rest[unix.SizeofInotifyEvent:end], "\x00"))
			rest = rest[end:]
			switch dir, known := w.dirs[e.Wd]; {
			case e.Mask&unix.IN_Q_OVERFLOW != 0:
				complete = false
			case e.Mask&unix.IN_IGNORED != 0:
				delete(w.dirs, e.Wd)
			case known:
				changed.add(filepath.Join(dir, name), e.Mask == unix.IN_ATTRIB|unix.IN_ISDIR)
			}
		}
	}
}
