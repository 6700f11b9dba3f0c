package hunt

import (
	"context"
	"fmt"
	"slices"
	"time"

	"repro/orchestrator/pauses"
	"repro/orchestrator/verdict"
	"repro/profiles"
)

// pausing lists the ways to pause that the hunt may use, the one that names a line first.
func (h *hunter) pausing() []string {
	return slices.DeleteFunc([]string{profiles.Delay, profiles.Stall}, func(factor string) bool { return !h.varies(factor) })
}

// randomPauses draws new pauses for each attempt.
func randomPauses(factor string) *change {
	c := setting(factor, profiles.PausesRandom)
	c.phrase = "with random " + factor + "s"
	return c
}

// warmed adds a second round. In the first, a runtime that is still loading code takes longer between two steps than any pause may last.
func warmed() *change { return setting("repeat", "2") }

func (h *hunter) startsSlowly() bool {
	return len(h.clean.Attempts) > 0 && h.clean.Attempts[0].CPU > pauses.CostlyCPU
}

// dearStart is the length of an attempt from which rounds in one process come before all else.
const dearStart = 1500 * time.Millisecond

// ofTiming reports whether changes do no more than shift who runs when.
func ofTiming(changes []*change) bool {
	return len(changes) > 0 && !slices.ContainsFunc(changes, func(c *change) bool {
		return !slices.Contains([]string{"cpus", "cores", "threads", "repeat", profiles.Stall, profiles.Delay}, c.kind)
	})
}

// goodEnough is the rate past which no other kind of pause is tried.
const goodEnough = 0.8

// corner looks for pauses that bring the failure about, and reports whether it confirmed any.
func (q *inquiry) corner(ctx context.Context) (found bool, err error) {
	if q.cornered {
		return false, nil
	}
	q.cornered = true
	factors := q.pausing()
	for i, factor := range factors {
		if found && q.share() >= goodEnough {
			break
		}
		q.Say("looking for the " + factor + "s that make it fail most often")
		err := within(ctx, 1/(1+0.5*float64(len(factors)-1-i)), func(ctx context.Context) error {
			confirmed, err := q.pursue(ctx, factor, q.seen, patientRounds)
			found = found || confirmed
			return err
		})
		if err != nil {
			return found, err
		}
	}
	return found, nil
}

// pointAtLine gives a short time to delays, for a failure that a coarser change already brings about.
func (q *inquiry) pointAtLine(ctx context.Context) error {
	if !q.varies(profiles.Delay) || q.cornered {
		return nil
	}
	return within(ctx, 0.3, func(ctx context.Context) error {
		_, err := q.pursue(ctx, profiles.Delay, q.seen, 3)
		return err
	})
}

// suspectRace gives pauses a turn at a failure that some changes bring about only at times. Where a runtime
// starts slowly, other tests or settings may do no more than warm it up, and telling which would take the whole budget.
func (q *inquiry) suspectRace(ctx context.Context, changes []*change) (found bool, err error) {
	if !q.startsSlowly() || len(q.pausing()) == 0 {
		return false, nil
	}
	b, err := q.try(ctx, q.base.with(changes...), verdict.Always, q.passes)
	if err != nil || always(rateOf(b.Attempts, q.fails)) {
		return false, err
	}
	err = within(ctx, 0.8, func(ctx context.Context) (err error) {
		found, err = q.corner(ctx)
		return err
	})
	return found, err
}

// share is the rate under the recipe.
func (q *inquiry) share() float64 { return float64(q.Failed) / float64(max(1, q.Attempts)) }

// bearsPauses reports whether the target passes with a factor's machinery in place and no pause made.
func (h *hunter) bearsPauses(ctx context.Context, factor string) (bool, error) {
	passed := func(a Attempt) bool { failed, _ := a.Failures(); return !failed && !a.Hollow() }
	b, err := h.try(ctx, h.base.with(setting(factor, profiles.PausesIdle)), 3, passed)
	ok := slices.ContainsFunc(b.Attempts, passed)
	if !ok && err == nil {
		h.Note(fmt.Sprintf("Not tried with %ss: the test does not pass under %[1]s=idle, which makes no pause.", factor))
	} else if ok && len(b.Census.Reached()) == 0 {
		h.Note(fmt.Sprintf("Not tried with %ss: the test reaches no place for one.", factor))
		return false, err
	}
	return ok, err
}
