package workers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"repro/workers/wire"
)

// silenceGrace is how long an agent may ignore pings during a request, and how far past its commands' time limits it may reply.
const silenceGrace = 2 * time.Minute

// An Agent is a connection to one worker. It takes one request at a time.
type Agent struct {
	// Machine is where it runs, for a backend that has several.
	Machine string
	// Keep, which a Downloader may set, is to be called once the download is complete.
	Keep func(context.Context) error
	// OutOfMemory, if set, reports whether a worker that has stopped was killed whole at its memory limit.
	OutOfMemory func() bool

	ended   atomic.Bool
	heard   atomic.Int64 // signs of life
	conn    *wire.Conn
	tunnels *wire.Tunnels
	replies chan wire.Reply // closed when the stream ends
	stderr  *Tail
	stop    func()

	mu      sync.Mutex
	forward []int
	lender  Lender       // set during an attempt that may borrow
	screen  func([]byte) // set during a stream
}

// Connect speaks to an agent over r and w. stop must end w, and return once the
// worker is gone. stderr, which may be nil, explains a worker that died.
func Connect(r io.Reader, w io.Writer, stderr *Tail, stop func()) *Agent {
	a := &Agent{replies: make(chan wire.Reply, 1), stderr: cmp.Or(stderr, &Tail{}), stop: sync.OnceFunc(stop)}
	stream := pulse{r, w, &a.heard}
	a.conn = wire.NewConn(stream, stream)
	a.tunnels = wire.NewTunnels(a.conn)
	go a.receive()
	return a
}

func (a *Agent) receive() {
	defer close(a.replies)
	defer a.tunnels.Close()
	defer a.ended.Store(true)
	for {
		f, err := a.conn.Receive()
		switch {
		case err != nil:
			return
		case f.Tunnel != nil:
			a.tunnels.Handle(f.Tunnel, a.dial)
		case f.Ask != nil || f.Screen != nil:
			a.serve(f)
		case f.Reply != nil:
			select {
			case a.replies <- *f.Reply:
			default: // an answer to nothing
				return
			}
		}
	}
}

// A Lender answers a worker's question for a file.
type Lender func(wire.Ask) wire.Loan

// serve lends nothing and shows nothing unless repro is waiting for that, whatever the worker sends.
func (a *Agent) serve(f wire.Frame) {
	a.mu.Lock()
	lender, screen := a.lender, a.screen
	a.mu.Unlock()
	switch {
	case f.Ask != nil && lender != nil:
		_ = a.conn.Send(wire.Frame{Loan: new(lender(*f.Ask))})
	case f.Screen != nil && screen != nil:
		screen(f.Screen.Data)
	}
}

// dial refuses any port that the user did not list, whatever the worker asks for.
func (a *Agent) dial(port int) (net.Conn, error) {
	a.mu.Lock()
	allowed := slices.Contains(a.forward, port)
	a.mu.Unlock()
	if !allowed {
		return nil, fmt.Errorf("port %d is not forwarded", port)
	}
	return net.DialTimeout("tcp", net.JoinHostPort("localhost", strconv.Itoa(port)), 10*time.Second)
}

// Close ends the worker and everything in it.
func (a *Agent) Close() {
	a.ended.Store(true)
	a.stop()
}

// call closes the worker if it gives no answer, since its state is then unknown.
func (a *Agent) call(ctx context.Context, f wire.Frame) (wire.Reply, error) {
	return a.callThen(ctx, f, nil)
}

// callThen starts sent, if that is set, once the request is on its way.
func (a *Agent) callThen(ctx context.Context, f wire.Frame, sent func()) (wire.Reply, error) {
	defer context.AfterFunc(ctx, a.Close)()
	pending, answered := context.WithCancel(ctx)
	defer answered()
	go a.watch(pending, silenceGrace)
	// A broken stream shows as closed replies, together with its reason.
	if _ = a.conn.Send(f); sent != nil {
		go sent()
	}
	select {
	case reply, ok := <-a.replies:
		switch {
		case ok && reply.Err != "":
			return reply, errors.New(reply.Err)
		case ok:
			return reply, nil
		case ctx.Err() == nil:
			return reply, a.loss()
		}
	case <-ctx.Done():
	}
	a.Close()
	return wire.Reply{}, context.Cause(ctx)
}

