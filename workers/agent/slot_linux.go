package agent

import (
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"repro/workers/wire"
)

// A slot is the agent's hold on its container or sandbox. Its zero value,
// which the host arm keeps, changes nothing.
type slot struct {
	setup    wire.Setup
	jailed   bool
	rootless bool
	upper    string // see restorer

	group    cgroup
	limited  bool          // there is a memory limit
	quota    *quota        // set if a cgroup's quota can be reached
	pauseAt  time.Duration // the quota, if the agent must enforce it
	allowed  unix.CPUSet
	restorer *restorer
	rebuilt  *restorer // hears of a rebuild's writes
	placed   []string  // what the current attempt was given
}

func (s *slot) open(setup wire.Setup) error {
	s.setup, s.group = setup, openCgroup("/sys/fs/cgroup")
	s.limited = s.group.memory() > 0
	syscall.Umask(0o022)
	if err := unix.SchedGetaffinity(0, &s.allowed); err != nil {
		return fmt.Errorf("read CPU affinity: %w", err)
	}
	cores := runtime.NumCPU()
	if setup.Cores > 0 {
		cores = min(cores, setup.Cores)
	}
	size := time.Duration(setup.CPUs * float64(wire.Period))
	switch {
	case setup.CPUs == 0:
	case math.Abs(s.group.cpus()-setup.CPUs) > 0.001:
		s.pauseAt = size
		keepTime()
	case setup.CPUs < float64(cores):
		s.quota = &quota{group: s.group, size: size}
	}
	if err := s.furnish(); err != nil {
		return err
	}
	if s.jailed {
		if err := setReadOnly("/", 0); err != nil {
			return err
		}
	}
	var err error
	if setup.Rebuild {
		s.rebuilt, err = newRestorer(wire.SnapshotDir, wire.PristineDir, s.upper, nil, nil)
	}
	if !setup.Restore {
		return err
	}
	if unprivileged() { // it was sent the pristine copy alone, and dependencies that it owns
		if err := errors.Join(copyTree(wire.PristineDir, wire.SnapshotDir), writeProtect(wire.DepsDir)); err != nil {
			return err
		}
	} else if setup.Copy {
		s.upper = "" // which then holds everything
		if err := errors.Join(empty(wire.SnapshotDir, nil), copyDir(wire.PristineDir, wire.SnapshotDir)); err != nil {
			return err
		}
	}
	s.restorer, err = newRestorer(wire.SnapshotDir, wire.PristineDir, s.upper, wire.ScratchDirs, s.unrestorable())
	return err
}

// unrestorable lists the folders that a test can write to and that have no
// pristine copy. A jail has none: the rest of it is read-only.
func (s *slot) unrestorable() []string {
	switch {
	case s.jailed:
		return nil
	case unprivileged(): // its image is read-only
		return []string{wire.BaseDir}
	case s.setup.Root:
		return imageDirs(func(os.FileInfo) bool { return true })
	default:
		return strings.FieldsFunc(readText(writableList), func(r rune) bool { return r == 0 })
	}
}

func (s *slot) observe(o *wire.Observed) {
	o.Machine.FreeMemory = keyed(readText("/proc/meminfo"), "MemAvailable:") << 10
	if !s.setup.Isolated {
		return
	}
	o.CPUs, o.Memory = s.group.cpus(), s.group.memory()
	if s.pauseAt > 0 {
		o.CPUs, o.Pausing = s.setup.CPUs, true
	}
}

// switchesUser reports whether tests run under another id than the agent's.
func (s *slot) switchesUser() bool {
	return s.setup.Isolated && !s.setup.Root && !s.rootless && !unprivileged()
}

// fork starts a process as the profile's user, with its umask, on its cores. o may be nil.
func (s *slot) fork(path string, argv []string, attr *syscall.ProcAttr, lane int, o observer) (int, error) {
	switch {
	case !s.setup.Isolated:
		return syscall.ForkExec(path, argv, attr)
	case o != nil:
		return s.forkTraced(path, argv, attr, lane, o)
	case s.switchesUser():
		attr.Sys.Credential = &syscall.Credential{Uid: wire.UserID, Gid: wire.UserID}
	}
	return s.forkAs(path, argv, attr, lane)
}

