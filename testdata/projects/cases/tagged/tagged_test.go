//go:build slow

package tagged

import (
	"testing"
)

func TestTagged(t *testing.T) {
	if !testing.Short() {
		t.Fatal("it needs -short")
	}
}
