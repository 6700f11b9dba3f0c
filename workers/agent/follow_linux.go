package agent

import (
	"errors"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"repro/workers/wire"
)

// A pacer is an observer that follows each thread's life, and may hold it at any stop.
type pacer interface {
	// execed tells that the thread that was former now runs a new program, as its process's first.
	execed(thread, former int)
	// born reports whether the child is held only for want of this news.
	born(parent, child int) (childWaits bool)
	// runnable tells of a thread's first stop, or of the end of a stop by signal.
	runnable(thread int)
	leave(thread int, result int64)
	gone(thread int)
	// pace says how long to hold a thread at this stop, and whether to stop it again as its call returns.
	pace(thread int) (hold time.Duration, atReturn bool)
}

// unpaced stands in for an observer that is no pacer.
type unpaced struct{}

func (unpaced) execed(int, int)                {}
func (unpaced) born(int, int) bool             { return false }
func (unpaced) runnable(int)                   {}
func (unpaced) leave(int, int64)               {}
func (unpaced) gone(int)                       {}
func (unpaced) pace(int) (time.Duration, bool) { return 0, false }

// returnStop is the signal that PTRACE_O_TRACESYSGOOD shows as a call returns.
const returnStop = syscall.SIGTRAP | 0x80

// callInfo is the start of struct ptrace_syscall_info.
type callInfo struct {
	_      [3]uint64
	number uint64 // as a call returns, its result
	args   [6]uint64
}

func callOf(thread int) (info callInfo, ok bool) {
	_, _, errno := unix.RawSyscall6(unix.SYS_PTRACE, unix.PTRACE_GET_SYSCALL_INFO, uintptr(thread), unsafe.Sizeof(info), uintptr(unsafe.Pointer(&info)), 0, 0)
	return info, errno == 0
}

// A tracer serves the stops of one command.
type tracer struct {
	pid      int
	began    bool // the command has replaced the agent's copy
	observer observer
	pacer    pacer
	held     holds
}

// follow is await for a traced command. Processes that outlive it stay traced, and are served by the next command's turn.
func follow(pid int, o observer, r *wire.Result) {
	t := tracer{pid: pid, observer: o, pacer: unpaced{}, held: holds{}}
	if p, ok := o.(pacer); ok {
		t.pacer = p
	}
	t.pacer.pace(pid) // lest it pass for a newborn
	defer t.held.releaseAll()
	for {
		var status syscall.WaitStatus
		var usage syscall.Rusage
		thread, err := t.held.wait(&status, &usage)
		switch {
		case errors.Is(err, syscall.EINTR):
		case err != nil || thread == pid && !status.Stopped():
			ended(r, status, usage, err)
			if !t.began && r.StartErr == "" && r.Signal == "" {
				r.StartErr = "it could not be started under tracing"
			}
			return
		case status.Stopped():
			t.serve(thread, status)
		default:
			t.pacer.gone(thread)
		}
	}
}

func (t *tracer) serve(thread int, status syscall.WaitStatus) {
	switch event := int(status >> 16); {
	case event == unix.PTRACE_EVENT_EXEC:
		t.began = t.began || thread == t.pid
		if former, err := unix.PtraceGetEventMsg(thread); err == nil && t.began {
			t.pacer.execed(thread, int(former))
		}
	case event == unix.PTRACE_EVENT_CLONE || event == unix.PTRACE_EVENT_FORK || event == unix.PTRACE_EVENT_VFORK:
		if child, err := unix.PtraceGetEventMsg(thread); err == nil && t.pacer.born(thread, int(child)) {
			t.resume(int(child))
		}
	case event == unix.PTRACE_EVENT_SECCOMP && t.began:
		if info, ok := callOf(thread); ok {
			t.observer.enter(thread, int(info.number), info.args)
		}
	case status.StopSignal() == returnStop:
		if info, ok := callOf(thread); ok {
			t.pacer.leave(thread, int64(info.number))
		}
	case event == unix.PTRACE_EVENT_STOP && status.StopSignal() == syscall.SIGTRAP:
		t.pacer.runnable(thread)
	default:
		letGo(thread, status)
		return
	}
	t.resume(thread)
}

func (t *tracer) resume(thread int) {
	length, atReturn := t.pacer.pace(thread)
	request := unix.PTRACE_CONT
	if atReturn {
		request = unix.PTRACE_SYSCALL
	}
	t.held.resumeAfter(thread, request, length)
}

// letGo has a stopped thread do what it would have done untraced.
func letGo(thread int, status syscall.WaitStatus) {
	request, signal := unix.PTRACE_CONT, syscall.Signal(0)
	switch event := int(status >> 16); {
	case event == unix.PTRACE_EVENT_STOP && status.StopSignal() != syscall.SIGTRAP:
		request = unix.PTRACE_LISTEN // it was told to stop, and must stay so until SIGCONT
	case event == 0 && status.StopSignal() != returnStop:
		signal = status.StopSignal()
	}
	_ = ptrace(request, thread, 0, uintptr(signal)) // it may have been killed meanwhile
}
