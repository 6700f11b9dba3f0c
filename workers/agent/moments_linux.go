package agent

import (
	"encoding/binary"
	"slices"

	"golang.org/x/sys/unix"

	"repro/workers/wire"
)

var (
	sleepCalls = []int{unix.SYS_NANOSLEEP, unix.SYS_CLOCK_NANOSLEEP}
	pollCalls  = append([]int{unix.SYS_PSELECT6, unix.SYS_PPOLL, unix.SYS_EPOLL_PWAIT, unix.SYS_EPOLL_PWAIT2}, oldPollCalls...)
	writeCalls = []int{unix.SYS_WRITE, unix.SYS_WRITEV, unix.SYS_SENDTO, unix.SYS_SENDMSG}
	// The kernel resumes a timed wait after a signal by way of restart_syscall.
	stallCalls = slices.Concat([]int{unix.SYS_FUTEX, unix.SYS_RESTART_SYSCALL}, sleepCalls, pollCalls, writeCalls)

	futexWaits = []uint64{0, 6, 9, 11, 13}       // WAIT, LOCK_PI, WAIT_BITSET, WAIT_REQUEUE_PI, LOCK_PI2
	futexWakes = []uint64{1, 3, 4, 5, 7, 10, 12} // WAKE, REQUEUE, CMP_REQUEUE, WAKE_OP, UNLOCK_PI, WAKE_BITSET, CMP_REQUEUE_PI
)

// moments names a call's entry and return. Either may be empty.
type moments struct {
	before, after string
	blocks        bool
}

func momentsOf(call int, args [6]uint64) moments {
	const operation = 0x7f // without the flags for privacy and the clock
	switch {
	case call == unix.SYS_FUTEX && slices.Contains(futexWaits, args[1]&operation):
		return moments{wire.AtWait, wire.AtWoken, true}
	case call == unix.SYS_FUTEX && slices.Contains(futexWakes, args[1]&operation):
		return moments{wire.AtSignal, wire.AtSignalled, false}
	case slices.Contains(sleepCalls, call):
		return moments{"", wire.AtSlept, true}
	case slices.Contains(pollCalls, call):
		return moments{wire.AtPoll, wire.AtPolled, true}
	case slices.Contains(writeCalls, call):
		return moments{wire.AtWrite, wire.AtWritten, false}
	}
	return moments{}
}

// interrupted reports whether a call's result means that a signal cut it short.
func interrupted(result int64) bool {
	const restartSys, restartBlock = 512, 516 // the kernel's own errors, which only a tracer sees
	return -result == int64(unix.EINTR) || restartSys <= -result && -result <= restartBlock
}

// writesPrefix reports whether a stopped thread's call writes a buffer that starts with prefix.
func writesPrefix(thread, call int, args [6]uint64, prefix string) bool {
	const word = 8
	address, size := args[1], args[2]
	switch call {
	case unix.SYS_WRITE, unix.SYS_SENDTO:
	case unix.SYS_WRITEV:
		first := peek(thread, address, 2*word, false)
		if size == 0 || len(first) < 2*word {
			return false
		}
		address, size = binary.NativeEndian.Uint64(first), binary.NativeEndian.Uint64(first[word:])
	default:
		return false
	}
	if size < uint64(len(prefix)) {
		return false
	}
	for at := 0; at < len(prefix); at += word {
		want := prefix[at:min(at+word, len(prefix))]
		if got := peek(thread, address+uint64(at), len(want), false); len(got) < len(want) || string(got[:len(want)]) != want {
			return false
		}
	}
	return true
}
