// Package habits does what sound tests do, and what a harness can get in the way of.
package habits

import (
	"os"
	"os/exec"
	"testing"
)

func TestOpensStderr(t *testing.T) {
	if err := os.WriteFile("/dev/stderr", []byte("hello\n"), 0); err != nil {
		t.Fatal(err)
	}
}

func TestRenamesAFolder(t *testing.T) {
	if err := os.Rename("data", "moved"); err != nil {
		t.Fatal(err)
	}
	os.Rename("moved", "data")
}

func TestRunsItself(t *testing.T) {
	if os.Getenv("CHILD") != "" {
		t.Fatal("the child fails")
	}
	cmd := exec.Command(os.Args[0], os.Args[1:]...)
	cmd.Env = append(os.Environ(), "CHILD=1")
	out, err := cmd.CombinedOutput()
	if t.Logf("%s", out); err == nil {
		t.Fatal("the child passed")
	}
}

func TestRunsAnotherTest(t *testing.T) {
	inner := testing.InternalTest{Name: "Inner", F: func(t *testing.T) { t.Error("as it should") }}
	if testing.RunTests(func(_, _ string) (bool, error) { return true, nil }, []testing.InternalTest{inner}) {
		t.Fatal("the inner test passed")
	}
}
