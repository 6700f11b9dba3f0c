// Package fleet makes one backend of several engines.
//
// A project is built on the first engine and copied to the others. Each slot
// goes to the engine that has the fewest. An engine that stops answering is
// given up for the rest of the command, and the others carry on.
package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"repro/workers"
)

// An Engine is a backend on one machine.
type Engine interface {
	workers.Backend
	workers.Downloader
	// Architecture names the kind of its processors.
	Architecture(ctx context.Context) (string, error)
	// Slots counts the agents from Start that are not closed yet.
	Slots() int
	// Ping returns nil if it answers.
	Ping(ctx context.Context) error
	// Disconnect does not wait. It ends its agents' streams, and fails every present and later call.
	Disconnect()
}

// Options say how a fleet builds, and who hears of it.
type Options struct {
	// Repeat runs a build on every engine, for builds that may change the image outside their snapshot.
	Repeat   bool
	Reporter workers.Reporter
}

// A Backend is several engines. It is safe for concurrent use.
type Backend struct {
	Options
	members []*member
	said    sync.Map

	mu        sync.Mutex
	images    map[string]each[workers.Image]    // by the fleet's own ID
	snapshots map[string]each[workers.Snapshot] // likewise
	fetcher   *member                           // where Download last ran
}

// A member is an engine in a fleet.
type member struct {
	Engine
	name string
	// Backend.mu guards these.
	starting int
	lost     error
}

// each holds every engine's own form of one thing.
type each[T any] map[*member]T

// Check returns why engines cannot work together, if they cannot.
func Check(ctx context.Context, engines []Engine) error {
	var names, kinds []string
	for _, e := range engines {
		name := e.Info().Machine
		kind, err := e.Architecture(ctx)
		switch {
		case err != nil:
			return fmt.Errorf("the engine at %s: %w", name, err)
		case slices.Contains(names, name):
			return fmt.Errorf("the engine at %s is named twice\nName it once", name)
		case len(kinds) > 0 && kind != kinds[0]:
			return fmt.Errorf("the engine at %s is %s and the one at %s is %s, so one build cannot run on both\nName engines of one architecture",
				names[0], kinds[0], name, kind)
		}
		names, kinds = append(names, name), append(kinds, kind)
	}
	return nil
}

// New joins engines that passed Check, and watches them until ctx ends.
func New(ctx context.Context, engines []Engine, options Options) *Backend {
	b := &Backend{Options: options, images: map[string]each[workers.Image]{}, snapshots: map[string]each[workers.Snapshot]{}}
	for _, e := range engines {
		m := &member{Engine: e, name: e.Info().Machine}
		b.members = append(b.members, m)
		go b.watch(ctx, m)
	}
	return b
}

// Info implements workers.Backend.
func (b *Backend) Info() workers.Info {
	info := b.members[0].Info()
	var names []string
	for _, m := range b.members {
		names, info.Local = append(names, m.name), info.Local && m.Info().Local
	}
	info.Machine, info.Machines = strings.Join(names, ","), len(names)
	return info
}

// Start implements workers.Backend. An engine that refuses the slot passes it to the next.
func (b *Backend) Start(ctx context.Context, snapshot workers.Snapshot, limits workers.Limits) (*workers.Agent, error) {
	refused := each[error]{}
	for {
		m, own := b.reserve(snapshot.ID, refused)
		if m == nil {
			return nil, b.whyNone(refused)
		}
		agent, err := m.Start(ctx, own, limits)
		b.mu.Lock()
		m.starting--
		b.mu.Unlock()
		switch {
		case err == nil:
			for other, err := range refused {
				b.sayOnce("refused "+other.name, fmt.Sprintf("the engine at %s refused a worker, which went to another: %v", other.name, err))
			}
			agent.Machine = m.name
			return agent, nil
		case ctx.Err() != nil:
			return nil, err
		case b.answers(ctx, m):
			refused[m] = err
		}
	}
}

// reserve returns the live engine with the fewest slots, and its copy of a snapshot.
func (b *Backend) reserve(snapshot string, except each[error]) (best *member, _ workers.Snapshot) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, m := range b.members {
		if m.lost == nil && except[m] == nil && (best == nil || m.Slots()+m.starting < best.Slots()+best.starting) {
			best = m
		}
	}
	if best != nil {
		best.starting++
	}
	return best, b.snapshots[snapshot][best]
}

// whyNone explains that no engine can do something, since each is lost or has refused.
func (b *Backend) whyNone(refused each[error]) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	var reasons []error
	for _, m := range b.members {
		reasons = append(reasons, m.lost, m.blame(refused[m]))
	}
	if len(refused) > 0 {
		return errors.Join(reasons...)
	}
	return fmt.Errorf("no engine is left: %w\n`repro doctor` checks each", errors.Join(reasons...))
}

// blame adds the engine's name to an error, if there is one.
func (m *member) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("on %s: %w", m.name, err)
}

func (b *Backend) sayOnce(topic, text string) {
	if _, said := b.said.LoadOrStore(topic, true); !said {
		b.Reporter.Status(text)
	}
}
