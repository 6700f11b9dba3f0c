package state

import (
	"os"
	"testing"
)

var runs int

func TestOnlyOnce(t *testing.T) {
	if runs++; runs > 1 {
		t.Fatal("it ran before")
	}
}

var ready bool

func TestSetsUp(t *testing.T) { ready = true }

func TestDepends(t *testing.T) {
	if !ready {
		t.Fatal("nothing set it up")
	}
}

func TestLeavesALock(t *testing.T) {
	os.WriteFile("harmless.local", nil, 0o644)
	if _, err := os.OpenFile("lock.local", os.O_CREATE|os.O_EXCL, 0o644); err != nil {
		t.Fatal(err)
	}
}
