package agent

import (
	"errors"
	"fmt"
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

// furnish gives the slot what any machine has: its user, a HOME, temporary folders and localhost.
// An unprivileged agent must find them there.
func (s *slot) furnish() error {
	if unprivileged() {
		return nil
	}
	err := errors.Join(
		addLine("/etc/passwd", fmt.Sprintf("%s:x:%d:%[2]d:%[1]s:%[3]s:/bin/sh", wire.UserName, wire.UserID, wire.HomeDir)),
		addLine("/etc/group", fmt.Sprintf("%s:x:%d:", wire.UserName, wire.UserID)),
		// The workspace belongs to the test user, and git distrusts that when run as root.
		addLine("/etc/gitconfig", "[safe] directory = *"),
	)
	if !s.setup.HostNet {
		err = errors.Join(err, addLine("/etc/hosts", "127.0.0.1 localhost "+wire.Hostname+"\n::1 localhost ip6-localhost"))
	}
	for _, dir := range wire.ScratchDirs {
		mode := fs.ModeSticky | 0o777
		if dir == wire.HomeDir {
			mode = 0o755
		}
		err = errors.Join(err, os.MkdirAll(dir, 0o755), os.Chmod(dir, mode))
	}
	if s.switchesUser() {
		err = errors.Join(err, os.Chown(wire.HomeDir, wire.UserID, wire.UserID))
	}
	return err
}

func addLine(path, line string) error {
	text := readText(path)
	if strings.Contains(text, line) {
		return nil
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text+line+"\n"), 0o644))
}

// writeProtect stands in for a read-only mount.
func writeProtect(dir string) error {
	return filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil || info.Mode()&fs.ModeSymlink != 0 || info.Mode()&0o222 == 0 {
			return err
		}
		return os.Chmod(path, info.Mode()&^0o222)
	})
}

// seal turns a finished build into what slots start from.
func (s *slot) seal(seal wire.Seal) error {
	sweep()
	if err := trimCache(seal.CacheLimit); err != nil {
		return err
	}
	if !s.rootless && !unprivileged() {
		err := filepath.WalkDir(wire.SnapshotDir, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || path == wire.SnapshotDir {
				return err
			}
			return os.Lchown(path, wire.UserID, wire.UserID)
		})
		if err != nil {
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
	writable := imageDirs(func(info os.FileInfo) bool { return info.Mode()&0o002 != 0 })
	return errors.Join(
		os.WriteFile(writableList, []byte(strings.Join(writable, "\x00")), 0o644),
		copyTree(wire.SnapshotDir, wire.PristineDir),
	)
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
