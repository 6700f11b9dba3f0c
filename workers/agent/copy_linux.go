package agent

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// copyTree copies src to dst with its owners, modes and times, which os.CopyFS drops.
func copyTree(src, dst string) error {
	info, err := os.Lstat(src)
	if err != nil {
		return err
	}
	switch {
	case info.IsDir():
		err = copyDir(src, dst)
	case info.Mode().IsRegular():
		err = copyFile(src, dst)
	case info.Mode()&fs.ModeSymlink != 0:
		var target string
		if target, err = os.Readlink(src); err == nil {
			err = os.Symlink(target, dst)
		}
	default:
		return nil // a socket or pipe means nothing without its process
	}
	if err != nil {
		return err
	}
	return setAttributes(dst, info)
}

func copyDir(src, dst string) error {
	entries, err := names(src)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dst, 0o700); err != nil {
		return err
	}
	for _, name := range entries {
		if err := copyTree(filepath.Join(src, name), filepath.Join(dst, name)); err != nil {
			return err
		}
	}
	return nil
}

func copyFile(src, dst string) error {
	in, err := os.Open(src)
	if err != nil {
		return err
	}
	defer func() { _ = in.Close() }()
	out, err := os.OpenFile(dst, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}

func setAttributes(path string, info fs.FileInfo) error {
	owner := info.Sys().(*syscall.Stat_t)
	if err := os.Lchown(path, int(owner.Uid), int(owner.Gid)); err != nil || info.Mode()&fs.ModeSymlink != 0 {
		return err
	}
	return errors.Join(os.Chmod(path, info.Mode()), os.Chtimes(path, time.Time{}, info.ModTime()))
}

// empty removes everything in dir but the entries named in keep.
func empty(dir string, keep []string) error {
	entries, err := names(dir)
	for _, name := range entries {
		if !slices.Contains(keep, name) {
			err = errors.Join(err, RemoveAll(filepath.Join(dir, name)))
		}
	}
	return err
}
