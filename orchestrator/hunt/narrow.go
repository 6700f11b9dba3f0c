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

// settle ends the best lead's judgement, and drops the pauses that it does as well without.
func (c *chase) settle(ctx context.Context) error {
	if c.best == nil || c.best.settled {
		return nil
	}
	err := c.finish(ctx, c.best)
	switch {
	case err != nil || len(c.best.plan) == 1 || c.best.chance() < 0.25:
	case !c.census.Costly():
		err = c.halve(ctx)
	case c.best.chance() > 0.5:
		err = c.thin(ctx)
	}
	c.best.settled = err == nil
	return err
}

func (c *chase) halve(ctx context.Context) error {
	l := c.best
	fewer, err := c.search(l).Shrink(ctx, nil, l.plan)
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

// thin gives the whole allowance to the longest pauses, each alone, and then leaves out each pause once.
// That takes fewer batches than halving does, and far fewer attempts if two pauses are needed.
func (c *chase) thin(ctx context.Context) error {
	const alone = 3
	plan := c.best.plan
	var singles []profiles.Plan
	for _, p := range slices.SortedStableFunc(slices.Values(plan), func(a, b profiles.Pause) int { return cmp.Compare(b.Length, a.Length) })[:min(len(plan), alone)] {
		singles = append(singles, c.census.Fill(profiles.Plan{p}, c.allowance()))
	}
	if taken, err := c.prefer(ctx, singles); taken || err != nil || len(plan) == 2 {
		return err
	}
	leads := make([]*lead, len(plan))
	for i := range plan {
		leads[i] = &lead{plan: slices.Delete(slices.Clone(plan), i, i+1)}
	}
	if err := c.run(ctx, 1, leads...); err != nil {
		return err
	}
	var missed profiles.Plan
	for i, l := range leads {
		if l.Failed == 0 {
			missed = append(missed, plan[i])
		}
	}
	// If only one was missed, each of several others may do as its partner.
	var parts []profiles.Plan
	if len(missed) > 0 && len(missed) < len(plan) {
		parts = append(parts, c.census.Fill(missed, c.allowance()))
	}
	for _, p := range plan {
		if len(missed) == 1 && p != missed[0] {
			p.Length = missed[0].Length / 3
			parts = append(parts, c.census.Fill(profiles.Plan{missed[0], p}, c.allowance()))
		}
	}
	_, err := c.prefer(ctx, parts)
	return err
}

// simplify looks for fewer of the best lead's pauses that do at other lengths. Some pauses only make up for others.
func (c *chase) simplify(ctx context.Context) (err error) {
	for better := true; err == nil && better && len(c.best.plan) > 2; {
		plans := make([]profiles.Plan, 2*c.sizes().sample)
		for i := range plans {
			plans[i] = c.census.Fewer(c.random, c.best.plan, c.allowance())
		}
		better, err = c.prefer(ctx, plans)
	}
	return err
}

// prefer makes the best of some plans the lead, if it does as well as that.
func (c *chase) prefer(ctx context.Context, plans []profiles.Plan) (taken bool, err error) {
	next, err := c.contest(ctx, plans)
	if taken = err == nil && next != nil && (c.sure(next) || next.chance() >= c.best.chance()); taken {
		c.best, next.settled = next, true
	}
	return taken, err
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

// keepsRate reports whether a plan fails nearly as often as the best lead. A doubtful one does not, so the sample can be small.
func (c *chase) keepsRate(ctx context.Context, plan profiles.Plan) (bool, error) {
	l := &lead{plan: plan}
	for range 2 {
		if err := c.run(ctx, c.sizes().sample/3, l); err != nil || float64(l.Failed) < 0.8*c.best.chance()*float64(l.Of) {
			return false, err
		}
	}
	return true, nil
}

// shorten returns the shortest pauses that still do, and makes the best lead a few times that.
func (c *chase) shorten(ctx context.Context) (shortest profiles.Plan, err error) {
	const margin, steady = 4, 2 * time.Millisecond
	floor := 20 * time.Microsecond
	if c.census.Costly() {
		floor = steady / margin
	}
	plan := c.best.plan
	halved := func(times int) profiles.Plan { return pauses.Scale(plan, 1/float64(int(1)<<times)) }
	holds, breaks := 0, 1
	for pauses.Longest(halved(breaks)) >= floor {
		breaks++
	}
	for breaks-holds > 1 && err == nil {
		middle, kept := (holds+breaks)/2, false
		if kept, err = c.keepsRate(ctx, halved(middle)); kept {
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
		scaled := pauses.Scale(shortest, max(1, by))
		if c.census.Costly() && len(plan) > 1 { // there, the gap between two pauses needs a margin too
			scaled = c.census.Lengthen(shortest, max(1, min(3*by, float64(c.allowance())/float64(c.census.Total(shortest)))))
		}
		if ratio := float64(pauses.Longest(scaled)) / float64(pauses.Longest(plan)); len(plan) == 1 && ratio > 0.7 && ratio < 1.4 {
			break
		}
		next, err := c.judge(ctx, scaled)
		if err == nil && (c.sure(next) || next.chance() >= c.best.chance()) {
			c.best = next
		}
		if by *= margin; err != nil || c.best == next {
			return shortest, err
		}
	}
	return shortest, nil
}
