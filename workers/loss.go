package workers

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"repro/workers/wire"
)

var (
	// ErrLost is for a worker that ended during a request. Another may well do the work.
	ErrLost = errors.New("the worker stopped")
	// ErrOutOfMemory is for one that its own work ended, where the kernel kills all of a worker or none of it.
	ErrOutOfMemory = errors.New("the worker ran out of memory")
	// ErrNoRoom is for one that could start if others ended.
	ErrNoRoom = errors.New("there is no room for another worker")
)

// Ended reports whether the worker is known to be gone.
func (a *Agent) Ended() bool { return a.ended.Load() }

// loss closes a worker whose stream has ended, and says why it did.
func (a *Agent) loss() error {
	defer a.Close()
	if a.OutOfMemory != nil && a.OutOfMemory() {
		return ErrOutOfMemory
	}
	return fmt.Errorf("%w%s", ErrLost, strings.TrimRight(" "+a.stderr.String(), " \n"))
}

// Watch closes the worker once it has been silent for a time, where no broken stream would show that its machine is gone.
// Without it, only silence during a request counts.
func (a *Agent) Watch(limit time.Duration) { go a.watch(context.Background(), limit) }

func (a *Agent) watch(ctx context.Context, limit time.Duration) {
	const pings = 5
	// Counting pings, and not time, is proof against repro itself being suspended.
	for unanswered, heard := 0, a.heard.Load(); !a.Ended(); unanswered++ {
		select {
		case <-ctx.Done():
			return
		case <-time.After(limit / pings):
		}
		if now := a.heard.Load(); now != heard {
			unanswered, heard = 0, now
		}
		if unanswered == pings {
			_, _ = fmt.Fprintf(a.stderr, "answering for %s", limit)
			a.Close()
			return
		}
		go func() { _ = a.conn.Send(wire.Frame{Ping: true}) }()
	}
}

// A pulse is a stream that notes signs of life, also within a frame that takes minutes to cross.
type pulse struct {
	r     io.Reader
	w     io.Writer
	heard *atomic.Int64
}

func (p pulse) Read(data []byte) (int, error) {
	defer p.heard.Add(1)
	return p.r.Read(data)
}

// Write takes no small write for a sign, since a buffer accepts those whatever became of the worker.
func (p pulse) Write(data []byte) (done int, err error) {
	const large = 128 << 10
	for part := range slices.Chunk(data, large) {
		n, err := p.w.Write(part)
		if done += n; err != nil {
			return done, err
		}
		if n == large {
			p.heard.Add(1)
		}
	}
	return done, nil
}
