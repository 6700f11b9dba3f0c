package leftover

import (
	"os"
	"path/filepath"
	"testing"
)

// TestLitter checks for a fresh tree, and then spoils it in every way that it checks.
func TestLitter(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range []string{"data/edited", "data/removed", "data/deep/file"} {
		if data, err := os.ReadFile(name); string(data) != "kept\n" {
			t.Fatalf("%s holds %q: %v", name, data, err)
		}
	}
	for _, dir := range []string{".", "data", os.Getenv("HOME"), "/tmp", "/var/tmp", "/dev/shm"} {
		must(os.Mkdir(filepath.Join(dir, "litter"), 0o755))
		must(os.WriteFile(filepath.Join(dir, "litter", "file"), nil, 0o644))
		must(os.Chmod(filepath.Join(dir, "litter"), 0))
	}
	must(os.WriteFile("data/edited", []byte("lost\n"), 0o644))
	must(os.Remove("data/removed"))
	must(os.RemoveAll("data/deep"))
	must(os.Symlink("/tmp", "data/deep"))
	must(os.Chmod("data", 0o500))
}

// TestLitterElsewhere writes where no copy is kept, if it may.
func TestLitterElsewhere(t *testing.T) {
	for _, name := range []string{"/etc/litter", "/run/lock/litter", "/usr/litter"} {
		if _, err := os.Stat(name); err == nil {
			t.Fatalf("%s was left by an earlier attempt", name)
		}
		_ = os.WriteFile(name, nil, 0o644)
	}
}

func TestLeavesAFolder(t *testing.T) {
	if err := os.Mkdir("out", 0o755); err != nil {
		t.Fatal(err)
	}
}
