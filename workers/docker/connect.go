package docker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/docker/cli/cli/command"
	"github.com/docker/cli/cli/config"
	cliflags "github.com/docker/cli/cli/flags"
	"github.com/moby/moby/client"
	"github.com/spf13/pflag"
)

// choosing guards the docker command's settings, which are global.
var choosing sync.Mutex

// connect chooses the engine as the docker command would, and makes its clients.
func (b *Backend) connect() (err error) {
	choosing.Lock()
	defer choosing.Unlock()
	flags, cli := pflag.NewFlagSet("", pflag.ContinueOnError), cliflags.NewClientOptions()
	cli.InstallFlags(flags)
	cli.SetDefaultOptions(flags)
	if strings.Contains(b.Engine, "://") {
		cli.Hosts = []string{b.Engine}
	} else {
		cli.Context = b.Engine
	}
	b.config = config.LoadDefaultConfigFile(io.Discard)
	base, err := command.NewAPIClientFromFlags(cli, b.config)
	if err != nil {
		return err
	}
	b.machine, b.link = base.DaemonHost(), newLink()
	if strings.HasPrefix(b.machine, "http://") {
		if b.machine, err = chosenURL(cli); err != nil {
			return err
		}
	}
	// Pings have a connection of their own, so that a busy engine does not seem silent.
	dial, dialPing := dialer(base.Dialer()), dialer(base.Dialer())
	var err1, err2, err3, err4 error
	if strings.HasPrefix(b.machine, "ssh://") {
		dial, err1 = sshDialer(b.machine)
		dialPing, err2 = sshDialer(b.machine)
	}
	b.pinger, err3 = b.link.client(base, b.config.HTTPHeaders, dialPing)
	b.api, err4 = b.link.client(base, b.config.HTTPHeaders, func(ctx context.Context) (net.Conn, error) {
		conn, err := dial(ctx)
		if err != nil { // an engine that is shutting down still answers on old connections
			_ = b.pinger.Close()
		}
		return conn, err
	})
	return errors.Join(err1, err2, err3, err4)
}

// Ping returns nil if the engine answers.
func (b *Backend) Ping(ctx context.Context) error {
	_, err := b.pinger.Ping(ctx, client.PingOptions{})
	return err
}

// Disconnect ends every connection to the engine, and refuses new ones.
func (b *Backend) Disconnect() { b.link.cut(errors.New("repro has given this engine up")) }

// outlast gives up an engine that is frozen, since a build or a pull has no time limit. With no other to turn to,
// it is patient, and lets one that refuses connections come back. It counts pings, as repro itself may be suspended.
func (b *Backend) outlast() {
	const pings, patience = 6, 20 * time.Second
	for silent := 0; silent < pings; {
		ctx, cancel := context.WithTimeout(b.link.open, patience)
		if silent++; b.Ping(ctx) == nil || ctx.Err() == nil {
			silent = 0
		}
		<-ctx.Done()
		if cancel(); b.link.open.Err() != nil {
			return
		}
	}
	why := fmt.Errorf("the engine at %s was silent for %s", b.machine, pings*patience)
	b.Reporter.Status(why.Error())
	b.link.cut(why)
}
