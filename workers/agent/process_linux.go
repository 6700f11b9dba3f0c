package agent

import (
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const rssUnit = 1024

func selfPath() string { return "/proc/self/exe" }

// adoptOrphans makes daemons the agent's children, so that a sweep finds them.
func adoptOrphans() { _ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// nextExit waits for a child to end. It leaves the child unreaped, which is
// the last chance to read how long it waited for a core.
func nextExit() (pid int, queued time.Duration) {
	var info unix.Siginfo
	for {
		err := unix.Waitid(unix.P_ALL, 0, &info, unix.WEXITED|unix.WNOWAIT, nil)
		if err == nil {
			break
		}
		if !errors.Is(err, syscall.EINTR) {
			return -1, 0
		}
	}
	// x/sys hides si_pid, which follows three ints and padding on 64-bit Linux.
	pid = int((*[5]int32)(unsafe.Pointer(&info))[4])
	return pid, time.Duration(field(readText(fmt.Sprintf("/proc/%d/schedstat", pid)), 1))
}

// killDescendants reports whether there may be something left to reap.
func killDescendants([]int) (again bool) {
	if isInit() {
		_ = syscall.Kill(-1, syscall.SIGKILL)
		return true
	}
	lists, _ := filepath.Glob("/proc/self/task/*/children")
	for _, list := range lists {
		for word := range strings.FieldsSeq(readText(list)) {
			if pid, err := strconv.Atoi(word); err == nil {
				_ = syscall.Kill(pid, syscall.SIGKILL)
				again = true
			}
		}
	}
	return again
}
