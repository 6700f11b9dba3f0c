// Package host runs attempts on the developer's machine as it is: in the real
// tree, with the user's variables and build caches, and with no limits.
package host

import (
	"context"
	"os"

	"repro/workers"
)

// A Backend is the developer's machine.
type Backend struct {
	Agent   string // the agent's program
	Root    string // the working tree
	Scratch string // a folder for build output, which the caller removes
}

// Info implements workers.Backend.
func (Backend) Info() workers.Info { return workers.Info{Name: "host", Machine: "local"} }

// Resolve implements workers.Backend.
func (Backend) Resolve(context.Context, workers.Need) (workers.Image, error) {
	return workers.Image{}, nil
}

// Find finds nothing: what a build in the real tree depends on is for its tool to know.
func (Backend) Find(context.Context, string, workers.Source) (workers.Snapshot, bool) {
	return workers.Snapshot{}, false
}

// Build implements workers.Backend.
func (b Backend) Build(ctx context.Context, _ workers.Image, _ workers.Source, build workers.BuildFunc) (workers.Snapshot, error) {
	out, err := os.MkdirTemp(b.Scratch, "out")
	if err != nil {
		return workers.Snapshot{}, err
	}
	snapshot := workers.Snapshot{Layout: workers.Layout{Root: b.Root, Out: out}}
	agent, err := b.Start(ctx, snapshot, workers.Limits{})
	if err != nil {
		return snapshot, err
	}
	defer agent.Close()
	_, snapshot.Meta, err = build(ctx, agent, snapshot.Layout)
	return snapshot, err
}

// Start implements workers.Backend.
func (b Backend) Start(context.Context, workers.Snapshot, workers.Limits) (*workers.Agent, error) {
	return workers.Spawn(workers.Local(b.Agent), nil)
}
