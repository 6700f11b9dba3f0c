package agent

import (
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"repro/workers/wire"
)

// enforce imitates a CPU quota where no cgroup can hold one: once the slot's
// processes have used a period's share, it stops them until the next period.
// It runs until done is closed, and counts periods as the kernel does.
func enforce(size time.Duration, offset float64, done <-chan struct{}) (periods, throttled int64) {
	gone := spent(size, offset)
	end := time.Now().Add(wire.Period - gone)
	limit := slotCPU() + size - gone
	sleep := func(d time.Duration) bool {
		select {
		case <-done:
			return false
		case <-time.After(d):
			return true
		}
	}
	for {
		used := slotCPU()
		switch left := time.Until(end); {
		case left <= 0:
			// An overrun is owed to the next period; an unused share is lost.
			periods, end, limit = periods+1, end.Add(wire.Period), min(limit, used)+size
		case used >= limit:
			_ = syscall.Kill(-1, syscall.SIGSTOP)
			running := sleep(left)
			_ = syscall.Kill(-1, syscall.SIGCONT)
			if !running {
				return periods, throttled
			}
			throttled++
		default:
			soonest := max((limit-used)/time.Duration(runtime.NumCPU()), 500*time.Microsecond)
			if !sleep(min(soonest, left)) {
				return periods, throttled
			}
		}
	}
}

// slotCPU is the CPU time used so far by every process in the namespace but the agent.
func slotCPU() time.Duration {
	const tick = 10 * time.Millisecond // USER_HZ is 100 on every supported platform
	var reaped syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_CHILDREN, &reaped)
	total := time.Duration(reaped.Utime.Nano() + reaped.Stime.Nano())
	entries, _ := names("/proc")
	for _, name := range entries {
		pid, err := strconv.Atoi(name)
		if err != nil || pid == 1 {
			continue
		}
		stat := readText(fmt.Sprintf("/proc/%d/stat", pid))
		stat = stat[strings.LastIndexByte(stat, ')')+1:]
		const cutime, cstime = 13, 14 // counted from the word after the name
		total += cpuClock(pid) + time.Duration(field(stat, cutime)+field(stat, cstime))*tick
	}
	return total
}

// cpuClock reads the CPU time of a process; 0 is the agent.
func cpuClock(pid int) time.Duration {
	const sched = 2 // CPUCLOCK_SCHED, as clock_getcpuclockid(3) encodes it
	var t unix.Timespec
	_ = unix.ClockGettime(int32(^pid<<3|sched), &t)
	return time.Duration(t.Nano())
}
