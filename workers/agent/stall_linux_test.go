package agent

import (
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"repro/workers/wire"
)

const (
	playArg = "--play"
	begins  = "a test begins"
	forever = time.Hour
)

func init() {
	if len(os.Args) > 1 && os.Args[1] == playArg {
		runtime.LockOSThread()
	}
}

func TestMain(m *testing.M) {
	Main()
	if len(os.Args) > 1 && os.Args[1] == playArg {
		play(os.Args[2:])
		os.Exit(0)
	}
	os.Exit(m.Run())
}

// play is the traced child. It takes its steps on its first thread.
func play(steps []string) {
	var child int
	var pipe [2]int
	done := make(chan bool)
	for _, step := range steps {
		switch verb, rest, _ := strings.Cut(step, " "); verb {
		case "begin":
			fmt.Println(begins)
		case "say":
			fmt.Println(rest)
		case "sh":
			child, _ = syscall.ForkExec("/bin/sh", []string{"sh", "-c", rest}, &syscall.ProcAttr{Env: os.Environ(), Files: []uintptr{0, 1, 2}})
		case "kill":
			_ = syscall.Kill(child, syscall.SIGKILL)
		case "wait":
			for _, err := syscall.Wait4(child, nil, 0, nil); err == syscall.EINTR; {
				_, err = syscall.Wait4(child, nil, 0, nil)
			}
		case "sleep":
			left := unix.NsecToTimespec(50e6)
			for err := error(unix.EINTR); err != nil; {
				err = unix.Nanosleep(&left, &left)
			}
		case "pool": // a named thread that is already waiting when the test begins
			_ = syscall.Pipe(pipe[:])
			go func() {
				runtime.LockOSThread()
				_ = os.WriteFile("/proc/thread-self/comm", []byte(rest), 0)
				done <- true
				for n := 0; n < 1; {
					n, _ = unix.Poll([]unix.PollFd{{Fd: int32(pipe[0]), Events: unix.POLLIN}}, -1)
				}
				_ = unix.Sendto(-1, nil, 0, nil)
				fmt.Println("pool")
				done <- true
			}()
			<-done
		case "submit":
			_ = syscall.Close(pipe[1])
			<-done
		case "signal":
			caught := make(chan os.Signal, 1)
			signal.Notify(caught, syscall.SIGUSR1)
			_ = syscall.Kill(os.Getpid(), syscall.SIGUSR1)
			fmt.Println(<-caught)
		case "exec":
			_ = syscall.Exec("/bin/sh", []string{"sh", "-c", rest}, nil)
		case "exec-aside":
			go play([]string{"exec " + rest})
		}
	}
}

func playing(plan wire.Stalls, steps ...string) wire.Command {
	return wire.Command{Argv: append([]string{selfPath(), playArg}, steps...), Stalls: &plan, Timeout: time.Minute, Env: []string{"GODEBUG=asyncpreemptoff=1"}}
}

func holding(site string, length time.Duration) wire.Stalls {
	return wire.Stalls{Begins: begins, Holds: []wire.Hold{{Site: site, Length: length}}, Allowance: 10 * forever}
}

// stalled runs commands as a worker would, and returns the last one's result.
func stalled(t *testing.T, commands ...wire.Command) (r wire.Result, visits map[string]wire.Visit) {
	t.Helper()
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	setup := wire.Setup{Isolated: true, Root: true}
	s := server{setup: setup, slot: slot{setup: setup}, env: os.Environ()}
	for _, c := range commands {
		o := s.stallerFor(c)
		out := wire.Outcome{Results: []wire.Result{s.run(c, wire.Attempt{}, o)}}
		if o != nil {
			o.report(&out)
		}
		if r = out.Results[0]; r.StartErr != "" || r.TimedOut && c.DumpSignal == 0 {
			t.Fatalf("%+v\n%s", r, r.Log)
		}
	}
	visits = map[string]wire.Visit{}
	for _, v := range r.Visits {
		visits[v.Site] = v
	}
	return r, visits
}

func TestVisitsByRole(t *testing.T) {
	for name, c := range map[string]struct {
		steps []string
		want  map[string]int
	}{
		"children": {
			[]string{"say early", "sh echo early", "wait", "begin", "say a", "sleep", "sh echo a; echo b", "wait", "sh (echo c); :", "wait"},
			map[string]int{
				"test/write": 1, "test/written": 1, "test/slept": 1, "test/spawned": 2, "new1/start": 1, "new1/write": 2,
				"new2/spawned": 1, "new2/write": 0, "new3/write": 1, "new/write": 3, "new/start": 3,
			},
		},
		"repeats": {
			[]string{"begin", "say a", "say b", "sh :", "wait", "begin", "say c", "sh :", "wait"},
			map[string]int{"test/write": 2, "new1/start": 1, "new2/start": 0},
		},
		"many children":   {[]string{"begin", "sh " + strings.Repeat("(:); ", 20) + ":", "wait"}, map[string]int{"new16/start": 1, "new17/start": 0, "new/start": 21}},
		"a pool":          {[]string{"pool worker", "begin", "submit"}, map[string]int{"old/write": 2}},
		"a compiler":      {[]string{"pool C2 CompilerThre", "begin", "submit"}, map[string]int{"old/write": 0}},
		"another process": {[]string{"sh echo " + begins + "; echo a", "wait", "say b"}, map[string]int{"test/write": 1, "old/write": 0, "new/write": 0}},
		"exec":            {[]string{"begin", "say a", "exec echo b"}, map[string]int{"test/write": 2}},
	} {
		t.Run(name, func(t *testing.T) {
			_, visits := stalled(t, playing(wire.Stalls{Begins: begins}, c.steps...))
			for site, want := range c.want {
				if got := visits[site]; got.Count != want || got.Paused != 0 {
					t.Errorf("%s: %+v, want %d visits", site, got, want)
				}
			}
		})
	}
}

