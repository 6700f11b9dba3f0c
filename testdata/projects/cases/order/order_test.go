package order

import (
	"testing"
)

var polluted bool

func TestVictim(t *testing.T) {
	if polluted {
		t.Fatal("the state is polluted")
	}
}

func TestPolluter(t *testing.T) { polluted = true }

var runs int

func TestOnlyOnce(t *testing.T) {
	if runs++; runs > 1 {
		t.Fatal("it ran before")
	}
}
