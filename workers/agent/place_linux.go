package agent

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"repro/workers/wire"
)

// maxLeft bounds the files that are sent back from one attempt.
const maxLeft = 20_000

// place puts files into the slot until the attempt's end, as the test's own.
func (s *slot) place(files []wire.File) (err error) {
	if len(files) == 0 {
		return nil
	}
	if !s.setup.Isolated {
		return errors.New("files are put only into a worker")
	}
	defer s.unlock()()
	for _, f := range files {
		err = errors.Join(err, s.placeOne(f))
	}
	return err
}

func (s *slot) placeOne(f wire.File) error {
	info, err := os.Lstat(f.Path)
	switch {
	case f.Removed:
		return RemoveAll(f.Path)
	case err == nil && info.IsDir():
		return nil
	case err != nil:
		if err := s.placeOne(wire.File{Path: filepath.Dir(f.Path), Mode: fs.ModeDir | 0o755}); err != nil {
			return err
		}
		s.placed = append(s.placed, f.Path)
	}
	if f.Link != "" {
		return os.Symlink(f.Link, f.Path)
	}
	if f.Mode.IsDir() {
		err = os.Mkdir(f.Path, 0o755)
	} else {
		err = os.WriteFile(f.Path, f.Data, 0o644)
	}
	if err == nil && s.switchesUser() {
		err = os.Lchown(f.Path, wire.UserID, wire.UserID)
	}
	return errors.Join(err, os.Chmod(f.Path, f.Mode.Perm()), os.Chtimes(f.Path, time.Time{}, f.Modified))
}

// unlock makes a jail's root writable, until the function that it returns is called.
func (s *slot) unlock() (lock func()) {
	if !s.jailed {
		return func() {}
	}
	_ = unix.MountSetattr(unix.AT_FDCWD, "/", 0, &unix.MountAttr{Attr_clr: unix.MOUNT_ATTR_RDONLY})
	return func() { _ = setReadOnly("/", 0) }
}

// takeBack removes what place added.
func (s *slot) takeBack() (err error) {
	if len(s.placed) == 0 {
		return nil
	}
	defer s.unlock()()
	for _, path := range s.placed {
		if _, gone := os.Lstat(path); gone == nil {
			err = errors.Join(err, RemoveAll(path))
		}
	}
	s.placed = nil
	return err
}

// left returns the files that an attempt made, changed or removed, as far as they can be carried.
func (r *restorer) left(changed changes) (files []wire.File) {
	room := int64(maxKept)
	add := func(root string) {
		_ = filepath.WalkDir(root, func(path string, _ fs.DirEntry, _ error) error {
			info, gone := os.Lstat(path)
			if gone != nil || len(files) >= maxLeft || !info.IsDir() && (!info.Mode().IsRegular() || info.Size() > room) {
				return nil //nolint:nilerr // it is left out
			}
			f := wire.File{Path: path, Mode: info.Mode(), Modified: info.ModTime()}
			if !info.IsDir() {
				f.Data, _ = os.ReadFile(path)
				room -= info.Size()
			}
			files = append(files, f)
			return nil
		})
	}
	seen := map[string]bool{}
	for _, path := range slices.Sorted(maps.Keys(changed)) {
		if changed[path] || !strings.HasPrefix(path, r.live+"/") || r.below(path, seen) {
			continue
		}
		seen[path] = true
		if _, err := os.Lstat(path); err == nil {
			add(path)
		} else if _, err := os.Lstat(r.original(path)); err == nil {
			files = append(files, wire.File{Path: path, Removed: true})
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(r.scratch)) {
		entries, _ := names(dir)
		for _, name := range entries {
			if !slices.Contains(r.scratch[dir].keep, name) {
				add(filepath.Join(dir, name))
			}
		}
	}
	return files
}
