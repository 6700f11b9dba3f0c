package agent

import (
	"cmp"
	"errors"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"repro/workers/wire"
)

// dumpGrace is how long a hung process gets to print its stacks, on as little as a hundredth of a CPU.
const dumpGrace = 5 * time.Second

// children guards forks against the agent's exit.
var children struct {
	sync.Mutex
	running int   // the process being waited for, if any
	unswept bool  // an attempt is under way whose processes must all end with it
	groups  []int // process groups started since the last sweep
}

// An observer is told of the system calls that a traced command makes. Their thread waits meanwhile.
type observer interface {
	calls() []int
	enter(thread, call int, args [6]uint64)
	// report adds what it saw to the attempt's outcome.
	report(*wire.Outcome)
}

// run runs one command to its end. o may be nil.
func (s *server) run(c wire.Command, a wire.Attempt, o observer) (r wire.Result) {
	if c.Prepares {
		o = nil
	}
	stdin, err := os.Open(os.DevNull)
	if err != nil {
		return wire.Result{StartErr: err.Error()}
	}
	defer func() { _ = stdin.Close() }()
	log, stdout := newCapture(c.Marker), &bounded{limit: maxKept}
	sinks := []io.Writer{log}
	if c.Stdout {
		sinks = []io.Writer{stdout, log}
	}
	var taps []*tap
	var readings []reading
	defer func() {
		for _, t := range taps {
			t.finish()
		}
		r.Log, r.Digest, r.Overflow = log.result()
		r.Stdout, r.Overflow = stdout.data, r.Overflow || stdout.overflow
		r.DiskFull = r.Failed() && r.StartErr == "" && diskFilled(freeDisk(c.Dir), readings, r.Log)
	}()
	for _, sink := range sinks {
		t, err := newTap(sink)
		if err != nil {
			return wire.Result{StartErr: err.Error()}
		}
		taps = append(taps, t)
	}

	stopMeter := s.slot.meter(a, &r)
	defer stopMeter()
	began := time.Now()
	// A group of its own keeps a test that signals its group away from the agent.
	pid, err := s.start(c, a.Lane, []*os.File{stdin, taps[0].w, taps[len(taps)-1].w}, &syscall.SysProcAttr{Setpgid: true}, o)
	if err != nil {
		return wire.Result{StartErr: err.Error()}
	}
	var timedOut atomic.Bool
	if c.Timeout > 0 {
		dump := time.AfterFunc(c.Timeout, func() {
			timedOut.Store(true)
			signalRunning(pid, syscall.Signal(cmp.Or(c.DumpSignal, int(syscall.SIGKILL))))
		})
		defer dump.Stop()
		defer time.AfterFunc(c.Timeout+dumpGrace, func() { signalRunning(pid, syscall.SIGKILL) }).Stop()
	}
	stopReading := watchProcess(pid, c.Dir, began)
	if o != nil {
		keepTime()
		follow(pid, o, &r)
	} else {
		await(pid, &r)
	}
	r.Started, r.Wall, r.TimedOut = began, time.Since(began), timedOut.Load()
	readings = stopReading()
	r.Rest = longestRest(readings, r.CPU)
	return r
}

func (s *server) start(c wire.Command, lane int, files []*os.File, sys *syscall.SysProcAttr, o observer) (int, error) {
	env := mergeEnv(s.env, c.Env)
	if c.Dir != "" {
		env = mergeEnv(env, []string{"PWD=" + c.Dir})
	}
	path, err := lookPath(c.Argv[0], c.Dir, env)
	if err != nil {
		return 0, err
	}
	attr := &syscall.ProcAttr{Dir: c.Dir, Env: env, Sys: sys}
	for _, f := range files {
		attr.Files = append(attr.Files, f.Fd())
	}
	children.Lock()
	defer children.Unlock()
	pid, err := s.slot.fork(path, c.Argv, attr, lane, o)
	if err != nil {
		return 0, &os.PathError{Op: "start", Path: path, Err: err}
	}
	children.running, children.groups = pid, append(children.groups, pid)
	return pid, nil
}

// await waits for pid, and meanwhile reaps orphans as an init would.
func await(pid int, r *wire.Result) {
	for {
		next, queued := nextExit()
		var status syscall.WaitStatus
		var usage syscall.Rusage
		got, err := syscall.Wait4(next, &status, 0, &usage)
		if err == nil && status.Stopped() { // it was left by a traced command
			letGo(got, status)
			continue
		}
		if errors.Is(err, syscall.EINTR) || err == nil && got != pid {
			continue
		}
		ended(r, status, usage, err)
		r.Queued = queued
		return
	}
}

// ended records how the process that was waited for ended.
func ended(r *wire.Result, status syscall.WaitStatus, usage syscall.Rusage, err error) {
	children.Lock()
	children.running = 0
	children.Unlock()
	switch {
	case err != nil:
		r.StartErr = "wait: " + err.Error()
	case status.Signaled():
		r.Signal = cmp.Or(unix.SignalName(status.Signal()), status.Signal().String())
	default:
		r.ExitCode = status.ExitStatus()
	}
	r.CPU, r.MaxRSS = time.Duration(usage.Utime.Nano()+usage.Stime.Nano()), usage.Maxrss*rssUnit
}

func signalRunning(pid int, sig syscall.Signal) {
	children.Lock()
	defer children.Unlock()
	if children.running == pid {
		_ = syscall.Kill(pid, sig)
	}
}

// sweep kills and reaps everything that the commands left behind.
func sweep() {
	children.Lock()
	defer children.Unlock()
	sweepLocked()
}

func sweepLocked() {
	// A killed parent hands its children to the agent, so this repeats until none is left.
	for killDescendants(children.groups) {
		pid, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil)
		if errors.Is(err, syscall.ECHILD) {
			break
		}
		if pid <= 0 {
			time.Sleep(200 * time.Microsecond)
		}
	}
	children.groups, children.unswept = nil, false
}
