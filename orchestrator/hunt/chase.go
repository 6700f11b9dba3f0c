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
	// canProbe is set if the rounds of one process can each try a plan.
	canProbe bool
}

// A lead is a plan, and how often it has shown the failure.
type lead struct {
	plan profiles.Plan
	stats.Rate
	// settled is set once it was judged in full, and rid of the pauses that it does not need.
	settled bool
}

func (l *lead) chance() float64 { return (float64(l.Failed) + 0.1) / (float64(l.Of) + 1) }

// patientRounds without a better lead end a climb.
const patientRounds = 8

func (c *chase) sure(l *lead) bool { return l.Of >= c.sizes().sample && (l.Of-l.Failed)*sureOf <= l.Of }

// patience is the time after which a steering attempt counts as failed, if the failure itself takes long to come.
func (c *chase) patience() time.Duration { return 2*c.pass + 2*c.Allowance }

func (c *chase) shows(a Attempt) bool {
	if c.fails(a) {
		if c.slow == nil && a.Wall > c.patience()*4/3 {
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
	if c.probing() {
		return c.probe(ctx, condition, n, leads)
	}
	b, err := c.try(ctx, condition, n*len(leads), nil)
	for _, a := range b.Attempts {
		l := leads[a.Index%len(leads)]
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
	return l, c.finish(ctx, l)
}

// finish gives a lead the rest of its sample, unless the first third shows it to be poor.
func (c *chase) finish(ctx context.Context, l *lead) (err error) {
	for _, total := range []int{c.sizes().sample / 3, c.sizes().sample} {
		if err == nil && l.Of < total && (l.Of < c.sizes().sample/3 || l.Failed*2 > l.Of) {
			err = c.run(ctx, total-l.Of, l)
		}
	}
	return err
}

// open learns what the target reaches, and how long it takes. It reports whether pauses can be tried.
func (c *chase) open(ctx context.Context, seen Attempt) (bool, error) {
	b, err := c.try(ctx, c.condition(profiles.PausesIdle), 3, nil)
	var pass time.Duration
	for _, a := range b.Attempts {
		if c.passes(a) {
			pass = max(pass, a.Wall)
		}
	}
	if err != nil || b.Census == nil || pass == 0 {
		return false, err
	}
	c.census, c.canProbe, c.pass = b.Census, b.CanProbe, pass
	c.census.Suspect(c.Failure.Function)
	// Many rounds are long whether they fail or not.
	if !c.repeated || seen.RestTo-seen.RestFrom > c.patience() {
		c.shows(seen)
	}
	return len(c.census.Reached()) > 0, nil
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
	first.Failed, first.Of = max(1, first.Failed), max(1, first.Of)
	c.best = first
	return cmp.Or(err, c.settle(ctx))
}

// allowance is what the pauses of one round may total.
func (c *chase) allowance() time.Duration {
	return c.Allowance / time.Duration(c.base.with(c.around...).Profile.Repeat)
}

// climb improves on the best lead until that is sure, or nothing more helps. What it has when time ends is kept.
func (c *chase) climb(ctx context.Context, rounds int) error {
	err := c.settle(ctx)
	for stale := 0; stale < rounds && err == nil && (c.best == nil || !c.sure(c.best)); stale++ {
		var next *lead
		next, err = c.contest(ctx, c.candidates(stale))
		if next != nil && next.Failed > 0 && (c.best == nil || (err == nil || next.Of >= c.best.Of) && next.chance() > c.best.chance()) {
			if c.best == nil || next.chance() > c.best.chance()+0.1 {
				stale = -1
			}
			c.best = next
			err = cmp.Or(err, c.settle(ctx))
		}
	}
	return err
}

// candidates returns new plans, and variants of the best.
func (c *chase) candidates(stale int) []profiles.Plan {
	plans := make([]profiles.Plan, c.sizes().plans+stale*c.sizes().morePlans)
	for i := range plans {
		if c.best != nil && i%3 > 0 {
			plans[i] = c.census.Vary(c.random, c.best.plan, c.allowance())
		} else {
			plans[i] = c.census.Draw(c.random, c.allowance())
		}
	}
	return plans
}

// contest gives more attempts to the plans that go on failing, and judges the winner, if there is one.
func (c *chase) contest(ctx context.Context, plans []profiles.Plan) (*lead, error) {
	leads := make([]*lead, len(plans))
	for i, plan := range plans {
		leads[i] = &lead{plan: plan}
	}
	if len(leads) == 0 {
		return nil, nil
	}
	winner, err := c.heats(ctx, leads)
	switch {
	case winner == nil || err != nil:
		return winner, err
	case c.census.Costly():
		return winner, c.finish(ctx, winner)
	}
	return c.judge(ctx, winner.plan) // its own count is too high, and a fresh one cheap
}

// heats returns the lead that fails most often, or nil. It does so also when time ends.
func (c *chase) heats(ctx context.Context, leads []*lead) (_ *lead, err error) {
	for _, heat := range c.sizes().heats(len(leads)) {
		err = c.run(ctx, heat.attempts, leads...)
		leads = slices.DeleteFunc(leads, func(l *lead) bool { return l.Failed == 0 })
		slices.SortStableFunc(leads, func(a, b *lead) int { return cmp.Or(b.Failed-a.Failed, len(a.plan)-len(b.plan)) })
		if leads = leads[:min(len(leads), heat.stay)]; len(leads) == 0 {
			return nil, err
		} else if len(leads) == 1 || err != nil {
			break
		}
	}
	return leads[0], err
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
	if c.census.Costly() { // there is time for few
		options = options[:min(len(options), 2)]
		slices.Reverse(options)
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
			c.best, next.settled = next, true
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
