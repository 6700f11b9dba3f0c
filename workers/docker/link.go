package docker

import (
	"cmp"
	"context"
	"net"
	"net/http"

	"github.com/moby/moby/client"
)

// maxCalls bounds the calls that are under way at once, so that a burst reuses connections.
const maxCalls = 16

type dialer func(context.Context) (net.Conn, error)

// A link makes connections to an engine, and can end them all at once. Nothing
// less frees a caller from a frozen engine: some of the client's calls heed no context.
type link struct {
	open context.Context
	cut  context.CancelCauseFunc
}

func newLink() link {
	open, cut := context.WithCancelCause(context.Background())
	return link{open, cut}
}

// client returns one like base whose connections come from dial, which does any TLS, and belong to the link.
func (l link) client(base client.APIClient, headers map[string]string, dial dialer) (*client.Client, error) {
	transport := &http.Transport{
		MaxConnsPerHost: maxCalls, MaxIdleConnsPerHost: maxCalls, DisableCompression: true,
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) { return l.dial(ctx, dial) },
	}
	return client.New(
		client.WithHost(base.DaemonHost()), client.WithHTTPClient(&http.Client{Transport: transport, CheckRedirect: client.CheckRedirect}),
		client.WithHTTPHeaders(headers), client.WithAPIVersionFromEnv(),
	)
}

func (l link) dial(ctx context.Context, dial dialer) (net.Conn, error) {
	if err := context.Cause(l.open); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(l.open, cancel)()
	var conn net.Conn
	done := make(chan error)
	go func() {
		var err error
		conn, err = dial(ctx)
		select {
		case done <- err:
		case <-ctx.Done():
			if err == nil {
				_ = conn.Close()
			}
		}
	}()
	select {
	case <-ctx.Done():
		return nil, cmp.Or(context.Cause(l.open), ctx.Err())
	case err := <-done:
		if err != nil {
			return nil, err
		}
		return linked{conn, l.open, context.AfterFunc(l.open, func() { _ = conn.Close() })}, nil
	}
}

type linked struct {
	net.Conn
	open   context.Context
	forget func() bool
}

// Read says why the link was cut.
func (c linked) Read(data []byte) (int, error) {
	n, err := c.Conn.Read(data)
	if err != nil {
		err = cmp.Or(context.Cause(c.open), err)
	}
	return n, err
}

// Close leaves a connection alone that the link is already closing.
func (c linked) Close() error {
	if c.forget() {
		return c.Conn.Close()
	}
	return nil
}
