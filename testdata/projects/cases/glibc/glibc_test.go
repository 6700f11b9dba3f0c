package glibc

import (
	"testing"
)

func TestVersion(t *testing.T) {
	if version() == "" {
		t.Fatal("no version")
	}
}
