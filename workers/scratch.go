package workers

import (
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// A Scratch is a folder that lasts as long as one command. It holds a lock, so
// a later command can tell that its owner was killed.
type Scratch struct {
	Dir  string
	lock *flock.Flock
}

// NewScratch makes a scratch folder in parent.
func NewScratch(parent string) (*Scratch, error) {
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(parent, "")
	if err != nil {
		return nil, err
	}
	s := scratchAt(dir)
	return s, s.lock.Lock()
}

func scratchAt(dir string) *Scratch {
	return &Scratch{Dir: dir, lock: flock.New(filepath.Join(dir, "lock"))}
}

// Remove deletes the folder.
func (s *Scratch) Remove() {
	_ = RemoveAll(s.Dir)
	_ = s.lock.Unlock()
}

// ReapScratch removes the scratch folders of dead commands, and counts them.
func ReapScratch(parent string) (reaped int) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		// A new folder's owner may be just about to take its lock.
		info, err := entry.Info()
		dir := filepath.Join(parent, entry.Name())
		if _, missing := os.Stat(filepath.Join(dir, "lock")); err != nil || missing != nil && time.Since(info.ModTime()) < time.Minute {
			continue
		}
		s := scratchAt(dir)
		if free, _ := s.lock.TryLock(); free {
			s.Remove()
			reaped++
		}
	}
	return reaped
}

// InUse reports whether, after ReapScratch, a running command still has a folder in parent.
func InUse(parent string) bool {
	locks, _ := fs.Glob(os.DirFS(parent), "*/lock")
	return len(locks) > 0
}
