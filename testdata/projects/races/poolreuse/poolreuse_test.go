package poolreuse

import (
	"errors"
	"strings"
	"testing"
)

func TestRace(t *testing.T) {
	logger := New()
	var first, second strings.Builder
	done := make(chan error, 1)
	go func() { done <- logger.Log(&second, "beta") }()
	if err := errors.Join(logger.Log(&first, "alfa"), <-done); err != nil {
		t.Fatal(err)
	}
	if first.String() != "info: alfa" || second.String() != "info: beta" {
		t.Fatalf("logged %q and %q", first.String(), second.String())
	}
}
