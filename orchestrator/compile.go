package orchestrator

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"repro/plugins"
	"repro/profiles"
	"repro/workers"
	"repro/workers/wire"
)

// A compilation makes a snapshot that no backend has yet.
type compilation struct {
	*session
	project *project
	image   workers.Image
	source  workers.Source
	profile profiles.Profile
	// kind stands for all that decides the snapshot but the files, and key for those too.
	kind, key string
	built     plugins.Built
}

// A start is what a build is given.
type start struct {
	fetched json.RawMessage
	base    json.RawMessage // for a rebuild, the template that it starts from
	edits   []wire.File     // likewise; their paths begin at the repository
	earlier bool            // it rests on an earlier command's work, and so a failure is not yet the code's
}

var errEarlier = errors.New("the build failed, which may be the fault of what it started from")

// compile saves as much work as earlier commands allow. Only a fresh fetch and a clean checkout can show that a build fails.
func (c *compilation) compile(ctx context.Context) (workers.Snapshot, error) {
	// Commands in one repository share its dependencies, so they fill them in turn.
	lock := flock.New(filepath.Join(c.Deps, ".lock"))
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return workers.Snapshot{}, err
	}
	defer func() { _ = lock.Unlock() }()
	c.announce()
	if fetch, ok := c.earlierFetch(); ok {
		snapshot, err := c.rebuild(ctx, fetch)
		if err != nil && !errors.Is(err, errEarlier) && ctx.Err() == nil {
			snapshot, err = c.fromCheckout(ctx, fetch, true)
		}
		if !errors.Is(err, errEarlier) {
			return snapshot, err
		}
	}
	step, err := c.fetch(ctx, c.project, c.image)
	if err != nil {
		return workers.Snapshot{}, err
	}
	return c.fromCheckout(ctx, fetchRecord{Code: step.Code, State: step.State}, false)
}

func (c *compilation) announce() {
	status := fmt.Sprintf("building %s in %s", c.project.label(), cmp.Or(c.image.Name, "the "+c.backend.Info().Name))
	if c.profile.Delay != "" {
		status += ", with pause sites"
	} else if c.profile.Race {
		status += ", with the race detector"
	}
	c.Progress.Status(status)
}

func (c *compilation) fromCheckout(ctx context.Context, fetch fetchRecord, earlier bool) (workers.Snapshot, error) {
	snapshot, err := c.backend.Build(ctx, c.image, c.source, c.from(start{fetched: fetch.State, earlier: earlier}))
	if err == nil && len(c.built.Failures) == 0 && !c.drifted { // only a whole build shows that a fetch was whole
		if !earlier {
			c.keepFetch(fetch)
		}
		c.keepBase(fetch.Code)
	}
	return snapshot, err
}

// rebuild builds on top of the last snapshot that was made from a clean checkout.
func (c *compilation) rebuild(ctx context.Context, fetch fetchRecord) (workers.Snapshot, error) {
	backend, ok := c.backend.(workers.Rebuilder)
	if !ok {
		return workers.Snapshot{}, errors.ErrUnsupported
	}
	base, edits, err := c.earlierBase(ctx, fetch.Code)
	if err != nil {
		return workers.Snapshot{}, err
	}
	built, err := plugins.Unpack[plugins.Built](c.swapPassed(base.Meta, false))
	if err != nil {
		return workers.Snapshot{}, err
	}
	return backend.Rebuild(ctx, c.image, base, c.from(start{fetched: fetch.State, base: built.Template, edits: edits, earlier: true}))
}

func (c *compilation) from(s start) workers.BuildFunc {
	return func(ctx context.Context, agent *workers.Agent, layout workers.Layout) (string, []byte, error) {
		turn := plugins.Turn{
			Stage: plugins.Build, Layout: plugins.Layout(layout), InImage: c.backend.Info().Images, Race: c.profile.Race, Delay: c.profile.Delay != "", Fetched: s.fetched, Base: s.base,
		}
		for i, f := range s.edits {
			turn.Edited, s.edits[i].Path = append(turn.Edited, f.Path), path.Join(layout.Root, f.Path)
		}
		if err := c.setUp(ctx, agent, layout, s.edits); err != nil {
			return "", nil, err
		}
		step, err := c.stage(ctx, c.project, agent, turn)
		c.built = step.Built
		failed, key := len(step.Built.Failures) > 0, c.key
		if s.earlier && (failed || step.Fault != "") {
			return "", nil, errEarlier
		}
		// A failure is tried afresh each time, and files that changed meanwhile do not match the key.
		if failed || c.drifted {
			key = "once-" + rand.Text()
		}
		return key, c.swapPassed(c.keepable(step.Built), true), err
	}
}

// setUp readies a worker for a build: it writes the edits, or runs the user's setup lines.
func (c *compilation) setUp(ctx context.Context, agent *workers.Agent, layout workers.Layout, edits []wire.File) error {
	base := profiles.Base()
	setup := wire.Setup{Isolated: true, Root: true, Rebuild: len(edits) > 0, Umask: base.Umask, HostNet: c.source.HostNet, Env: base.Environ(c.passedEnv())}
	if _, err := agent.Setup(ctx, setup); err != nil {
		return err
	}
	if len(edits) > 0 {
		_, err := agent.Attempt(ctx, wire.Attempt{Files: edits, Commands: []wire.Command{{}}}, nil)
		return err
	}
	for _, line := range c.Setup {
		if r, err := agent.Run(ctx, c.script(line, layout)); err != nil || r.Failed() {
			return cmp.Or(err, scriptError("setup", line, r))
		}
	}
	return nil
}
