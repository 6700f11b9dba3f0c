package agent

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// FileSizes returns the size of each regular file below dir, by relative path.
func FileSizes(dir string) (map[string]int64, error) {
	sizes := map[string]int64{}
	err := filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.Type().IsRegular() {
			var info fs.FileInfo
			if info, err = d.Info(); err == nil {
				sizes[path[len(dir)+1:]] = info.Size()
			}
		}
		if errors.Is(err, fs.ErrNotExist) { // another build may be tidying a shared cache
			return nil
		}
		return err
	})
	return sizes, err
}

// TreeSize returns the bytes in the regular files below dir that can be read.
func TreeSize(dir string) (total int64) {
	sizes, _ := FileSizes(dir)
	for _, size := range sizes {
		total += size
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
