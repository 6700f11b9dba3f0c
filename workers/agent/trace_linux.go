package agent

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"repro/workers/wire"
)

// A command is traced by way of a copy of the agent, which waits to be seized
// while it is still root, as no capability is needed for that. It then becomes
// the test's user, has seccomp trap the calls that matter, and runs the command.

func init() {
	if len(os.Args) > 1 && os.Args[1] == traceArg {
		runtime.LockOSThread() // only the first thread is seized
	}
}

// observerFor returns nil for an attempt that needs no tracing.
func (s *server) observerFor(a wire.Attempt) observer {
	if a.Borrow && s.setup.Isolated {
		return newBorrower(&s.slot, s.ask)
	}
	return nil
}

// stallerFor returns nil for a command without stalls.
func (s *server) stallerFor(c wire.Command) observer {
	if c.Stalls != nil && s.setup.Isolated {
		return newStaller(*c.Stalls)
	}
	return nil
}

// forkTraced is fork for a command that o observes.
func (s *slot) forkTraced(path string, argv []string, attr *syscall.ProcAttr, lane int, o observer) (int, error) {
	theirs, gate, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	defer func() { _, _ = theirs.Close(), gate.Close() }()
	attr.Files = append(attr.Files, theirs.Fd())
	calls := strings.Trim(fmt.Sprint(o.calls()), "[]")
	pid, err := s.forkAs(selfPath(), append([]string{selfPath(), traceArg, strconv.FormatBool(s.switchesUser()), calls, path}, argv...), attr, lane)
	if err == nil {
		if err = seize(pid); err != nil {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	}
	return pid, err
}

// becomeTraced is the other end of forkTraced. It does not return.
func becomeTraced(args []string) {
	gate := os.NewFile(3, "gate")
	_, _ = gate.Read(make([]byte, 1)) // it closes once this process is seized
	err := gate.Close()
	if args[0] == "true" {
		err = errors.Join(syscall.Setgroups(nil), syscall.Setgid(wire.UserID), syscall.Setuid(wire.UserID))
	}
	if err == nil {
		err = trap(strings.Fields(args[1]))
	}
	if err == nil {
		err = syscall.Exec(args[2], args[3:], os.Environ())
	}
	fmt.Fprintln(os.Stderr, err)
	os.Exit(1)
}

// trap stops this thread, and all that it starts, at the given system calls and no others.
func trap(calls []string) error {
	const (
		load, jump, give = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, unix.BPF_RET | unix.BPF_K
		numberAt, archAt = 0, 4 // in struct seccomp_data
	)
	filter := []unix.SockFilter{{Code: load, K: archAt}, {Code: jump, K: auditArch, Jf: uint8(len(calls) + 1)}, {Code: load, K: numberAt}}
	for i, call := range calls {
		n, _ := strconv.Atoi(call)
		filter = append(filter, unix.SockFilter{Code: jump, K: uint32(n), Jt: uint8(len(calls) - i)})
	}
	filter = append(filter, unix.SockFilter{Code: give, K: unix.SECCOMP_RET_ALLOW}, unix.SockFilter{Code: give, K: unix.SECCOMP_RET_TRACE})
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	// Without the flag, some kernels switch off speculation for a filtered process, which slows it down.
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.RawSyscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return fmt.Errorf("set a seccomp filter: %w", errno)
	}
	return nil
}

func ptrace(request, thread int, address, data uintptr) error {
	if _, _, errno := unix.RawSyscall6(unix.SYS_PTRACE, uintptr(request), uintptr(thread), address, data, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

func seize(pid int) error {
	const options = unix.PTRACE_O_TRACESECCOMP | unix.PTRACE_O_TRACEEXEC | unix.PTRACE_O_TRACESYSGOOD | unix.PTRACE_O_EXITKILL |
		unix.PTRACE_O_TRACECLONE | unix.PTRACE_O_TRACEFORK | unix.PTRACE_O_TRACEVFORK
	if err := ptrace(unix.PTRACE_SEIZE, pid, 0, options); err != nil {
		return fmt.Errorf("this worker may not trace its own children: %w", err)
	}
	return nil
}

// peek reads up to size bytes of a stopped thread's memory. With text, it stops at a zero.
func peek(thread int, address uint64, size int, text bool) (data []byte) {
	for word := make([]byte, 8); len(data) < size; address += 8 {
		n, err := unix.PtracePeekData(thread, uintptr(address), word)
		if end := bytes.IndexByte(word[:n], 0); text && end >= 0 {
			return append(data, word[:end]...)
		}
		if data = append(data, word[:n]...); err != nil {
			break
		}
	}
	return data
}
