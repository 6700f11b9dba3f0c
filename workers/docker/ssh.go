package docker

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"

	"github.com/docker/cli/cli/command"
	"github.com/docker/cli/cli/connhelper"
	dockercontext "github.com/docker/cli/cli/context/docker"
	cliflags "github.com/docker/cli/cli/flags"
	"golang.org/x/sync/semaphore"
)

// maxLogins at once leave room for others below sshd's MaxStartups, which drops connections from the tenth.
const maxLogins = 4

// chosenURL returns the URL that the options lead to. For ssh, the client knows only a dummy.
func chosenURL(options *cliflags.ClientOptions) (string, error) {
	cli, err := command.NewDockerCli(command.WithCombinedStreams(io.Discard))
	if err == nil {
		err = cli.Initialize(options)
	}
	if err != nil {
		return "", err
	}
	stored, err := cli.ContextStore().GetMetadata(cli.CurrentContext())
	if err != nil {
		return "", err
	}
	endpoint, err := dockercontext.EndpointFromContext(stored)
	return endpoint.Host, err
}

// sshDialer starts an ssh for each connection, with a few logging in at a time. None of them may prompt.
func sshDialer(url string) (dialer, error) {
	helper, err := connhelper.GetConnectionHelperWithSSHOpts(url, []string{"-o", "BatchMode=yes"})
	if err != nil {
		return nil, err
	}
	logins := semaphore.NewWeighted(maxLogins)
	return func(ctx context.Context) (net.Conn, error) {
		if err := logins.Acquire(ctx, 1); err != nil {
			return nil, err
		}
		defer logins.Release(1)
		conn, err := helper.Dialer(ctx, "", "")
		if err != nil {
			return nil, err
		}
		defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
		if err := greet(conn); err != nil {
			_ = conn.Close()
			return nil, err
		}
		return conn, nil
	}, nil
}

// greet waits for an answer from the engine, the only sign that ssh has logged in.
func greet(conn net.Conn) error {
	// If ssh has already ended, the read says why.
	_, _ = io.WriteString(conn, "HEAD /_ping HTTP/1.1\r\nHost: docker\r\n\r\n")
	in := bufio.NewReader(conn)
	if _, err := in.Peek(1); err != nil {
		return err
	}
	response, err := http.ReadResponse(in, &http.Request{Method: http.MethodHead})
	if err != nil {
		return fmt.Errorf("ssh printed something other than the engine's answer: %w", err)
	}
	return response.Body.Close()
}
