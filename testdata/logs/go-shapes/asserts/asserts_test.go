package asserts

import (
	"fmt"
	"testing"
)

func TestTable(t *testing.T) {
	t.Log("setting up")
	t.Run("good", func(t *testing.T) {})
	t.Run("bad one", func(t *testing.T) {
		t.Run("deep", func(t *testing.T) {
			t.Errorf("differs:\n-a\n+b")
			t.Log("tearing down")
		})
	})
}

func TestParallel(t *testing.T) {
	for _, name := range []string{"a", "b"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			t.Fatal("lost " + name)
		})
	}
}

func TestHalfLine(t *testing.T) {
	t.Error("too late")
	fmt.Print("no newline")
}

func Example() {
	fmt.Println("one")
	// Output: two
}
