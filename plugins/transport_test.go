package plugins

import (
	"context"
	"errors"
	"net"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/test/bufconn"
)

// A describer answers Describe in its own way.
type describer struct {
	Driver
	answer func(context.Context) (Info, error)
}

func (d describer) Describe(ctx context.Context) (Info, error) { return d.answer(ctx) }

func connect(t *testing.T, answer func(context.Context) (Info, error)) *Client {
	listener, server := bufconn.Listen(1<<16), grpc.NewServer()
	err := (&bridge{driver: describer{&Client{}, answer}}).GRPCServer(nil, server)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	conn, dialErr := grpc.NewClient("passthrough:driver", grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return listener.DialContext(ctx) }))
	if err = errors.Join(err, dialErr); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	return &Client{conn: conn}
}

// overdue is a context in the moment between its deadline and its timer.
type overdue struct{ context.Context }

func (overdue) Deadline() (time.Time, bool) { return time.Unix(1, 0), true }

func TestTheEndOfABudgetIsNoFaultOfTheDriver(t *testing.T) {
	c := connect(t, func(context.Context) (Info, error) { return Info{Name: "quick"}, nil })
	if info, err := c.Describe(overdue{t.Context()}); err != nil || info.Name != "quick" {
		t.Errorf("just past the deadline: %v, %v", info, err)
	}

	ctx, cancel := context.WithCancelCause(t.Context())
	spent := errors.New("the budget ran out")
	c = connect(t, func(context.Context) (Info, error) {
		cancel(spent)
		<-t.Context().Done()
		return Info{}, nil
	})
	if _, err := c.Describe(ctx); !errors.Is(err, spent) {
		t.Errorf("during a call: %v", err)
	}
}
