package workers

import (
	"os"
	"path/filepath"
	"sync"
	"testing"
)

func TestOnlyADeadCommandsScratchIsReaped(t *testing.T) {
	parent := filepath.Join(t.TempDir(), "scratch")
	var commands sync.WaitGroup
	for range 8 {
		commands.Go(func() {
			for range 200 {
				ReapScratch(parent)
				s, err := NewScratch(parent)
				if err == nil {
					_, err = os.Stat(filepath.Join(s.Dir, "lock"))
					s.Remove()
				}
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	commands.Wait()
	ReapScratch(parent)
	killed, err := NewScratch(parent)
	if err != nil || killed.lock.Unlock() != nil || ReapScratch(parent) != 1 || InUse(parent) {
		t.Errorf("a folder with no owner should go: %v", err)
	}
}
