package trivial

import (
	"testing"
)

func TestTrivial(t *testing.T) {
	if len(t.Name()) == 0 {
		t.Fatal("no name")
	}
}
