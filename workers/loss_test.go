package workers

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"repro/workers/wire"
)

// playAgent connects to a worker that answers so many pings, and no request.
func playAgent(pings int) (_ *Agent, die func()) {
	theirIn, ourOut := io.Pipe()
	ourIn, theirOut := io.Pipe()
	go func() {
		for conn := wire.NewConn(theirIn, theirOut); ; {
			f, err := conn.Receive()
			if err != nil {
				return
			}
			if f.Ping && pings > 0 {
				pings--
				_ = conn.Send(f)
			}
		}
	}()
	return Connect(ourIn, ourOut, nil, func() { _, _ = ourOut.Close(), ourIn.Close() }), func() { _ = theirOut.Close() }
}

func TestASilentWorkerIsLost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		agent, _ := playAgent(100)
		began := time.Now()
		agent.Watch(5 * time.Second)
		_, err := agent.Setup(t.Context(), wire.Setup{})
		if waited := time.Since(began); !errors.Is(err, ErrLost) || !agent.Ended() || waited < 100*time.Second || waited > 110*time.Second {
			t.Errorf("%v after %v on the fake clock", err, waited)
		}
	})
}

func TestABuildMayTakeAsLongAsItsWorkerAnswers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		agent, _ := playAgent(1000)
		began := time.Now()
		if _, err := agent.Run(t.Context(), wire.Command{}); !errors.Is(err, ErrLost) || time.Since(began) < 6*time.Hour {
			t.Errorf("%v after %v on the fake clock", err, time.Since(began))
		}
	})
}

func TestAWorkerKilledForItsMemoryIsNotLost(t *testing.T) {
	for killed, want := range map[bool]error{true: ErrOutOfMemory, false: ErrLost} {
		agent, die := playAgent(0)
		agent.OutOfMemory = func() bool { return killed }
		die()
		if _, err := agent.Run(t.Context(), wire.Command{}); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestAnAttemptThatNeverEndsIsLost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		agent, _ := playAgent(1000)
		if _, err := agent.Run(t.Context(), wire.Command{Timeout: time.Second}); err == nil || !agent.Ended() {
			t.Errorf("got %v", err)
		}
	})
}

func TestRubbishFromAnAgentLosesTheAttempt(t *testing.T) {
	agent := Connect(strings.NewReader("Segmentation fault\n"), io.Discard, nil, func() {})
	if _, err := agent.Run(t.Context(), wire.Command{}); !errors.Is(err, ErrLost) {
		t.Errorf("got %v", err)
	}
}

// Whatever a worker sends, a request ends with one result or an error.
func FuzzWorker(f *testing.F) {
	for _, frame := range []wire.Frame{
		{Reply: &wire.Reply{Outcome: wire.Outcome{Results: []wire.Result{{Log: []byte("ok")}}}}}, {Reply: &wire.Reply{}},
		{Tunnel: &wire.Tunnel{}}, {Ask: &wire.Ask{}}, {Screen: &wire.Text{}}, {Ping: true},
	} {
		var stream bytes.Buffer
		_ = wire.NewConn(nil, &stream).Send(frame)
		f.Add(stream.Bytes())
	}
	f.Add([]byte("Segmentation fault\n"))
	f.Fuzz(func(t *testing.T, stream []byte) {
		out, err := Connect(bytes.NewReader(stream), io.Discard, nil, func() {}).Attempt(t.Context(), wire.Attempt{Commands: []wire.Command{{}}}, nil)
		if err == nil && len(out.Results) != 1 {
			t.Errorf("%d results", len(out.Results))
		}
	})
}