func TestStallsWaitForTheTest(t *testing.T) {
	if r, _ := stalled(t, playing(holding("test/write", forever), "say a test beg", "say not "+begins, "sleep")); len(r.Visits) > 0 {
		t.Errorf("before any test: %v", r.Visits)
	}
	if _, visits := stalled(t, playing(wire.Stalls{}, "say a")); visits["test/write"].Count != 1 {
		t.Errorf("without Begins: %v", visits)
	}
}

func TestAHoldMakesAnOrderCertain(t *testing.T) {
	r, _ := stalled(t, playing(holding("new/write", forever), "begin", "sh echo child", "sleep", "say parent", "kill", "wait"))
	if string(r.Log) != begins+"\nparent\n" || r.Failed() {
		t.Errorf("%+v\n%s", r, r.Log)
	}
}

func TestHoldsStayWithinTheAllowance(t *testing.T) {
	plan := wire.Stalls{Begins: begins, Allowance: 50 * time.Millisecond, Holds: []wire.Hold{
		{Site: "test/write", From: 2, To: 3, Length: 10 * time.Millisecond}, {Site: "test/written", From: 4, Length: forever},
	}}
	r, visits := stalled(t, playing(plan, "begin", "say 1", "say 2", "say 3", "say 4", "say 5"))
	if visits["test/write"].Paused != 2 || visits["test/written"].Paused != 1 || r.Wall < plan.Allowance {
		t.Errorf("%v in %v", r.Visits, r.Wall)
	}
}

func TestTheLongerHoldOfTwoRolesApplies(t *testing.T) {
	s := newSites(wire.Stalls{Allowance: 10, Holds: []wire.Hold{{Site: "new/start", Length: 3}, {Site: "new1/start", Length: 6}}})
	for i, want := range []time.Duration{6, 4, 0} {
		if got := s.visit([]string{"new", "new1"}, "start"); got != want {
			t.Errorf("visit %d: %v, want %v", i+1, got, want)
		}
	}
}

func TestStallsKeepSignalsAndExits(t *testing.T) {
	plan := holding("test/write", time.Millisecond)
	if r, _ := stalled(t, playing(plan, "begin", "signal", "exec exit 7")); r.ExitCode != 7 || !strings.Contains(string(r.Log), "user defined signal 1") {
		t.Errorf("a caught signal: %+v", r)
	}
	if r, _ := stalled(t, playing(plan, "begin", "exec kill -TERM $$")); r.Signal != "SIGTERM" {
		t.Errorf("a fatal signal: %+v", r)
	}
	if r, _ := stalled(t, playing(holding("test/slept", forever), "begin", "exec-aside exit 3", "sleep")); r.ExitCode != 3 {
		t.Errorf("exec beside a held thread: %+v", r)
	}
	hung := playing(holding("test/slept", forever), "begin", "sleep")
	hung.Timeout, hung.DumpSignal = 200*time.Millisecond, int(syscall.SIGKILL)
	if r, _ := stalled(t, hung); !r.TimedOut || r.Signal != "SIGKILL" {
		t.Errorf("a timeout: %+v", r)
	}
}

func TestStopsShiftNoVisits(t *testing.T) {
	stops := "sh for i in 1 2 3 4 5; do kill -STOP $PPID; sleep 0.01; kill -CONT $PPID; sleep 0.01; done"
	r, visits := stalled(t, playing(holding("test/slept", 10*time.Millisecond), "begin", stops, "sleep", "sleep", "wait"))
	if got := visits["test/slept"]; got.Count != 2 || got.Paused != 2 || r.Failed() {
		t.Errorf("%+v", r)
	}
}

func TestADaemonIsReleasedAndServed(t *testing.T) {
	file := filepath.Join(t.TempDir(), "written")
	stalled(t,
		playing(holding("new/write", forever), "begin", "sh exec >"+file+" 2>&1; echo a; echo b", "sleep"),
		wire.Command{Argv: []string{"sh", "-c", "until grep -qs b " + file + "; do sleep 0.01; done"}, Timeout: time.Minute},
	)
	if got := readText(file); got != "a\nb\n" {
		t.Errorf("it wrote %q", got)
	}
}
