package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"repro/workers"
	"repro/workers/wire"
)

const groupPrefix = "repro-slot-"

// A hierarchy maps each controller to the group below which slots can be made.
// On cgroup v2 its one key is "". It is empty where nothing can be written.
type hierarchy map[string]string

func findHierarchy() hierarchy {
	membership, _ := os.ReadFile("/proc/self/cgroup")
	return hierarchyOf("/sys/fs/cgroup", string(membership))
}

func hierarchyOf(root, membership string) hierarchy {
	h := hierarchy{}
	for line := range strings.Lines(membership) {
		parts := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(parts) != 3 {
			continue
		}
		if parts[1] == "" {
			// Version 2 hands controllers only to the children of a group without
			// processes, so slots go below the nearest such ancestor.
			for dir := filepath.Join(root, parts[2]); strings.HasPrefix(dir, root); dir = filepath.Dir(dir) {
				if delegates(dir, "cpu") && writable(dir) && writable(dir+"/cgroup.procs") {
					return hierarchy{"": dir}
				}
			}
		}
		for controller := range strings.SplitSeq(parts[1], ",") {
			dir := filepath.Join(root, controller, parts[2])
			if slices.Contains([]string{"cpu", "cpuacct", "memory", "pids"}, controller) && writable(dir) {
				h[controller] = dir
			}
		}
	}
	return h
}

func delegates(dir, controller string) bool {
	list, _ := os.ReadFile(dir + "/cgroup.subtree_control")
	return slices.Contains(strings.Fields(string(list)), controller)
}

func writable(path string) bool { return unix.Access(path, unix.W_OK) == nil }

func (h hierarchy) has(controller string) bool {
	return h[controller] != "" || h[""] != "" && delegates(h[""], controller)
}

// groups maps each controller to one slot's group.
type groups map[string]string

var lastGroup atomic.Int64

// create makes a slot's groups. A limit that has no controller here is left
// out; the agent then finds it missing, and pauses or says so.
func (h hierarchy) create(limits workers.Limits) (groups, error) {
	g := groups{}
	name := fmt.Sprintf("%s%d-%d", groupPrefix, os.Getpid(), lastGroup.Add(1))
	for controller, parent := range h {
		g[controller] = filepath.Join(parent, name)
		// Two controllers may share one hierarchy.
		if err := os.Mkdir(g[controller], 0o755); err != nil && !errors.Is(err, fs.ErrExist) {
			return g, err
		}
		_ = os.Chmod(g[controller], 0o755) // runtimes read their limits as the test's user
	}
	set := func(controller, v1, v2 string, value int64) error {
		switch text := []byte(strconv.FormatInt(value, 10)); {
		case !h.has(controller):
			return nil
		case g[""] != "":
			return os.WriteFile(g[""]+"/"+v2, text, 0o644)
		default:
			return os.WriteFile(g[controller]+"/"+v1, text, 0o644)
		}
	}
	err := set("pids", "pids.max", "pids.max", workers.MaxProcesses)
	if limits.CPUs > 0 {
		// A new group's period is wire.Period. Version 1 refuses a quota above its parent's.
		_ = set("cpu", "cpu.cfs_quota_us", "cpu.max", int64(math.Round(limits.CPUs*float64(wire.Period.Microseconds()))))
	}
	if limits.Memory > 0 {
		err = errors.Join(err, set("memory", "memory.limit_in_bytes", "memory.max", limits.Memory))
		// Version 1 limits memory and swap together. A kernel that does not count swap has neither file.
		swap := limits.Memory
		if g[""] != "" {
			swap = 0
		}
		_ = set("memory", "memory.memsw.limit_in_bytes", "memory.swap.max", swap)
	}
	return g, err
}

func (g groups) join(pid int) (err error) {
	for _, dir := range g {
		err = errors.Join(err, os.WriteFile(dir+"/cgroup.procs", []byte(strconv.Itoa(pid)), 0o644))
	}
	return err
}

func (g groups) remove() {
	for _, dir := range g {
		// The last processes may take a moment to leave.
		for try := 0; errors.Is(unix.Rmdir(dir), unix.EBUSY) && try < 100; try++ {
			time.Sleep(10 * time.Millisecond)
		}
	}
}

// reap removes the groups of commands that are gone, and counts their slots.
func (h hierarchy) reap() int {
	reaped := map[string]bool{}
	for _, parent := range h {
		dirs, _ := filepath.Glob(filepath.Join(parent, groupPrefix+"*"))
		for _, dir := range dirs {
			var pid int
			_, err := fmt.Sscanf(filepath.Base(dir), groupPrefix+"%d-", &pid)
			if err == nil && errors.Is(unix.Kill(pid, 0), unix.ESRCH) && unix.Rmdir(dir) == nil {
				reaped[filepath.Base(dir)] = true
			}
		}
	}
	return len(reaped)
}
