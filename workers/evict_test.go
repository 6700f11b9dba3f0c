package workers

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

func TestEvict(t *testing.T) {
	ago := func(d time.Duration) time.Time { return time.Now().Add(-d) }
	kept := []Kept{
		{"over the cap", ago(48 * time.Hour), MaxKept / 2}, {"fits", ago(24 * time.Hour), MaxKept / 4},
		{"expired", ago(2 * KeptFor), 0}, {"new", ago(0), MaxKept / 2},
	}
	if got := Evict(kept, false); !slices.Equal(got, []string{"over the cap", "expired"}) {
		t.Errorf("evicted %q", got)
	}
	if got := Evict([]Kept{{"just built", ago(0), 2 * MaxKept}}, false); got != nil {
		t.Errorf("evicted %q", got)
	}
}

func TestOnlyDeadScratchIsReaped(t *testing.T) {
	parent := t.TempDir()
	dead, _ := NewScratch(parent)
	live, err := NewScratch(parent)
	if err != nil {
		t.Fatal(err)
	}
	_ = dead.lock.Unlock()
	if n := ReapScratch(parent); n != 1 || !InUse(parent) {
		t.Errorf("reaped %d", n)
	}
	if live.Remove(); InUse(parent) {
		t.Error("a removed folder is in use")
	}
}

func TestDueOnceInAWhile(t *testing.T) {
	mark := filepath.Join(t.TempDir(), "new", "mark")
	first, second := Due(mark), Due(mark)
	if err := os.Chtimes(mark, time.Time{}, time.Now().Add(-2*spared)); err != nil {
		t.Fatal(err)
	}
	if later := Due(mark); !first || second || !later {
		t.Errorf("due at first %v, at once %v, later %v", first, second, later)
	}
}
