// Package sweep decides how a night's budget is spent on one project: which
// profile and which tests come next. Attempts and hunts come from its caller.
package sweep

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"slices"
	"time"

	"repro/profiles"
)

// A Shard is one of several sweeps that share the work. The zero value is the only one.
type Shard struct{ Index, Of int }

// Owns reports whether a test is the shard's.
func (s Shard) Owns(test string) bool { return s.Of <= 1 || int(hash(test)%uint64(s.Of)) == s.Index-1 }

func hash(parts ...any) uint64 {
	h := fnv.New64a()
	_, _ = fmt.Fprint(h, parts...)
	return h.Sum64() * 0x9e3779b97f4a7c15 >> 16 // FNV's low bits follow those of the last byte
}

// A Test is one that passed the clean pass.
type Test struct {
	Name, Unit string
	Changed    bool
	// Sampled counts its attempts, also in earlier nights.
	Sampled int
}

// A Round is some attempts under one profile, of the given tests or else of all.
type Round struct {
	Profile profiles.Profile
	Tests   []string
	Count   int
	turn    *turn
}

// Steady reports whether the round's profile acts in every attempt or in none.
func (r Round) Steady() bool { return r.turn.steady }

// A turn is one way to spend time.
type turn struct {
	profile profiles.Profile
	weight  float64
	// steady is set if it acts in every attempt or in none, and focused if it takes a few tests at a time.
	steady, focused bool

	attempts int
	spent    time.Duration
}

const (
	// enough attempts under a steady profile leave room for a setting that only makes a failure likely.
	enough = 3
	// batch is the tests of a focused round, and slice the time that a round aims at.
	batch, slice = 20, 2 * time.Second
	// changedWorth is how many times its share of attempts a changed test gets.
	changedWorth = 8
)

// A Planner hands out rounds.
type Planner struct {
	Tests []*Test
	Seed  int64
	turns []*turn
}

// Use sets the profiles. Those with fewest attempts in earlier nights go first, so that a short night takes up where the last one ended.
func (p *Planner) Use(list []profiles.Profile, sampled map[string]int) {
	list = slices.Clone(list)
	slices.SortStableFunc(list, func(a, b profiles.Profile) int { return sampled[a.Name] - sampled[b.Name] })
	for _, profile := range list {
		pausing := profile.Stall+profile.Delay != ""
		t := &turn{profile: profile, weight: 1}
		switch {
		case profile.Order == profiles.OrderShuffle:
			t.weight = 2
		case profile.Delay != "":
			t.weight, t.focused = 8, true
		case pausing:
			t.weight, t.focused = 2, true
		case profile.CPUs > 0 && profile.CPUs < 1:
			p.turns = append(p.turns, &turn{profile: profile, weight: 1, focused: true})
		default:
			t.steady = profile.Cores != 1 && !profile.Race && len(profile.Without("cpus", "cores").Settings()) > 0
		}
		p.turns = append(p.turns, t)
	}
}

// Next returns the round that is furthest behind its share of time. fresh is set while some profile has had none.
func (p *Planner) Next() (r Round, fresh, ok bool) {
	open := slices.DeleteFunc(slices.Clone(p.turns), func(t *turn) bool {
		return t.weight == 0 || t.steady && t.attempts >= enough || t.focused && len(p.Tests) == 0
	})
	if len(open) == 0 {
		return r, false, false
	}
	t := slices.MinFunc(open, func(a, b *turn) int { return cmp.Compare(a.spent.Seconds()/a.weight, b.spent.Seconds()/b.weight) })
	r = Round{Profile: t.profile, Count: 1, turn: t}
	if t.attempts > 0 && !t.steady {
		r.Count = max(1, min(8*t.attempts, 500, int(time.Duration(t.attempts)*slice/max(t.spent, 1))))
	}
	if t.focused {
		r.Tests, r.Count = p.neediest(), max(r.Count, 4) // a first attempt only learns where to pause
	}
	return r, t.attempts == 0, true
}

// neediest returns tests of one unit, since those share a build and a process.
func (p *Planner) neediest() (names []string) {
	need := func(t *Test) int {
		if t.Changed {
			return t.Sampled / changedWorth
		}
		return t.Sampled
	}
	slices.SortFunc(p.Tests, func(a, b *Test) int {
		return cmp.Or(need(a)-need(b), cmp.Compare(hash(p.Seed, a.Name), hash(p.Seed, b.Name)))
	})
	for _, t := range p.Tests {
		if t.Unit == p.Tests[0].Unit && len(names) < batch {
			names = append(names, t.Name)
		}
	}
	return names
}

// Done records a round. One that gave no attempt is not tried again.
func (p *Planner) Done(r Round, attempts int, took time.Duration) {
	if r.turn.attempts, r.turn.spent = r.turn.attempts+attempts, r.turn.spent+took; attempts == 0 && r.Tests == nil {
		r.turn.weight = 0
	}
	for _, t := range p.Tests {
		if slices.Contains(r.Tests, t.Name) {
			t.Sampled += attempts
		}
	}
	if attempts == 0 { // the driver cannot name one of them, or the profile cannot be had
		p.Drop(r.Tests...)
	}
}

// Drop leaves tests out of focused rounds.
func (p *Planner) Drop(names ...string) {
	p.Tests = slices.DeleteFunc(p.Tests, func(t *Test) bool { return slices.Contains(names, t.Name) })
}

// Covered reports whether each profile has had a round.
func (p *Planner) Covered() bool {
	_, fresh, _ := p.Next()
	return !fresh
}

// Retire ends a profile's turns.
func (p *Planner) Retire(r Round) { r.turn.weight = 0 }

// Rotation lists the profiles of a sweep, for a driver that can apply the given factors.
func Rotation(base profiles.Profile, factors []string) (list []profiles.Profile) {
	add := func(name string, pairs ...string) {
		p := base
		if name != base.Name {
			p = base.Without("cpus", "cores")
		}
		for pair := range slices.Chunk(pairs, 2) {
			p, _ = p.With(pair[0], pair[1])
		}
		if p.Name = name; len(pairs) == 0 || !slices.Contains([]string{"order", "repeat", profiles.Stall, profiles.Delay}, pairs[0]) || slices.Contains(factors, pairs[0]) {
			list = append(list, p)
		}
	}
	add(base.Name)
	add("foreign", "timezone", "Pacific/Chatham", "locale", "de_DE.UTF-8", "umask", "077")
	add("shuffled", "order", profiles.OrderShuffle, "scope", profiles.ScopePackage)
	add("one-core", "cores", "1")
	add("starved", "cpus", "0.5")
	add("twice", "repeat", "2")
	add("west", "timezone", "America/Los_Angeles", "locale", "tr_TR.UTF-8", "umask", "000")
	add("root", "user", profiles.UserRoot)
	add("delays", profiles.Delay, profiles.PausesRandom)
	add("stalls", profiles.Stall, profiles.PausesRandom)
	return list
}