// forkAs applies all of the profile but a switch of user.
func (s *slot) forkAs(path string, argv []string, attr *syscall.ProcAttr, lane int) (int, error) {
	if s.rootless && !s.setup.Root {
		// Only one id is mapped, so the test gets a namespace in which that id is not root.
		ids := []syscall.SysProcIDMap{{ContainerID: wire.UserID, HostID: 0, Size: 1}}
		attr.Sys.Cloneflags, attr.Sys.UidMappings, attr.Sys.GidMappings = syscall.CLONE_NEWUSER, ids, ids
	}
	if n := s.setup.Cores; n > 0 && n < s.allowed.Count() {
		set := pickCores(&s.allowed, n, lane)
		if err := unix.SchedSetaffinity(0, &set); err != nil {
			return 0, err
		}
		defer func() { _ = unix.SchedSetaffinity(0, &s.allowed) }()
	}
	defer syscall.Umask(syscall.Umask(s.setup.Umask))
	pid, err := syscall.ForkExec(path, argv, attr)
	if err == nil && s.limited {
		// When memory runs out the kernel should take the test, not the agent.
		_ = os.WriteFile(fmt.Sprintf("/proc/%d/oom_score_adj", pid), []byte("1000"), 0)
	}
	return pid, err
}

// pickCores gives each lane its own n of the allowed cores, as far as they go round.
func pickCores(allowed *unix.CPUSet, n, lane int) (set unix.CPUSet) {
	var ids []int
	for id := 0; len(ids) < allowed.Count(); id++ {
		if allowed.IsSet(id) {
			ids = append(ids, id)
		}
	}
	for i := range n {
		set.Set(ids[(lane*n+i)%len(ids)])
	}
	return set
}

func (s *slot) align(a wire.Attempt) {
	if s.quota != nil {
		s.quota.align(a)
	}
}

// meter starts to account for one command. The function it returns fills in r.
func (s *slot) meter(a wire.Attempt, r *wire.Result) (stop func()) {
	if !s.setup.Isolated {
		return func() {}
	}
	kills := s.group.oomKills()
	periods, early := s.countPeriods(a), func() time.Duration { return 0 }
	if s.quota != nil {
		early = s.quota.measureEarly()
	}
	return func() {
		r.Early = early()
		r.Periods, r.Throttled = periods()
		if s.setup.CPUs > 0 {
			r.Periods++ // the counts are of periods that ended, and the command ended within another
		}
		r.OOM = s.group.oomKills() > kills
	}
}

func (s *slot) countPeriods(a wire.Attempt) (stop func() (all, throttled int64)) {
	if s.pauseAt == 0 {
		allBefore, throttledBefore := s.group.periods()
		return func() (int64, int64) {
			all, throttled := s.group.periods()
			return all - allBefore, throttled - throttledBefore
		}
	}
	done, counts := make(chan struct{}), make(chan [2]int64)
	go func() {
		all, throttled := enforce(s.pauseAt, a.Offset, done)
		counts <- [2]int64{all, throttled}
	}()
	return func() (int64, int64) {
		close(done)
		c := <-counts
		return c[0], c[1]
	}
}

// restore undoes an attempt's writes. With keep, it returns them.
func (s *slot) restore(keep bool) (left []wire.File, err error) {
	if s.restorer == nil {
		return nil, nil
	}
	changed := s.restorer.changes()
	if keep {
		left = s.restorer.left(changed)
	}
	for _, kind := range []string{"shm", "sem", "msg"} {
		if strings.Count(readGauge("/proc/sysvipc/"+kind), "\n") > 1 {
			return left, errors.New("the test left System V IPC objects")
		}
	}
	// Only then is no link of the test's left on the way to what was placed.
	if err := s.restorer.restore(changed); err != nil {
		return left, err
	}
	return left, s.takeBack()
}
