package sandbox

import (
	"maps"
	"os"
	"path/filepath"
	"testing"
)

func TestHierarchy(t *testing.T) {
	root := t.TempDir()
	for name, text := range map[string]string{
		"user/cgroup.subtree_control": "cpu memory\n", "user/cgroup.procs": "", "user/shell/cgroup.subtree_control": "", "user/shell/cgroup.procs": "",
		"cpu/job/tasks": "", "cpuacct/job/tasks": "",
	} {
		_ = os.MkdirAll(filepath.Dir(root+"/"+name), 0o755)
		_ = os.WriteFile(root+"/"+name, []byte(text), 0o644)
	}
	for membership, want := range map[string]hierarchy{
		"0::/user/shell\n":                          {"": root + "/user"},
		"0::/elsewhere\n":                           {},
		"4:memory:/job\n3:cpu,cpuacct:/job\n0::/\n": {"cpu": root + "/cpu/job", "cpuacct": root + "/cpuacct/job"},
	} {
		if got := hierarchyOf(root, membership); !maps.Equal(got, want) {
			t.Errorf("%q gave %v, want %v", membership, got, want)
		}
	}
}
