package flag

import (
	"os/exec"
	"testing"
)

// The go command does not know what a child process reads, so it keeps a pass that is no longer true.
func TestFlag(t *testing.T) {
	if out, _ := exec.Command("cat", "state").Output(); string(out) != "good\n" {
		t.Fatalf("the state is %q", out)
	}
}
