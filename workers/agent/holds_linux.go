package agent

import (
	"encoding/binary"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// holds are the stopped threads that the tracer will resume later, by their id.
type holds map[int]hold

type hold struct {
	until   time.Time
	request int
}

func (h holds) resumeAfter(thread, request int, length time.Duration) {
	if length > 0 {
		h[thread] = hold{time.Now().Add(length), request}
		return
	}
	delete(h, thread)
	_ = ptrace(request, thread, 0, 0) // it may have been killed meanwhile
}

func (h holds) releaseAll() {
	for thread, held := range h {
		h.resumeAfter(thread, held.request, 0)
	}
}

// releaseDue returns the time until the next hold ends, or 0 if none is left.
func (h holds) releaseDue() (next time.Duration) {
	for thread, held := range h {
		if left := time.Until(held.until); left <= 0 {
			h.resumeAfter(thread, held.request, 0)
		} else if next == 0 || left < next {
			next = left
		}
	}
	return next
}

// wait is wait4 for any thread, and meanwhile ends each hold on time.
func (h holds) wait(status *syscall.WaitStatus, usage *syscall.Rusage) (int, error) {
	for {
		next, options := h.releaseDue(), syscall.WALL
		if next > 0 {
			options |= syscall.WNOHANG
		}
		thread, err := syscall.Wait4(-1, status, options, usage)
		if err != nil || thread != 0 {
			delete(h, thread) // if it was held, it has died or another thread's exec took its id
			return thread, err
		}
		if err := awaitChild(next); err != nil {
			return 0, err
		}
	}
}

// The bell rings when a child has news. Its ringer may outlast a command, so the agent has just one.
var (
	bell    = sync.OnceValues(func() (int, error) { return unix.Eventfd(0, unix.EFD_CLOEXEC|unix.EFD_NONBLOCK) })
	ringing atomic.Bool
)

// awaitChild sleeps until wait4 may have something to tell, or for limit.
// It uses ppoll because Go's timers round a short hold up to a millisecond.
func awaitChild(limit time.Duration) error {
	fd, err := bell()
	if err != nil {
		return err
	}
	if ringing.CompareAndSwap(false, true) {
		go func() {
			_ = unix.Waitid(unix.P_ALL, 0, new(unix.Siginfo), unix.WEXITED|unix.WNOWAIT|unix.WALL, nil) // a tracer hears of stops unasked
			ringing.Store(false)
			_, _ = unix.Write(fd, binary.NativeEndian.AppendUint64(nil, 1))
		}()
	}
	timeout := unix.NsecToTimespec(limit.Nanoseconds())
	rung, err := unix.Ppoll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, &timeout, nil)
	if rung > 0 {
		_, err = unix.Read(fd, make([]byte, 8))
	}
	return err
}
