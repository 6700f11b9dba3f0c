package hunt

import (
	"context"
	"slices"

	"repro/plugins"
	"repro/profiles"
)

const kindOrder = "order"

// maxPeers keeps the names of tests within what one command line holds.
const maxPeers = 1000

// leftovers runs the target where it ran before.
func (h *hunter) leftovers(ctx context.Context, shows func(Attempt) bool) ([]*change, error) {
	changes, err := h.leftBehind(ctx)
	if err != nil {
		return nil, err
	}
	return h.showing(ctx, shows, changes)
}

// leftBehind returns a change for each file that an attempt leaves.
func (h *hunter) leftBehind(ctx context.Context) ([]*change, error) {
	c := h.base
	c.Keep = true
	b, err := h.try(ctx, c, 1, nil)
	if err != nil || len(b.Attempts) == 0 {
		return nil, err
	}
	return h.fileChanges(b.Attempts[0].Left, true), nil
}

// helpers looks for other tests after which the target behaves otherwise.
func (h *hunter) helpers(ctx context.Context, shows func(Attempt) bool) ([]*change, error) {
	if !h.varies("scope") || h.Test == "" {
		return nil, nil
	}
	if found, err := h.showing(ctx, shows, []*change{h.neighbours(0)}); err != nil || len(found) > 0 || !h.varies("order") {
		return found, err
	}
	shuffles := 8
	if len(h.clean.Attempts) == 0 { // a suite has just failed, so an order is likely
		shuffles = shuffleFill
	}
	b, err := h.try(ctx, h.base.with(h.shuffled()), shuffles, shows)
	if i := slices.IndexFunc(b.Attempts, shows); i >= 0 {
		return []*change{h.neighbours(b.Attempts[i].Seed)}, err
	}
	return nil, err
}

// shuffled runs the target's package in another order each time.
func (h *hunter) shuffled() *change {
	c := h.neighbours(0)
	c.name, c.phrase, c.seeded = profiles.OrderShuffle, "in a shuffled package", h.neighbours
	c.apply = func(c *Condition) { c.Profile.Scope, c.Profile.Order = profiles.ScopePackage, profiles.OrderShuffle }
	return c
}

// pinSeed replaces each change that differs from attempt to attempt with what it was in one of them.
func pinSeed(changes []*change, seed int64) []*change {
	pinned := slices.Clone(changes)
	for i, c := range pinned {
		if c.seeded != nil {
			pinned[i] = c.seeded(seed)
		}
	}
	return pinned
}

func inOrder(c *Condition, seed int64) {
	if seed != 0 {
		c.Profile.Order, c.Seed = profiles.OrderShuffle, seed
	}
}

// neighbours runs the target's package in the order of a seed or, for 0, as declared.
func (h *hunter) neighbours(seed int64) *change {
	c := &change{kind: kindOrder, name: "its package", phrase: "after other tests of its package", apply: func(c *Condition) {
		c.Profile.Scope = profiles.ScopePackage
		inOrder(c, seed)
	}}
	c.parts = func(ctx context.Context, c Condition) (parts []*change, err error) {
		c.All = true
		b, err := h.try(ctx, c, 1, nil)
		if err != nil || len(b.Attempts) == 0 {
			return nil, err
		}
		for _, name := range peersOf(*h.focus, b.Attempts[0]) {
			parts = append(parts, peer(name, seed))
		}
		return parts, nil
	}
	return c
}

func peer(name string, seed int64) *change {
	c := &change{kind: kindOrder, name: name, phrase: "after " + name, apply: func(c *Condition) {
		c.Peers = append(c.Peers, name)
		inOrder(c, seed)
	}}
	if seed != 0 {
		c.simpler = []*change{peer(name, 0)}
	}
	return c
}

// peersOf lists the other tests of an attempt, those before the target first.
func peersOf(target string, a Attempt) (peers []string) {
	parents := map[string]string{}
	for _, c := range a.Cases {
		parents[c.Test] = c.Parent
	}
	before := -1
	for _, c := range a.Cases {
		name := c.Test
		for isCase(name, parents[name]) && !isCase(target, parents[name]) {
			name = parents[name]
		}
		switch {
		case name == target || isCase(name, target):
			before = max(before, len(peers))
		case !c.Group && c.Status != plugins.Skipped && c.Test != c.Unit && (len(peers) == 0 || peers[len(peers)-1] != name):
			peers = append(peers, name)
		}
	}
	first := max(0, before-maxPeers)
	return peers[first:min(len(peers), first+maxPeers)]
}
