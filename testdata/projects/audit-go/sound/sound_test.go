package sound

import (
	"fmt"
	"os"
	"testing"
)

func TestPlain(t *testing.T) {
	fmt.Print("  half a line")
	if os.Getenv("BREAK") != "" {
		t.Fatal("told to break")
	}
}

func TestTable(t *testing.T) {
	for _, name := range []string{"a", "b"} {
		t.Run(name, func(t *testing.T) { t.Parallel() })
	}
}

func TestLater(t *testing.T) { t.Skip("not yet") }
