package agent

import (
	"cmp"
	"slices"
	"time"

	"repro/workers/wire"
)

// sites counts visits, and shares out the allowance among those that are to be held.
type sites struct {
	holds     []wire.Hold
	allowance time.Duration
	reached   map[string]*site
}

type site struct {
	wire.Visit
	visits int // within this test
	holds  []wire.Hold
}

func newSites(plan wire.Stalls) *sites {
	return &sites{holds: plan.Holds, allowance: plan.Allowance, reached: map[string]*site{}}
}

// restart numbers visits from 1 again.
func (s *sites) restart() {
	for _, at := range s.reached {
		at.visits = 0
	}
}

// visit counts a moment for each of a thread's roles, and returns the longest hold that applies.
func (s *sites) visit(roles []string, moment string) (length time.Duration) {
	for _, role := range roles {
		at := s.named(role + "/" + moment)
		at.visits++
		at.Count = max(at.Count, at.visits)
		var own time.Duration
		for _, h := range at.holds {
			if h.From <= at.visits && (h.To == 0 || at.visits <= h.To) {
				own = max(own, min(h.Length, s.allowance))
			}
		}
		if own > 0 {
			at.Paused++
		}
		length = max(length, own)
	}
	s.allowance -= length
	return length
}

func (s *sites) named(name string) *site {
	if s.reached[name] == nil {
		own := slices.DeleteFunc(slices.Clone(s.holds), func(h wire.Hold) bool { return h.Site != name })
		s.reached[name] = &site{Site: name, holds: own}
	}
	return s.reached[name]
}

func (s *sites) visits() (all []wire.Visit) {
	for _, at := range s.reached {
		all = append(all, at.Visit)
	}
	slices.SortFunc(all, func(a, b wire.Visit) int { return cmp.Compare(a.Site, b.Site) })
	return all
}
