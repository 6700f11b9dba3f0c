package agent

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"repro/workers/wire"
)

// FileStamps returns the stamp of each regular file below dir, by relative path.
func FileStamps(dir string) (map[string]wire.Stamp, error) {
	stamps := map[string]wire.Stamp{}
	err := filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.Type().IsRegular() {
			var info fs.FileInfo
			if info, err = d.Info(); err == nil {
				stamps[path[len(dir)+1:]] = wire.Stamp{Size: info.Size(), Seconds: info.ModTime().Unix()}
			}
		}
		if errors.Is(err, fs.ErrNotExist) { // another build may be tidying a shared cache
			return nil
		}
		return err
	})
	return stamps, err
}

// TreeSize returns the bytes in the regular files below dir that can be read.
func TreeSize(dir string) (total int64) {
	stamps, _ := FileStamps(dir)
	for _, stamp := range stamps {
		total += stamp.Size
	}
	return total
}

func names(dir string) ([]string, error) {
	f, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	return f.Readdirnames(-1)
}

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
