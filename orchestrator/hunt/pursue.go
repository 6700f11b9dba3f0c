package hunt

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"repro/profiles"
)

// aim is the rate that a recipe should have.
const aim = 0.9

// pursue runs a chase with one kind of pause, and reports whether it confirmed a cause.
// seen is an attempt that failed, whose pauses it starts from if they are of that kind.
func (q *inquiry) pursue(ctx context.Context, factor string, seen Attempt, rounds int) (found bool, err error) {
	c := &chase{inquiry: q, factor: factor, random: rand.New(rand.NewPCG(uint64(seen.Seed), 1))}
	if ok, err := c.open(ctx, seen); !ok {
		return false, err
	}
	if err := c.beforeProof(ctx, func(ctx context.Context) error { return c.begin(ctx, seen) }); err != nil {
		return false, err
	}
	// A lead that only seemed sure gets one more climb.
	for again := true; ; again = false {
		var shortest profiles.Plan
		err := c.beforeProof(ctx, func(ctx context.Context) (err error) { shortest, err = c.improve(ctx, rounds); return err })
		if err != nil || c.best == nil {
			return found, err
		}
		if shortest == nil {
			shortest = c.best.plan
		}
		seemedSure := c.sure(c.best)
		confirmed, err := c.prove(cmp.Or(q.end, ctx), shortest)
		if found = found || confirmed; err != nil || !again || !seemedSure || c.share() >= aim || !c.affords(ctx, 3) {
			return found, err
		}
	}
}

// proofTime is about what the batches of a proof take.
func (c *chase) proofTime() time.Duration {
	length := time.Duration(2*c.sizes().proof) * (c.pass + min(c.pass, c.Allowance))
	if c.slow != nil {
		length += 4 * c.slow.Wall
	}
	return length
}

func (c *chase) affords(ctx context.Context, proofs time.Duration) bool {
	deadline, _ := ctx.Deadline()
	return time.Until(deadline) > proofs*c.proofTime()
}

// beforeProof runs a step of the search, and ends it in time for the proof.
func (c *chase) beforeProof(ctx context.Context, step func(context.Context) error) error {
	own, _ := ctx.Deadline()
	end, _ := cmp.Or(c.end, ctx).Deadline()
	left := time.Until(end)
	err := within(ctx, min(1, float64(max(left/2, left-c.proofTime()))/float64(time.Until(own))), step)
	if errors.Is(err, ErrBudget) && c.best != nil && time.Now().Before(end) { // the search's time is up, but not the proof's
		return nil
	}
	return err
}

// begin looks for a first lead.
func (c *chase) begin(ctx context.Context, seen Attempt) error {
	first := func(ctx context.Context) error {
		if err := c.resume(ctx, seen.Pauses); err != nil {
			return err
		}
		return c.climb(ctx, 2)
	}
	// One round makes the plainer recipe, and has a control that seldom fails.
	if !c.canProbe || !c.repeated || c.pass < dearStart {
		if err := within(ctx, 0.4, first); err != nil || c.best != nil || !c.census.Costly() || !c.varies("repeat") || !c.repeated && !c.canProbe {
			return err
		}
	}
	pass := c.pass
	c.around = []*change{warmed()}
	ok, err := c.open(ctx, seen)
	if ok {
		err = within(ctx, 0.4, first)
	}
	if !ok || c.best == nil && !c.repeated { // a race in a class's first use needs the first round
		c.around, c.pass = nil, pass
	}
	return err
}

// improve takes the best lead as high as it goes, and returns its shortest pauses if it got far.
func (c *chase) improve(ctx context.Context, rounds int) (shortest profiles.Plan, err error) {
	// Where chance has a say, as in a select, no pause makes a single round sure.
	surrounded := c.best != nil && c.best.chance() > 0.2 && !c.census.Costly()
	if surrounded {
		err = within(ctx, 0.25, c.surround)
	}
	if err == nil {
		err = within(ctx, 0.6, func(ctx context.Context) error { return c.climb(ctx, rounds-2) })
	}
	if err == nil && c.best != nil && !surrounded {
		err = within(ctx, 0.5, c.surround)
	}
	if err != nil || c.best == nil || c.best.chance() <= 0.6 {
		return nil, err
	}
	if err = within(ctx, 0.4, c.simplify); err != nil {
		return nil, err
	}
	return c.shorten(ctx)
}
