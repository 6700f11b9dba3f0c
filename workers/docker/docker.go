// Package docker runs attempts in containers of a Docker engine.
//
// Nothing of the host is mounted: the agent, the checkout and the dependencies
// are copied in, so a remote engine works like a local one. Each container
// ends with its agent's stream and removes itself.
package docker

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/docker/cli/cli/command"
	"github.com/docker/cli/cli/config"
	"github.com/docker/cli/cli/config/configfile"
	cliflags "github.com/docker/cli/cli/flags"
	"github.com/docker/docker/client"
	"github.com/spf13/pflag"

	"repro/workers"
	"repro/workers/agentbin"
)

// Options choose an engine and say what its downloads may use.
type Options struct {
	// Engine is a URL or a context's name. Without it, the docker command's rules apply.
	Engine   string
	Agents   agentbin.Store
	Scratch  string // a host folder that the caller removes
	Fetch    Fetch
	Reporter workers.Reporter
}

// Fetch is what a container that downloads is given.
type Fetch struct {
	Network string   // a network of the engine; by default its bridge, or else the host's
	Env     []string // NAME=value
	Files   []string // host files to put at the same place below its HOME
}

// A Backend is one engine.
type Backend struct {
	Options
	api     client.APIClient
	config  *configfile.ConfigFile
	machine string

	mu     sync.Mutex
	images map[string]workers.Image // resolved so far, by the name asked for
}

// Named reports whether the user chose the engine for this command, so that
// working without it would not be what they asked for.
func (o Options) Named() bool {
	return o.Engine != "" || os.Getenv(client.EnvOverrideHost) != "" || os.Getenv(command.EnvOverrideContext) != ""
}

// New connects to an engine.
func New(ctx context.Context, options Options) (*Backend, error) {
	flags, cli := pflag.NewFlagSet("", pflag.ContinueOnError), cliflags.NewClientOptions()
	cli.InstallFlags(flags)
	cli.SetDefaultOptions(flags)
	if strings.Contains(options.Engine, "://") {
		cli.Hosts = []string{options.Engine}
	} else {
		cli.Context = options.Engine
	}
	b := &Backend{Options: options, config: config.LoadDefaultConfigFile(io.Discard), images: map[string]workers.Image{}}
	var err error
	if b.api, err = command.NewAPIClientFromFlags(cli, b.config); err != nil {
		return nil, fmt.Errorf("choose a Docker engine: %w\nCheck --engine, DOCKER_HOST and `docker context ls`", err)
	}
	b.machine = b.api.DaemonHost()
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	ping, err := b.api.Ping(ctx)
	if err != nil {
		return nil, fmt.Errorf("the Docker engine at %s does not answer: %w\nStart it, or use --backend sandbox", b.machine, err)
	}
	if ping.OSType != "" && ping.OSType != "linux" {
		return nil, fmt.Errorf("the Docker engine at %s runs %s containers; switch it to Linux ones", b.machine, ping.OSType)
	}
	b.api.NegotiateAPIVersionPing(ping)
	return b, nil
}

// Info implements workers.Backend.
func (b *Backend) Info() workers.Info {
	return workers.Info{Name: "docker", Machine: b.machine, Isolated: true, Images: true, Local: strings.HasPrefix(b.machine, "unix://")}
}

// Describe says what the engine is, and how it throttles.
func (b *Backend) Describe(ctx context.Context) (string, error) {
	info, err := b.api.Info(ctx)
	quotas := "quotas through cgroups"
	if !info.CPUCfsQuota {
		quotas = "quotas by pausing, as it has no CPU controller"
	}
	return fmt.Sprintf("engine %s (API %s) at %s; %d cores; %s", info.ServerVersion, b.api.ClientVersion(), b.machine, info.NCPU, quotas), err
}
