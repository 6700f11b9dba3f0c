package subtests

import (
	"testing"
)

func TestTable(t *testing.T) {
	for _, name := range []string{"open", "closed", "a (b) c", "x/y"} {
		t.Run(name, func(t *testing.T) { t.Parallel() })
	}
	t.Run("skipped", func(t *testing.T) { t.Skip() })
}

func TestOneFails(t *testing.T) {
	t.Run("good", func(t *testing.T) {})
	t.Run("bad", func(t *testing.T) {
		t.Log("before")
		t.Error("got 1, want 2")
		t.Log("after")
	})
}
