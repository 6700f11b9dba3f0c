package workers

import (
	"io/fs"
	"os"
	"path/filepath"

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
	door := doorOf(parent)
	if err := door.Lock(); err != nil {
		return nil, err
	}
	defer func() { _ = door.Unlock() }()
	dir, err := os.MkdirTemp(parent, "")
	if err != nil {
		return nil, err
	}
	s := scratchAt(dir)
	return s, s.lock.Lock()
}

// doorOf returns the lock that keeps a reaper from finding a folder between its making and its own lock.
func doorOf(parent string) *flock.Flock { return flock.New(parent + ".lock") }

func scratchAt(dir string) *Scratch {
	return &Scratch{Dir: dir, lock: flock.New(filepath.Join(dir, "lock"))}
}

// Remove deletes the folder.
func (s *Scratch) Remove() {
	_ = RemoveAll(s.Dir)
	_ = s.lock.Unlock()
}

// ReapScratch removes the scratch folders of dead commands, and counts them.
func ReapScratch(parent string) int {
	door := doorOf(parent)
	if door.Lock() != nil {
		return 0
	}
	var dead []*Scratch
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		s := scratchAt(filepath.Join(parent, entry.Name()))
		if free, _ := s.lock.TryLock(); free {
			dead = append(dead, s)
		}
	}
	_ = door.Unlock()
	for _, s := range dead {
		s.Remove()
	}
	return len(dead)
}

// InUse reports whether, after ReapScratch, a running command still has a folder in parent.
func InUse(parent string) bool {
	locks, _ := fs.Glob(os.DirFS(parent), "*/lock")
	return len(locks) > 0
}
