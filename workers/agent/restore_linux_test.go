package agent

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
	"pgregory.net/rapid"

	_ "repro/testdata/seeded"
	"repro/workers/wire"
)

func describe(root string) string {
	var out strings.Builder
	_ = filepath.WalkDir(root, func(path string, d fs.DirEntry, _ error) error {
		info, _ := d.Info()
		data, _ := os.ReadFile(path)
		fmt.Fprintln(&out, path[len(root):], info.Mode(), string(data), info.ModTime().UnixNano())
		return nil
	})
	return out.String()
}

func TestRestoreUndoesAnyWrites(t *testing.T) {
	checkRestore(t, func(_, live, pristine string) (string, error) { return "", copyTree(pristine, live) })
}

func TestRestoreUndoesAnyWritesToAnOverlay(t *testing.T) {
	if !isInit() { // it runs again in namespaces of its own, where any user may mount
		again := exec.CommandContext(t.Context(), os.Args[0], append(os.Args[1:], "-test.run="+t.Name(), "-test.testlogfile=")...)
		again.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS | syscall.CLONE_NEWPID,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}, GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
		}
		out, err := again.CombinedOutput()
		if errors.Is(err, fs.ErrPermission) && os.Getenv("CI") == "" {
			t.Skip("it needs user namespaces: ", err)
		} else if err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return
	}
	checkRestore(t, func(dir, live, pristine string) (string, error) {
		m := &mounter{root: dir}
		upper := m.folder(dir, "upper")
		m.overlay(wire.Jail{Dir: dir, Rootless: true}, filepath.Base(live), upper, pristine)
		t.Cleanup(func() { _, _ = unix.Unmount(live, unix.MNT_DETACH), unix.Unmount(dir+wire.WritesDir, unix.MNT_DETACH) })
		info, err := os.Stat(pristine)
		return dir + wire.WritesDir, errors.Join(m.err, err, setAttributes(live, info))
	})
}

// checkRestore is given a way to make live from pristine, which returns any upper layer.
func checkRestore(t *testing.T, derive func(dir, live, pristine string) (upper string, err error)) {
	paths := rapid.SampledFrom([]string{"a", "a/f", "a/b", "a/b/g", "a/b/c", "a/b/c/g", "a-z", "new", "a/new", "new/deep", "new/g"})
	parent := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		dir, _ := os.MkdirTemp(parent, "")
		live, pristine, scratch, outside := dir+"/live", dir+"/pristine", dir+"/tmp", dir+"/outside"
		for _, name := range []string{"pristine/a/f", "pristine/a/b/g", "pristine/a/b/c/g", "pristine/a-z", "tmp/kept", "outside/f"} {
			_ = os.MkdirAll(filepath.Dir(dir+"/"+name), 0o755)
			_ = os.WriteFile(dir+"/"+name, []byte("old"), 0o644)
		}
		upper, err := derive(dir, live, pristine)
		if err != nil {
			t.Fatal(err)
		}
		r, err := newRestorer(live, pristine, upper, []string{scratch}, nil)
		if err != nil {
			t.Fatal(err)
		}
		if r.watcher != nil {
			defer r.watcher.close()
			if rapid.Bool().Draw(t, "scan") {
				r.watcher = nil
			}
		}
		for range 3 {
			for range rapid.IntRange(0, 5).Draw(t, "writes") {
				path, other := live+"/"+paths.Draw(t, "path"), live+"/"+paths.Draw(t, "other")
				_ = rapid.SampledFrom([]func() error{
					func() error { return os.WriteFile(path, []byte("new"), 0o644) },
					func() error { return os.RemoveAll(path) },
					func() error { return os.Rename(path, other) },
					func() error { return os.MkdirAll(path, 0o755) },
					func() error { return os.Chmod(path, 0o700) },
					func() error { return os.Chtimes(path, time.Time{}, time.Unix(1, 0)) },
					func() error { return os.WriteFile(scratch+"/litter", nil, 0o644) },
				}).Draw(t, "write")()
			}
			linked := live + rapid.SampledFrom([]string{"/linked", "/copy/linked"}).Draw(t, "second name")
			if rapid.Bool().Draw(t, "hard link") && os.MkdirAll(filepath.Dir(linked), 0o755) == nil && os.Link(live+"/"+paths.Draw(t, "path"), linked) == nil {
				_ = os.WriteFile(linked, []byte("new"), 0o644)
			} else if rapid.Bool().Draw(t, "link") {
				_ = os.RemoveAll(live + "/a")
				_ = os.Symlink(outside, live+"/a")
			}
			if err := r.restore(r.changes()); err != nil {
				t.Fatal(err)
			}
			left, _ := names(scratch)
			if got, want := describe(live), describe(pristine); got != want || len(left) != 1 || readText(outside+"/f") != "old" {
				t.Fatalf("got\n%swant\n%swith %v in the scratch folder", got, want, left)
			}
		}
	})
}

func TestCgroupOfEitherVersion(t *testing.T) {
	for _, files := range []map[string]string{
		{
			"cgroup.controllers": "cpu", "cpu.max": "50000 100000\n", "memory.max": "1024\n", "memory.events": "oom 9\noom_kill 2\n",
			"cpu.stat": "usage_usec 3000\nnr_periods 7\nnr_throttled 4\n",
		},
		{
			"cpu/cpu.cfs_quota_us": "50000\n", "cpu/cpu.cfs_period_us": "100000\n", "cpu/cpu.stat": "nr_periods 7\nnr_throttled 4\n",
			"cpuacct/cpuacct.usage": "3000000\n", "memory/memory.limit_in_bytes": "1024\n", "memory/memory.oom_control": "oom_kill_disable 0\noom_kill 2\n",
		},
	} {
		dir := t.TempDir()
		for name, text := range files {
			_ = os.MkdirAll(filepath.Dir(dir+"/"+name), 0o755)
			_ = os.WriteFile(dir+"/"+name, []byte(text), 0o644)
		}
		c := openCgroup(dir)
		all, throttled := c.periods()
		if got := fmt.Sprint(c.cpus(), c.memory(), c.oomKills(), c.usage(), all, throttled); got != "0.5 1024 2 3ms 7 4" {
			t.Errorf("v2=%v: %s", c.v2, got)
		}
	}
}
