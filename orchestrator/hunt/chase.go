package hunt

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"repro/orchestrator/pauses"
	"repro/orchestrator/record"
	"repro/orchestrator/stats"
	"repro/plugins"
	"repro/profiles"
)

// A chase looks for the few pauses under which a race is nearly always lost.
type chase struct {
	*inquiry
	factor string
	census *pauses.Census
	random *rand.Rand
	// around holds the settings that the pauses need beside them.
	around []*change
	// pass is the longest attempt that passed, and slow a failed one that took far longer.
	pass time.Duration
	slow *record.Attempt
	best *lead
}

// A lead is a plan, and how often it has shown the failure.
type lead struct {
	plan profiles.Plan
	stats.Rate
}

func (l *lead) chance() float64 { return (float64(l.Failed) + 0.1) / (float64(l.Of) + 1) }

const (
	// sureOf attempts, of which one may pass, make a lead good enough. For costly attempts it is half, and none.
	sureOf = 30
	// patientRounds without a better lead end a climb.
	patientRounds = 8
)

func (c *chase) sample() int {
	if c.census.Costly() {
		return sureOf / 2
	}
	return sureOf
}

func (c *chase) sure(l *lead) bool { return l.Of >= c.sample() && (l.Of-l.Failed)*sureOf <= l.Of }

// patience is the time after which a steering attempt counts as failed, if the failure itself takes long to come.
func (c *chase) patience() time.Duration { return 2*c.pass + 2*c.Allowance }

func (c *chase) shows(a Attempt) bool {
	if c.fails(a) {
		if c.slow == nil && a.Wall > 2*c.patience() {
			c.slow = &a.Attempt
		}
		return true
	}
	return c.slow != nil && slices.ContainsFunc(a.Cases, func(c record.Case) bool { return c.Kind == plugins.KindHang })
}

func (c *chase) condition(value string) Condition {
	condition := c.base.with(append(slices.Clip(c.around), setting(c.factor, value))...)
	if c.slow != nil {
		condition.Patience = c.patience()
	}
	return condition
}

// run gives each lead n more attempts.
func (c *chase) run(ctx context.Context, n int, leads ...*lead) error {
	condition := c.condition(profiles.PausesRandom)
	for _, l := range leads {
		condition.Plans = append(condition.Plans, l.plan)
	}
	b, err := c.try(ctx, condition, n*len(leads), nil)
	for _, a := range b.Attempts {
		l := leads[a.Plan]
		if l.Of++; c.shows(a) {
			if l.Failed++; l.Of == 1 && len(a.Pauses) > 0 {
				l.plan = a.Pauses
			}
		}
	}
	return err
}

// judge runs a plan afresh, until it is known to be sure or not.
func (c *chase) judge(ctx context.Context, plan profiles.Plan) (*lead, error) {
	l := &lead{plan: plan}
	err := c.run(ctx, c.sample()/3, l)
	if err == nil && l.Failed*2 > l.Of {
		err = c.run(ctx, c.sample()-l.Of, l)
	}
	return l, err
}

// open learns what the target reaches, and how long it takes. It reports whether pauses can be tried.
func (c *chase) open(ctx context.Context, seen Attempt) (bool, error) {
	b, err := c.try(ctx, c.condition(profiles.PausesIdle), 3, nil)
	if c.census = b.Census; err != nil || c.census == nil {
		return false, err
	}
	for _, a := range b.Attempts {
		if c.passes(a) {
			c.pass = max(c.pass, a.Wall)
		}
	}
	if c.pass > 0 {
		c.shows(seen)
	}
	return c.pass > 0 && len(c.census.Reached()) > 0, nil
}

// resume starts from pauses that have failed, less those at the sites of a suite's other tests.
func (c *chase) resume(ctx context.Context, plan profiles.Plan) error {
	reached := c.census.Reached()
	if plan = slices.DeleteFunc(slices.Clone(plan), func(p profiles.Pause) bool { return !slices.Contains(reached, p.Site) }); len(plan) == 0 {
		return nil
	}
	first, err := c.judge(ctx, plan)
	if first.Failed == 0 && c.repeated && c.around == nil && c.census.Costly() { // they may have needed the later rounds
		return err
	}
	if first.Failed = max(1, first.Failed); err != nil {
		return err
	}
	return c.adopt(ctx, first)
}

// allowance is what the pauses of one round may total.
func (c *chase) allowance() time.Duration {
	return c.Allowance / time.Duration(c.base.with(c.around...).Profile.Repeat)
}

// climb improves on the best lead until that is sure, or nothing more helps.
func (c *chase) climb(ctx context.Context, rounds int) (err error) {
	for stale := 0; stale < rounds && err == nil && (c.best == nil || !c.sure(c.best)); stale++ {
		var next *lead
		if next, err = c.contest(ctx, stale); next == nil || err != nil {
			continue
		}
		if next, err = c.judge(ctx, next.plan); err == nil && next.Failed > 0 && (c.best == nil || next.chance() > c.best.chance()) {
			if c.best == nil || next.chance() > c.best.chance()+0.1 {
				stale = -1
			}
			err = c.adopt(ctx, next)
		}
	}
	return err
}

