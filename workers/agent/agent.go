// Package agent runs commands for repro: on the host, in a sandbox or in a
// container. It speaks the wire protocol on its standard input and output.
//
// It imports only the standard library and x/sys, so it builds into one static
// program that runs in any image. In a sandbox or container it is process 1;
// everything that reaches beyond its own children is refused otherwise.
package agent

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"repro/workers/wire"
)

// The first argument selects what the program does. repro itself accepts each,
// so it can stand in for the agent on its own platform.
const (
	ServeArg  = "--repro-agent"
	ProbeArg  = "--repro-probe"
	TetherArg = "--repro-tether"
	traceArg  = "--repro-trace"
)

// Main runs the agent if the process was started as one, and then exits.
func Main() {
	if len(os.Args) > 5 && os.Args[1] == traceArg {
		becomeTraced(os.Args[2:])
	}
	if len(os.Args) > 3 && os.Args[1] == TetherArg {
		becomeTethered(os.Args[2], os.Args[3:])
	}
	if len(os.Args) != 2 {
		return
	}
	switch os.Args[1] {
	case ServeArg:
		serve()
	case ProbeArg:
		probe()
		os.Exit(0)
	}
}

// A server holds what one agent has been told so far.
type server struct {
	conn    *wire.Conn
	loans   chan wire.Loan
	keys    chan wire.Text
	tunnels *wire.Tunnels
	setup   wire.Setup
	env     []string
	slot    slot
}

func isInit() bool { return os.Getpid() == 1 }

// keepTime gives the agent a second processor, so that copying a test's output does not delay work that is timed.
func keepTime() { runtime.GOMAXPROCS(2) }

func serve() {
	// Children inherit affinity, capabilities and namespaces from the thread that forks them.
	runtime.LockOSThread()
	// Beside an idle processor, the runtime polls for 10 ms whenever the agent waits for a test, on that test's quota.
	runtime.GOMAXPROCS(1)
	adoptOrphans()
	go handleSignals()

	conn := wire.NewConn(os.Stdin, os.Stdout)
	s := &server{conn: conn, loans: make(chan wire.Loan, 1), keys: make(chan wire.Text, 64), tunnels: wire.NewTunnels(conn), env: os.Environ()}
	requests := make(chan wire.Frame, 1)
	go func() {
		for {
			f, err := conn.Receive()
			switch {
			case err != nil:
				exit()
			case f.Ping:
				go func() { _ = conn.Send(f) }()
			case f.Tunnel != nil:
				s.tunnels.Handle(f.Tunnel, nil)
			case f.Loan != nil:
				s.loans <- *f.Loan
			case f.Keys != nil:
				s.passKeys(*f.Keys)
			default:
				requests <- f
			}
		}
	}()
	for f := range requests {
		reply, err := s.handle(f)
		if err != nil {
			reply.Err = err.Error()
		}
		if conn.Send(wire.Frame{Reply: &reply}) != nil {
			exit()
		}
	}
}

func (s *server) handle(f wire.Frame) (reply wire.Reply, err error) {
	needsInit := f.Jail != nil || f.Seal != nil || f.Shell != nil || f.Setup != nil && f.Setup.Isolated
	switch {
	case needsInit && !isInit():
		err = errors.New("the agent is not alone in its process namespace")
	case f.Jail != nil:
		err = s.slot.jail(*f.Jail)
	case f.Setup != nil:
		reply.Observed, err = s.configure(*f.Setup)
	case f.Attempt != nil:
		reply.Outcome, err = s.attempt(*f.Attempt)
	case f.Shell != nil:
		reply.Outcome.Results = make([]wire.Result, 1)
		reply.Outcome.Results[0], err = s.shell(*f.Shell)
	case f.Seal != nil:
		err = s.slot.seal(*f.Seal)
	case f.Get != "":
		err = s.get(f.Get)
	case f.Put != "":
		err = s.put(f.Put)
	case f.List != nil:
		reply.Stamps, err = FileStamps(f.List.Dir)
	default:
		err = errors.New("empty request")
	}
	return reply, err
}

func (s *server) configure(setup wire.Setup) (wire.Observed, error) {
	s.setup = setup
	s.env = os.Environ()
	if setup.Isolated {
		name := wire.UserName
		if setup.Root && !unprivileged() {
			name = "root"
		}
		s.env = mergeEnv(withoutLocale(s.env), []string{"HOME=" + wire.HomeDir, "USER=" + name})
		if err := s.slot.open(setup); err != nil {
			return wire.Observed{}, err
		}
		for _, port := range setup.Forward {
			if err := s.tunnels.Listen(port); err != nil {
				return wire.Observed{}, fmt.Errorf("forward port %d: %w", port, err)
			}
		}
	}
	s.env = mergeEnv(s.env, setup.Env)
	return s.observe()
}

func (s *server) attempt(a wire.Attempt) (out wire.Outcome, err error) {
	if err := s.slot.place(a.Files); err != nil {
		return out, err
	}
	children.Lock()
	children.unswept = a.Sweep
	children.Unlock()
	watch := s.observerFor(a)
	aligned := false
	for _, c := range a.Commands {
		if !c.Prepares && !aligned {
			s.slot.align(a)
			aligned = true
		}
		stalls := s.stallerFor(c)
		r := s.runWithFiles(c, a, cmp.Or(watch, stalls))
		out.Results = append(out.Results, r)
		if stalls != nil {
			stalls.report(&out)
		}
		if c.Required && r.Failed() {
			break
		}
	}
	if a.Sweep {
		sweep()
	}
	if watch != nil {
		watch.report(&out)
	}
	if out.Left, err = s.slot.restore(a.Keep); err != nil {
		out.Spent = err.Error()
	}
	return out, nil
}

// passKeys may wait for ever on a command that reads no input. The end of repro is then not heard, but shows in a sandbox when it is written to.
func (s *server) passKeys(text wire.Text) {
	for {
		select {
		case s.keys <- text:
			return
		case <-time.After(time.Second):
			if s.conn.Send(wire.Frame{Screen: &wire.Text{}}) != nil {
				exit()
			}
		}
	}
}

// ask waits for repro's answer.
func (s *server) ask(question wire.Ask) wire.Loan {
	if s.conn.Send(wire.Frame{Ask: &question}) != nil {
		exit()
	}
	return <-s.loans
}

// handleSignals catches rather than ignores, because children inherit ignored
// signals. Process 1 hears them only from a test, and carries on.
func handleSignals() {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGPIPE)
	for range signals {
		if !isInit() {
			exit()
		}
	}
}

func exit() {
	children.Lock() // never released: nothing may start from here on
	if children.running != 0 || children.unswept {
		sweepLocked()
	}
	os.Exit(0)
}
