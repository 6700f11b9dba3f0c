package panics

import "testing"

func store(m map[int]int) { m[1] = 1 }

func TestStore(t *testing.T) {
	t.Run("first", func(t *testing.T) { t.Error("only wrong") })
	t.Run("nil", func(t *testing.T) { store(nil) })
}