// contest runs new plans and variants of the best, and gives more attempts to those that go on failing.
func (c *chase) contest(ctx context.Context, stale int) (*lead, error) {
	size, allowance := 48+32*stale, c.allowance()
	if c.census.Costly() {
		size = 16
	}
	leads := make([]*lead, size)
	for i := range leads {
		if c.best != nil && i%3 > 0 {
			leads[i] = &lead{plan: c.census.Vary(c.random, c.best.plan, allowance)}
		} else {
			leads[i] = &lead{plan: c.census.Draw(c.random, allowance)}
		}
	}
	return c.heats(ctx, leads)
}

func (c *chase) heats(ctx context.Context, leads []*lead) (*lead, error) {
	size := len(leads)
	for _, heat := range [][2]int{{1, size / 2}, {2, size / 6}, {4, 1 + size/24}, {6, 1}} {
		if err := c.run(ctx, heat[0], leads...); err != nil {
			return nil, err
		}
		leads = slices.DeleteFunc(leads, func(l *lead) bool { return l.Failed == 0 })
		slices.SortStableFunc(leads, func(a, b *lead) int { return cmp.Or(b.Failed-a.Failed, len(a.plan)-len(b.plan)) })
		if leads = leads[:min(len(leads), heat[1])]; len(leads) == 0 {
			return nil, nil
		} else if len(leads) == 1 {
			break
		}
	}
	return leads[0], nil
}

// surround tries the best lead on one thread, where the order is more fixed, and several times in one process.
func (c *chase) surround(ctx context.Context) error {
	options := []*change{setting("cores", "1")}
	if c.varies("threads") {
		options[0] = setting("threads", "1")
	}
	for _, n := range []string{"4", "16", "64"} {
		if c.varies("repeat") {
			options = append(options, setting("repeat", n))
		}
	}
	for _, option := range options {
		if c.sure(c.best) || c.best.chance() > 0.85 && option.kind != "repeat" {
			continue
		}
		before, pass := c.around, c.pass
		c.around = append(slices.DeleteFunc(slices.Clone(before), func(ch *change) bool { return ch.kind == option.kind }), option)
		// The setting must not be what makes it fail.
		b, err := c.try(ctx, c.base.with(append(slices.Clip(c.around), setting(c.factor, profiles.PausesIdle))...), 4, nil)
		next := &lead{}
		if err == nil && rateOf(b.Attempts, c.passes).Failed > 2 {
			c.pass = slices.MaxFunc(b.Attempts, func(a, b Attempt) int { return cmp.Compare(a.Wall, b.Wall) }).Wall
			next, err = c.judge(ctx, pauses.Scale(c.best.plan, min(1, float64(c.allowance())/float64(c.census.Total(c.best.plan)))))
		}
		if err == nil && (c.sure(next) || next.chance() > c.best.chance()+0.15) {
			c.best = next
		} else if c.around, c.pass = before, pass; err != nil {
			return err
		}
	}
	return nil
}

// within runs a step in a share of the time that is left, whose end is no error.
func within(ctx context.Context, share float64, step func(context.Context) error) error {
	part, cancel := shareOf(ctx, share)
	defer cancel()
	if err := step(part); !errors.Is(err, ErrBudget) || ctx.Err() != nil {
		return err
	}
	return nil
}

// pursue runs a chase with one kind of pause, and reports whether it confirmed a cause.
// seen is an attempt that failed, whose pauses it starts from if they are of that kind.
func (q *inquiry) pursue(ctx context.Context, factor string, seen Attempt, rounds int) (found bool, err error) {
	c := &chase{inquiry: q, factor: factor, random: rand.New(rand.NewPCG(uint64(seen.Seed), 1))}
	if ok, err := c.open(ctx, seen); !ok {
		return false, err
	}
	begin := func(ctx context.Context) error {
		if err := c.resume(ctx, seen.Pauses); err != nil {
			return err
		}
		return c.climb(ctx, 2)
	}
	// One round makes the plainer recipe, and has a control that seldom fails.
	if err = within(ctx, 0.3, begin); err == nil && c.best == nil && q.repeated && c.census.Costly() {
		c.around = []*change{warmed()}
		if ok, err := c.open(ctx, seen); !ok {
			return false, err
		}
		err = within(ctx, 0.3, begin)
	}
	// Where chance has a say, as in a select, no pause makes a single round sure.
	surrounded := c.best != nil && c.best.chance() > 0.2 && !c.census.Costly()
	if err == nil && surrounded {
		err = within(ctx, 0.25, c.surround)
	}
	if err == nil {
		err = within(ctx, 0.4, func(ctx context.Context) error { return c.climb(ctx, rounds-2) })
	}
	if err == nil && c.best != nil && !surrounded {
		err = within(ctx, 0.3, c.surround)
	}
	if err != nil || c.best == nil {
		return false, err
	}
	var shortest profiles.Plan
	if c.best.chance() > 0.6 {
		err = within(ctx, 0.5, func(ctx context.Context) (err error) {
			if err = within(ctx, 0.4, c.simplify); err == nil {
				shortest, err = c.shorten(ctx)
			}
			return err
		})
	}
	if err != nil {
		return false, err
	}
	if shortest == nil {
		shortest = c.best.plan
	}
	return c.prove(cmp.Or(q.end, ctx), shortest)
}
