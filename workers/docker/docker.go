// Package docker runs attempts in containers of a Docker engine.
//
// Nothing of the host is mounted: the agent, the checkout and the dependencies
// are copied in, so a remote engine works like a local one. Each container
// ends with its agent's stream and removes itself.
package docker

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/containerd/errdefs"
	"github.com/docker/cli/cli/command"
	"github.com/docker/cli/cli/config/configfile"
	"github.com/moby/moby/client"

	"repro/workers"
	"repro/workers/agentbin"
)

// answerTimeout bounds the first questions to an engine.
const answerTimeout = 15 * time.Second

// Options choose an engine and say what its downloads may use.
type Options struct {
	// Engine is a URL or a context's name. Without it, the docker command's rules apply.
	Engine   string
	Agents   agentbin.Store
	Scratch  string // a host folder that the caller removes
	Fetch    Fetch
	Reporter workers.Reporter
	// Aside runs work that nothing waits for but the end of the command.
	Aside func(func())
	// OneOfSeveral leaves it to the caller to notice an engine that is frozen.
	OneOfSeveral bool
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
	api, pinger client.APIClient
	link        link
	config      *configfile.ConfigFile
	machine     string
	slots       atomic.Int64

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
	b := &Backend{Options: options, images: map[string]workers.Image{}}
	if err := b.connect(); err != nil {
		return nil, fmt.Errorf("choose a Docker engine: %w\nCheck --engine, DOCKER_HOST and `docker context ls`", err)
	}
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	ping, err := b.api.Ping(ctx, client.PingOptions{NegotiateAPIVersion: true})
	if err != nil {
		b.Disconnect()
		remedy := "Start it, or use --backend sandbox"
		switch {
		case errdefs.IsInvalidArgument(err): // it answered, with an API that is too old
			remedy = "Upgrade it to Docker 19.03 or later"
		case strings.HasPrefix(b.machine, "ssh://"):
			remedy = "Check that ssh logs in there without a prompt, and that `docker version` then works"
		case b.OneOfSeveral:
			remedy = "Start it, or leave it out of --engine"
		}
		return nil, fmt.Errorf("the Docker engine at %s does not answer\n%w\n%s", b.machine, err, remedy)
	}
	if ping.OSType != "" && ping.OSType != "linux" {
		return nil, fmt.Errorf("the Docker engine at %s runs %s containers; switch it to Linux ones", b.machine, ping.OSType)
	}
	if !b.OneOfSeveral {
		go b.outlast()
	}
	return b, nil
}

// Info implements workers.Backend.
func (b *Backend) Info() workers.Info {
	return workers.Info{Name: "docker", Machine: b.machine, Images: true, Local: b.local()}
}

// local reports whether the engine is on this machine. Any other gets only what the user listed.
func (b *Backend) local() bool { return strings.HasPrefix(b.machine, "unix://") }

// Architecture names the kind of the engine's processors.
func (b *Backend) Architecture(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	version, err := b.api.ServerVersion(ctx, client.ServerVersionOptions{})
	return version.Arch, err
}

// Slots counts the agents from Start that are not closed yet.
func (b *Backend) Slots() int { return int(b.slots.Load()) }

// Describe says what the engine is, and how it throttles.
func (b *Backend) Describe(ctx context.Context) (string, error) {
	answer, err := b.api.Info(ctx, client.InfoOptions{})
	info := answer.Info
	quotas := "quotas through cgroups"
	if !info.CPUCfsQuota {
		quotas = "quotas by pausing, as it has no CPU controller"
	}
	return fmt.Sprintf("engine %s (API %s) at %s; %d cores; %s", info.ServerVersion, b.api.ClientVersion(), b.machine, info.NCPU, quotas), err
}
