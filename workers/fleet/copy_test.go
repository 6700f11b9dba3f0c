package fleet

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"repro/workers"
	"repro/workers/agent"
)

func TestMain(m *testing.M) {
	agent.Main()
	os.Exit(m.Run())
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// worker starts a real agent, whose relative path "deps" is the folder that is returned.
func worker(t *testing.T) (*workers.Agent, string) {
	self, err := os.Executable()
	cmd := workers.Local(self)
	cmd.Dir = t.TempDir()
	dir := filepath.Join(cmd.Dir, "deps")
	must(t, errors.Join(err, os.MkdirAll(dir+"/sub", 0o755)))
	a, err := workers.Spawn(cmd, nil)
	must(t, err)
	t.Cleanup(a.Close)
	return a, dir
}

func TestOnlyNewDependenciesAreSent(t *testing.T) {
	from, here := worker(t)
	to, there := worker(t)
	must(t, errors.Join(os.WriteFile(here+"/sub/old", []byte(strings.Repeat("x", 1<<20)), 0o644), os.WriteFile(here+"/index", []byte("1"), 0o644)))
	must(t, copyDeps(t.Context(), from, to, "deps"))
	old, err := os.Open(there + "/sub/old") // held, so that its inode cannot be used again
	must(t, err)
	defer func() { _ = old.Close() }()

	must(t, errors.Join(os.WriteFile(here+"/index", []byte("1,2"), 0o644), os.WriteFile(here+"/sub/new", nil, 0o755), os.Symlink("sub/new", here+"/link")))
	must(t, copyDeps(t.Context(), from, to, "deps"))
	want, err1 := agent.FileStamps(here)
	got, err2 := agent.FileStamps(there)
	before, err3 := old.Stat()
	after, err4 := os.Stat(there + "/sub/old")
	linked, err5 := os.Stat(there + "/link")
	must(t, errors.Join(err1, err2, err3, err4, err5))
	if !maps.Equal(got, want) || !os.SameFile(before, after) || linked.Mode()&0o100 == 0 {
		t.Errorf("got %v, want %v, with sub/old untouched and a link to a program", got, want)
	}
}

func TestCopyFailsWithItsSource(t *testing.T) {
	from, here := worker(t)
	to, _ := worker(t)
	must(t, os.RemoveAll(here))
	if err := copyDir(t.Context(), from, to, "deps", func(string) bool { return true }); err == nil || !strings.Contains(err.Error(), "deps") {
		t.Errorf("got %v", err)
	}
}
