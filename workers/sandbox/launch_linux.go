package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"

	"repro/workers"
	"repro/workers/wire"
)

// New returns a backend once it has started one sandbox, since only trying
// shows whether this kernel and its security policy allow them.
func New(ctx context.Context, options Options) (*Backend, error) {
	b := &Backend{Options: options, cgroups: findHierarchy(), rootless: os.Geteuid() != 0, extras: systemExtras(ctx, "/etc", systemPath, options.Hidden)}
	err := b.try(ctx)
	if err != nil && !b.rootless {
		b.rootless = true // root within a container may still have user namespaces
		err = b.try(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("the sandbox cannot start: %w\nIt needs root or unprivileged user namespaces "+
			"(on Ubuntu 24.04: sysctl kernel.apparmor_restrict_unprivileged_userns=0). A Docker engine needs neither", err)
	}
	return b, nil
}

func (b *Backend) try(ctx context.Context) error {
	empty, err := os.MkdirTemp(b.Scratch, "try")
	if err != nil {
		return err
	}
	bare := *b
	bare.cgroups = nil
	agent, err := bare.launch(ctx, wire.Jail{Snapshot: empty, Building: true}, workers.Toolchain{}, workers.Limits{})
	if err == nil {
		agent.Close()
	}
	return err
}

// Mode says how the sandbox isolates and throttles on this machine.
func (b *Backend) Mode() string {
	mode := "as root"
	if b.rootless {
		mode = "in a user namespace"
	}
	if b.cgroups.has("cpu") {
		return mode + "; quotas through cgroups"
	}
	return mode + "; quotas by pausing, as no cgroup can be written"
}

func (b *Backend) launch(ctx context.Context, jail wire.Jail, toolchain workers.Toolchain, limits workers.Limits) (*workers.Agent, error) {
	dir, err := os.MkdirTemp(b.Scratch, "slot")
	if err != nil {
		return nil, err
	}
	groups, err := b.cgroups.create(limits)
	cleanup := func() {
		groups.remove()
		_ = workers.RemoveAll(dir)
	}
	if err != nil {
		cleanup()
		return nil, fmt.Errorf("make a cgroup: %w", err)
	}
	cmd := workers.Local(b.Agent)
	cmd.Env, cmd.Dir = environ(toolchain), "/"
	attr := cmd.SysProcAttr
	attr.Cloneflags = syscall.CLONE_NEWNS | syscall.CLONE_NEWPID | syscall.CLONE_NEWIPC | syscall.CLONE_NEWUTS
	if !limits.HostNet {
		attr.Cloneflags |= syscall.CLONE_NEWNET
	}
	if b.rootless {
		attr.Cloneflags |= syscall.CLONE_NEWUSER
		attr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
	agent, err := workers.Spawn(cmd, cleanup)
	if err != nil {
		cleanup()
		return nil, err
	}
	jail.Dir, jail.Cgroups, jail.OwnNet, jail.Rootless = dir, groups, !limits.HostNet, b.rootless
	if err = groups.join(cmd.Process.Pid); err == nil {
		err = agent.Jail(ctx, jail)
	}
	if err != nil {
		agent.Close()
		return nil, errors.Join(context.Cause(ctx), err)
	}
	return agent, nil
}
