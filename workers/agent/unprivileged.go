package agent

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// unprivileged reports whether the agent is not root. In a worker it then is the
// test's user, as in a pod: it can change nothing of the image, and modes bind it too.
func unprivileged() bool { return os.Geteuid() != 0 }

// RemoveAll is os.RemoveAll for trees with folders that their owner may not enter or write to.
func RemoveAll(dir string) error {
	if err := os.RemoveAll(dir); !errors.Is(err, fs.ErrPermission) {
		return err
	}
	_ = filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}
