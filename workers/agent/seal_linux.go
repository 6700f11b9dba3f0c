package agent

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"repro/workers/wire"
)

// writableList holds the image's world-writable folders, found once at the end of the build.
const writableList = "/repro/writable"

// seal turns a finished build into what slots start from.
func (s *slot) seal(seal wire.Seal) error {
	sweep()
	if err := trimCache(seal.CacheLimit); err != nil {
		return err
	}
	written := changes{wire.SnapshotDir: false}
	if s.rebuilt != nil {
		written = s.rebuilt.changes()
	}
	if !s.rootless && !unprivileged() {
		if err := handOver(written); err != nil {
			return err
		}
	}
	if !seal.Image {
		return nil
	}
	for _, dir := range wire.ScratchDirs {
		if err := empty(dir, nil); err != nil {
			return err
		}
	}
	if s.rebuilt != nil {
		return s.rebuilt.keep(written)
	}
	writable := imageDirs(func(info os.FileInfo) bool { return info.Mode()&0o002 != 0 })
	return errors.Join(
		os.WriteFile(writableList, []byte(strings.Join(writable, "\x00")), 0o644),
		copyTree(wire.SnapshotDir, wire.PristineDir),
	)
}

// handOver gives what a build wrote to the tests' user.
func handOver(written changes) (err error) {
	for top, attributesOnly := range written {
		if _, gone := os.Lstat(top); gone != nil {
			continue
		}
		err = errors.Join(err, filepath.WalkDir(top, func(path string, _ fs.DirEntry, err error) error {
			if err == nil && path != wire.SnapshotDir {
				err = os.Lchown(path, wire.UserID, wire.UserID)
			}
			if err == nil && attributesOnly {
				return fs.SkipAll
			}
			return err
		}))
	}
	return err
}

// trimCache empties a compile cache that has outgrown its limit. Measuring one can take longer than a build, so that is done hourly.
func trimCache(limit int64) error {
	const stamp = wire.CacheDir + "/.measured"
	if info, err := os.Stat(stamp); err == nil && time.Since(info.ModTime()).Abs() < time.Hour {
		return nil
	}
	if TreeSize(wire.CacheDir) > limit {
		return empty(wire.CacheDir, nil)
	}
	_ = os.WriteFile(stamp, []byte("\n"), 0o644) // without it, the next build measures again
	return nil
}

// imageDirs lists the wanted folders of the image itself: none of the kernel's,
// and none that are put back anyway.
func imageDirs(want func(os.FileInfo) bool) (dirs []string) {
	skip := append([]string{"/proc", "/sys", "/dev", wire.SnapshotDir, wire.DepsDir, wire.CacheDir}, wire.ScratchDirs...)
	_ = filepath.WalkDir("/", func(path string, d fs.DirEntry, err error) error {
		if err != nil || !d.IsDir() {
			return nil //nolint:nilerr // a test cannot write where the agent cannot read
		}
		if slices.Contains(skip, path) {
			return fs.SkipDir
		}
		if info, err := d.Info(); err == nil && want(info) {
			dirs = append(dirs, path)
		}
		return nil
	})
	return dirs
}
