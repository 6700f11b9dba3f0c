package hunt

import (
	"cmp"
	"context"
	"slices"
	"time"

	"repro/orchestrator/pauses"
	"repro/orchestrator/search"
	"repro/orchestrator/stats"
	"repro/profiles"
)

// adopt makes a lead the best, less the pauses that it does as well without.
func (c *chase) adopt(ctx context.Context, l *lead) error {
	if c.best = l; len(l.plan) == 1 || l.chance() < 0.25 {
		return nil
	}
	s := c.search(l)
	fewer, err := s.Shrink(ctx, nil, l.plan)
	if err != nil || len(fewer) == len(l.plan) {
		return err
	}
	next, err := c.judge(ctx, fewer)
	// What a smaller plan loses, a climb from it mostly wins back with fewer pauses.
	if err == nil && (c.sure(next) || next.chance() > 0.6*l.chance() && (!c.sure(l) || len(l.plan) > maxParts)) {
		c.best = next
	}
	return err
}

// simplify looks for fewer of the best lead's pauses that do at other lengths. Some pauses only make up for others.
func (c *chase) simplify(ctx context.Context) error {
	for len(c.best.plan) > 2 {
		leads := make([]*lead, 2*c.sample())
		for i := range leads {
			leads[i] = &lead{plan: c.census.Fewer(c.random, c.best.plan, c.allowance())}
		}
		next, err := c.heats(ctx, leads)
		if next != nil {
			next, err = c.judge(ctx, next.plan)
		}
		if err != nil || next == nil || !c.sure(next) && next.chance() < c.best.chance() {
			return err
		}
		c.best = next
	}
	return nil
}

// search tells the plans that keep most of a lead's rate from those that do not.
func (c *chase) search(l *lead) *search.Search[profiles.Pause] {
	s := &search.Search[profiles.Pause]{With: l.Rate}
	if l.chance() > 0.6 {
		s.Without = stats.Rate{Failed: l.Failed, Of: 3 * l.Of}
	}
	s.Try = func(ctx context.Context, sets [][]profiles.Pause, n int) (rates []stats.Rate, err error) {
		leads := make([]*lead, len(sets))
		for i, set := range sets {
			leads[i] = &lead{plan: set}
		}
		err = c.run(ctx, max(n, 2), leads...)
		for _, l := range leads {
			rates = append(rates, l.Rate)
		}
		return rates, err
	}
	return s
}

// shorten returns the shortest pauses that still do, and makes the best lead a few times that.
func (c *chase) shorten(ctx context.Context) (shortest profiles.Plan, err error) {
	const floor, margin, steady = 20 * time.Microsecond, 4, 2 * time.Millisecond
	plan, s := c.best.plan, c.search(c.best)
	halved := func(times int) profiles.Plan { return pauses.Scale(plan, 1/float64(int(1)<<times)) }
	holds, breaks := 0, 1
	for pauses.Longest(halved(breaks)) >= floor {
		breaks++
	}
	for breaks-holds > 1 && err == nil {
		middle, kept := (holds+breaks)/2, 0
		if kept, err = s.First(ctx, halved(middle)); kept == 0 {
			holds = middle
		} else {
			breaks = middle
		}
	}
	if shortest = halved(holds); err != nil {
		return shortest, err
	}
	// A recipe must also work on a slower machine.
	by := max(margin, float64(steady)/float64(slices.MinFunc(shortest, func(a, b profiles.Pause) int { return cmp.Compare(a.Length, b.Length) }).Length))
	for range 2 {
		by = min(by, float64(c.allowance())/float64(c.census.Total(shortest)))
		next, err := c.judge(ctx, pauses.Scale(shortest, max(1, by)))
		if err == nil && (c.sure(next) || next.chance() >= c.best.chance()) {
			c.best = next
		}
		if by *= margin; err != nil || c.best == next {
			return shortest, err
		}
	}
	return shortest, nil
}
