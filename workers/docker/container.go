package docker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/moby/moby/api/pkg/stdcopy"
	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/mount"
	"github.com/moby/moby/api/types/network"
	"github.com/moby/moby/client"

	"repro/workers"
	"repro/workers/agent"
	"repro/workers/wire"
)

// engineTimeout bounds calls that an interrupt must not cut short, because a
// container that was made and never heard of could not be removed.
const engineTimeout = time.Minute

// A spec is a container to run the agent in.
type spec struct {
	image   string
	kind    string
	network string // "" for loopback only
	limits  workers.Limits
	mounts  []mount.Mount
	// fill puts files into the container before it starts.
	fill func(id string) error
}

func hostNetwork(wanted bool) string {
	if wanted {
		return network.NetworkHost
	}
	return ""
}

// Start implements workers.Backend.
func (b *Backend) Start(ctx context.Context, snapshot workers.Snapshot, limits workers.Limits) (*workers.Agent, error) {
	_, slot, err := b.run(ctx, spec{
		image: snapshot.ID, kind: kindSlot, network: hostNetwork(limits.HostNet), limits: limits,
		mounts: []mount.Mount{volume(depsVolume(snapshot.Source), wire.DepsDir, true)},
	})
	return slot, err
}

func (s spec) configs() (*container.Config, *container.HostConfig) {
	config := &container.Config{
		Image: s.image, Entrypoint: []string{wire.AgentPath}, Cmd: []string{agent.ServeArg}, User: "0:0", WorkingDir: "/",
		OpenStdin: true, StdinOnce: true, AttachStdin: true, AttachStdout: true, AttachStderr: true,
		Labels:      labels(s.kind, slotLife),
		StopSignal:  "SIGKILL", // the agent ignores others, and would hold up an engine that is shutting down
		Healthcheck: &container.HealthConfig{Test: []string{"NONE"}},
	}
	host := &container.HostConfig{
		AutoRemove: true, Init: new(false), LogConfig: container.LogConfig{Type: "none"},
		NetworkMode: container.NetworkMode(s.network), Mounts: s.mounts,
		PidsLimit: new(int64(workers.MaxProcesses)), Memory: s.limits.Memory, MemorySwap: s.limits.Memory,
	}
	if s.network == "" {
		// Unlike the network "none" alone, this skips the engine's network hook, much of a start's cost.
		config.NetworkDisabled, config.Hostname, host.NetworkMode = true, wire.Hostname, network.NetworkNone
	}
	if s.limits.CPUs > 0 {
		// NanoCPUs would be refused above the engine's core count, or without a CPU controller.
		host.CPUPeriod = wire.Period.Microseconds()
		host.CPUQuota = int64(math.Round(s.limits.CPUs * float64(host.CPUPeriod)))
	}
	return config, host
}

// run starts a container. Closing the agent returns once the container is gone.
func (b *Backend) run(ctx context.Context, s spec) (id string, _ *workers.Agent, err error) {
	if err := context.Cause(ctx); err != nil {
		return "", nil, err
	}
	steady, cancel := context.WithTimeout(context.WithoutCancel(ctx), engineTimeout)
	defer cancel()
	config, host := s.configs()
	created, err := b.api.ContainerCreate(steady, client.ContainerCreateOptions{Config: config, HostConfig: host})
	if err != nil {
		return "", nil, fmt.Errorf("create a container: %w", err)
	}
	id = created.ID
	defer func() {
		if err != nil {
			b.remove(created.ID)
		}
	}()
	if s.fill != nil {
		if err := s.fill(id); err != nil {
			return "", nil, fmt.Errorf("copy files into a container: %w", err)
		}
	}
	steady, cancel = context.WithTimeout(context.WithoutCancel(ctx), engineTimeout)
	defer cancel()
	stream, err := b.api.ContainerAttach(steady, id, client.ContainerAttachOptions{Stream: true, Stdin: true, Stdout: true, Stderr: true})
	if err != nil {
		return "", nil, fmt.Errorf("attach to a container: %w", err)
	}
	if _, err := b.api.ContainerStart(steady, id, client.ContainerStartOptions{}); err != nil {
		stream.Close()
		return "", nil, fmt.Errorf("start a container: %w", err)
	}
	stdout, demuxed := io.Pipe()
	stderr := &workers.Tail{}
	go func() {
		_, err := stdcopy.StdCopy(demuxed, stderr, stream.Reader)
		_ = demuxed.CloseWithError(errors.Join(io.EOF, err))
	}()
	var slots int64
	if s.kind == kindSlot {
		slots = 1
	}
	b.slots.Add(slots)
	return id, workers.Connect(stdout, stream.Conn, stderr, func() {
		b.slots.Add(-slots)
		stream.Close()
		_ = stdout.Close()
		if !b.awaitRemoval(created.ID, 5*time.Second) {
			b.remove(created.ID)
		}
	}), nil
}

// remove takes a container away by force. One that is already gone is no error.
func (b *Backend) remove(id string) {
	ctx, cancel := context.WithTimeout(context.Background(), engineTimeout/4)
	defer cancel()
	if _, err := b.api.ContainerRemove(ctx, id, client.ContainerRemoveOptions{Force: true, RemoveVolumes: true}); err != nil {
		b.awaitRemoval(id, engineTimeout/4) // it may be removing itself
	}
}

func (b *Backend) awaitRemoval(id string, patience time.Duration) bool {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	wait := b.api.ContainerWait(ctx, id, client.ContainerWaitOptions{Condition: container.WaitConditionRemoved})
	select {
	case <-wait.Result:
		return true
	case err := <-wait.Error:
		return !errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil // unknown to the engine, or the engine is gone
	}
}
