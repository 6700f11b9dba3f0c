package workers

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// spared is the age below which nothing is evicted for its size.
const spared = time.Hour

// Kept is something that a backend keeps between commands.
type Kept struct {
	ID   string
	Used time.Time
	Size int64
}

// Evict picks what to remove: everything, or else what has expired and the
// oldest of what exceeds MaxKept. It spares what a running command may have just built.
func Evict(kept []Kept, everything bool) (ids []string) {
	slices.SortFunc(kept, func(a, b Kept) int { return b.Used.Compare(a.Used) })
	var total int64
	for _, k := range kept {
		total += k.Size
		if age := time.Since(k.Used); everything || age > KeptFor || total > MaxKept && age > spared {
			ids = append(ids, k.ID)
		}
	}
	return ids
}

// EvictDirs applies Evict to the folders in parent, by their times, and counts
// those it removed. Without size, only age matters.
func EvictDirs(parent string, everything bool, size func(dir string) int64) (removed int) {
	entries, _ := os.ReadDir(parent)
	var kept []Kept
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			k := Kept{ID: filepath.Join(parent, entry.Name()), Used: info.ModTime()}
			if size != nil {
				k.Size = size(k.ID)
			}
			kept = append(kept, k)
		}
	}
	for _, dir := range Evict(kept, everything) {
		// Renamed first, so that an interrupted removal leaves nothing that looks whole.
		gone := strings.TrimSuffix(dir, ".gone") + ".gone"
		if gone != dir && os.Rename(dir, gone) != nil {
			continue
		}
		if RemoveAll(gone) == nil {
			removed++
		}
	}
	return removed
}

// Use makes a folder if need be, and marks it as used now for EvictDirs.
func Use(dir string) error {
	return errors.Join(os.MkdirAll(dir, 0o755), os.Chtimes(dir, time.Time{}, time.Now()))
}

// Due reports whether it is time to look for what to evict again. It keeps the last such time as that of a folder.
func Due(mark string) bool {
	if info, err := os.Stat(mark); err == nil && time.Since(info.ModTime()).Abs() < spared {
		return false
	}
	_ = Use(mark)
	return true
}
