//go:build !linux

package sandbox

import (
	"context"
	"errors"

	"repro/workers"
	"repro/workers/wire"
)

var errNotLinux = errors.New("the sandbox needs Linux; here, start a Docker engine")

// New fails: there are no namespaces on this platform.
func New(context.Context, Options) (*Backend, error) { return nil, errNotLinux }

// Mode says how the sandbox isolates and throttles on this machine.
func (*Backend) Mode() string { return errNotLinux.Error() }

func (*Backend) launch(context.Context, wire.Jail, workers.Toolchain, workers.Limits) (*workers.Agent, error) {
	return nil, errNotLinux
}
