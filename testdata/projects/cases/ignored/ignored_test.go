package ignored

import (
	"os"
	"testing"
)

func TestFixture(t *testing.T) {
	if _, err := os.ReadFile("fixture.local"); err != nil {
		t.Fatal(err)
	}
}

func TestSound(t *testing.T) {}
