//go:build !linux

package agent

import (
	"errors"
	"os"
	"syscall"
	"time"

	"repro/workers/wire"
)

const rssUnit = 1

// Outside Linux the agent serves the host arm only, which has nothing to isolate.
type slot struct{}

var errNotLinux = errors.New("isolation needs Linux")

func (*slot) jail(wire.Jail) error                    { return errNotLinux }
func (*slot) seal(wire.Seal) error                    { return errNotLinux }
func (*slot) open(wire.Setup) error                   { return errNotLinux }
func (*slot) observe(*wire.Observed)                  {}
func (*slot) align(wire.Attempt)                      {}
func (*slot) restore(bool) ([]wire.File, error)       { return nil, nil }
func (*slot) place([]wire.File) error                 { return nil }
func (*slot) meter(wire.Attempt, *wire.Result) func() { return func() {} }

func (*slot) fork(path string, argv []string, attr *syscall.ProcAttr, _ int, _ observer) (int, error) {
	return syscall.ForkExec(path, argv, attr)
}

func selfPath() string {
	path, _ := os.Executable()
	return path
}

func (*server) observerFor(wire.Attempt) observer     { return nil }
func (*server) stallerFor(wire.Command) observer      { return nil }
func (*server) shell(wire.Shell) (wire.Result, error) { return wire.Result{}, errNotLinux }

func adoptOrphans()                      {}
func becomeTraced([]string)              {}
func letGo(int, syscall.WaitStatus)      {}
func follow(int, observer, *wire.Result) {}

func cpuClock(int) time.Duration { return 0 }

func nextExit() (pid int, queued time.Duration) { return -1, 0 }

// killDescendants cannot follow a process that left its group.
func killDescendants(groups []int) (again bool) {
	for _, group := range groups {
		_ = syscall.Kill(-group, syscall.SIGKILL)
	}
	return false
}
