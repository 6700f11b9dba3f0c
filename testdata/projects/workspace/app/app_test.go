package app

import (
	"testing"

	"example.com/dep"
	"example.com/lib"
)

func TestApp(t *testing.T) {
	if got := lib.Double(dep.Answer); got != 84 {
		t.Fatal(got)
	}
}