// Jail has a sandbox's agent build its root file system.
func (a *Agent) Jail(ctx context.Context, jail wire.Jail) error {
	_, err := a.call(ctx, wire.Frame{Jail: &jail})
	return err
}

// Setup applies a profile, and returns what a test would observe.
func (a *Agent) Setup(ctx context.Context, setup wire.Setup) (wire.Observed, error) {
	a.mu.Lock()
	a.forward = setup.Forward
	a.mu.Unlock()
	reply, err := a.call(ctx, wire.Frame{Setup: &setup})
	return reply.Observed, err
}

// Attempt runs commands. An error is the harness's fault, never theirs. With a lender, they may borrow files.
func (a *Agent) Attempt(ctx context.Context, attempt wire.Attempt, lender Lender) (wire.Outcome, error) {
	a.mu.Lock()
	a.lender, attempt.Borrow = lender, lender != nil
	a.mu.Unlock()
	if !slices.ContainsFunc(attempt.Commands, func(c wire.Command) bool { return c.Timeout == 0 }) {
		limit := silenceGrace
		for _, c := range attempt.Commands {
			limit += c.Timeout
		}
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, limit, errors.New("the worker went silent"))
		defer cancel()
	}
	reply, err := a.call(ctx, wire.Frame{Attempt: &attempt})
	if n := len(reply.Outcome.Results); err == nil && (n == 0 || n > len(attempt.Commands)) {
		err = fmt.Errorf("the worker gave %d results for %d commands", n, len(attempt.Commands))
	}
	return reply.Outcome, err
}

// Run runs one command of a build.
func (a *Agent) Run(ctx context.Context, command wire.Command) (wire.Result, error) {
	out, err := a.Attempt(ctx, wire.Attempt{Commands: []wire.Command{command}}, nil)
	if err != nil {
		return wire.Result{}, err
	}
	return out.Results[0], nil
}

// Shell runs a command that reads keys and writes to screen, and returns how it ended.
func (a *Agent) Shell(ctx context.Context, shell wire.Shell, keys io.Reader, screen io.Writer) (wire.Result, error) {
	reply, err := a.stream(ctx, wire.Frame{Shell: &shell}, keys, screen)
	if err != nil || len(reply.Outcome.Results) != 1 {
		return wire.Result{}, cmp.Or(err, errors.New("the worker gave no result"))
	}
	return reply.Outcome.Results[0], nil
}

// Get writes a folder of the worker's as a tar archive. That is the worker's word, so never unpack it on the host.
func (a *Agent) Get(ctx context.Context, dir string, archive io.Writer) error {
	_, err := a.stream(ctx, wire.Frame{Get: dir}, nil, archive)
	return err
}

// Put unpacks a tar archive, as agent.Pack writes them, into a folder of the worker's.
func (a *Agent) Put(ctx context.Context, dir string, archive io.Reader) error {
	_, err := a.stream(ctx, wire.Frame{Put: dir}, archive, nil)
	return err
}

// stream is call for a request that reads from in and writes to out. An error of either ends the worker.
func (a *Agent) stream(ctx context.Context, f wire.Frame, in io.Reader, out io.Writer) (wire.Reply, error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	a.mu.Lock()
	a.screen = func(data []byte) {
		if out == nil || ctx.Err() != nil {
			return
		}
		if _, err := out.Write(data); err != nil {
			fail(err)
		}
	}
	a.mu.Unlock()
	return a.callThen(ctx, f, func() {
		for buf, err := make([]byte, 256<<10), error(nil); err == nil && in != nil; {
			var n int
			if n, err = in.Read(buf); err != nil && !errors.Is(err, io.EOF) && f.Shell == nil {
				fail(err)
			}
			err = cmp.Or(a.conn.Send(wire.Frame{Keys: &wire.Text{Data: buf[:n], EOF: err != nil}}), err)
		}
	})
}

// Seal ends a build. With image set, the worker can then be committed.
func (a *Agent) Seal(ctx context.Context, image bool) error {
	_, err := a.call(ctx, wire.Frame{Seal: &wire.Seal{Image: image, CacheLimit: MaxKept}})
	return err
}

// List returns the stamp of each file below dir in the worker.
func (a *Agent) List(ctx context.Context, dir string) (map[string]wire.Stamp, error) {
	reply, err := a.call(ctx, wire.Frame{List: &wire.List{Dir: dir}})
	return reply.Stamps, err
}
