package hunt

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"repro/orchestrator/pauses"
	"repro/orchestrator/record"
	"repro/orchestrator/search"
	"repro/orchestrator/stats"
	"repro/orchestrator/verdict"
	"repro/profiles"
)

// measure runs a fresh batch of a fixed size, to its real end.
func (c *chase) measure(ctx context.Context, plan profiles.Plan, n int, name string, slow bool) (stats.Rate, error) {
	o := Order{Condition: c.condition(plan.String()), Count: n, Check: record.Proof, Name: name}
	if o.Patience = 0; slow {
		o.Like = c.slow
	}
	b, err := c.one(ctx, o)
	return rateOf(b.Attempts, c.fails), err
}

// prove measures the best lead with and without each pause, and makes it the finding if it is the best so far.
func (c *chase) prove(ctx context.Context, shortest profiles.Plan) (bool, error) {
	plan, base := c.best.plan, strings.TrimSpace(c.base.Profile.Name+" "+phrases(c.around))
	n := min(max(c.sizes().proof, int(15/c.best.chance())), 8*c.sizes().proof)
	name := base + " with " + verdict.Plural(len(plan), c.factor)
	with, err := c.measure(ctx, plan, n, name, true)
	// The search ran packed, and this did not. The second batch is the one reported, whatever it shows.
	if by := min(5, float64(c.allowance())/float64(c.census.Total(plan))); err == nil && c.sure(c.best) && 13*with.Failed < 12*with.Of && by >= 2 {
		longer := c.census.Lengthen(plan, by)
		if again, late := c.measure(ctx, longer, n, name+", longer", true); late == nil {
			plan, with = longer, again
		}
	}
	if err != nil {
		if with.Of < c.best.Of && !c.probing() { // the search's own count is then the best that there is
			with = c.best.Rate
		}
		c.keepIfBetter(plan, with)
		return false, err
	}
	c.best = &lead{plan: plan, Rate: with, settled: true}
	// A control needs fewer attempts the nearer to certain the failure is.
	m := max(12, n/2, n-with.Failed)
	for m < 3*n && with.Failed > 2 && !search.Differs(with, stats.Rate{Of: m}) {
		m++
	}
	control := base + " with " + c.factor + "=idle"
	idle, err := c.measure(ctx, nil, m, control, false)
	// A control that often fails takes more attempts to tell apart. Fresh batches are judged, whatever they show.
	if err == nil && !search.Differs(with, idle) && search.Differs(with.Add(with), idle.Add(idle)) && c.affords(ctx, 2) {
		more, err1 := c.measure(ctx, plan, 2*n, name+", again", true)
		moreIdle, err2 := c.measure(ctx, nil, 3*m, control+", again", false)
		if err = cmp.Or(err1, err2); err == nil {
			with, idle, c.best.Rate = more, moreIdle, more
		}
	}
	if err == nil && idle.Failed > 0 && !search.Differs(with, idle) {
		c.Note(fmt.Sprintf("%s also failed in %s attempts under %s=idle, which makes no pause.", c.Failure.Test, idle, c.factor))
	}
	if err != nil || idle.Failed == 0 {
		c.keepIfBetter(plan, with)
	}
	if err != nil || !search.Differs(with, idle) || len(c.Causes) > 0 && float64(with.Failed) < min(aim, c.share())*float64(with.Of) {
		return false, err
	}
	c.keep(plan, with)
	c.Causes, c.Side = nil, record.Sometimes
	var needed, all []record.Cause
	for i, p := range plan {
		without, rest := idle, " any pause"
		if len(plan) == 1 {
			rest = ""
		} else if len(plan) <= 2*maxParts && err == nil {
			var own stats.Rate
			if own, err = c.measure(ctx, slices.Delete(slices.Clone(plan), i, i+1), m, base+" without "+c.census.Name(p), false); err == nil {
				without, rest = own, ""
			}
		}
		enough := p.Length
		if j := slices.IndexFunc(shortest, func(short profiles.Pause) bool { return short.Site == p.Site }); j >= 0 {
			enough = min(enough, shortest[j].Length)
		}
		cause := record.Cause{Kind: c.factor, Name: c.census.Name(p), Detail: fmt.Sprintf(
			"%s%s is enough; fails in %s with %s, and in %s without%s", pauses.Words(enough), c.census.When(p), with, pauses.Words(p.Length), without, rest)}
		if all = append(all, cause); rest == "" && search.Differs(with, without) {
			needed = append(needed, cause)
		}
	}
	if c.Causes = needed; len(needed) == 0 { // none is shown to be needed on its own
		c.Causes = all[:min(len(all), maxParts)]
	}
	var places []string
	for _, cause := range c.Causes {
		places = append(places, cause.Name)
	}
	if more := len(plan) - len(places); more > 0 {
		places = append(places, fmt.Sprint(more, " more"))
	}
	at := map[string]string{profiles.Delay: "at", profiles.Stall: "of"}[c.factor]
	c.Story = fmt.Sprintf("fails in %s attempts with a pause %s %s", with, at, strings.Join(places, " and "+at+" "))
	if len(c.around) > 0 {
		c.Story += ", " + phrases(c.around)
	}
	c.Limit = c.timeLimit(shortest)
	if err == nil {
		err = c.countPlain(ctx)
	}
	return true, err
}

// keepIfBetter is for a plan that is not confirmed.
func (c *chase) keepIfBetter(plan profiles.Plan, rate stats.Rate) {
	known, own := lead{Failed: c.Failed, Of: c.Attempts}, lead{Rate: rate}
	if len(c.Causes) == 0 && rate.Failed > 0 && own.chance() > known.chance() {
		c.keep(plan, rate)
	}
}

// keep makes a plan the recipe.
func (c *chase) keep(plan profiles.Plan, rate stats.Rate) {
	c.recipe, c.Failed, c.Attempts = c.base.with(append(slices.Clip(c.around), setting(c.factor, plan.String()))...), rate.Failed, rate.Of
	c.Story = fmt.Sprintf("failed in %s attempts with %s", rate, verdict.Plural(len(plan), c.factor))
}

// timeLimit says so if the pauses have to outlast a time in the code, and not just another thread's next step.
func (c *chase) timeLimit(shortest profiles.Plan) string {
	const handover, long = 300 * time.Microsecond, 8 * time.Millisecond
	paused := c.census.Total(shortest)
	site, ok := c.census.TimeLimit(paused)
	switch {
	case ok && site.Limit <= paused && site.Limit > paused/3:
		return fmt.Sprintf("It takes pauses of %s, and the test reaches a time limit shorter than that: %s at %s:%d.", pauses.Words(paused), pauses.Words(site.Limit), site.File, site.Line)
	case ok && pauses.Longest(shortest) >= handover && !c.census.Costly() || ok && paused >= long:
		return fmt.Sprintf("It takes pauses of %s, so the test may have a time limit shorter than that: it uses the clock at %s:%d.", pauses.Words(paused), site.File, site.Line)
	case paused >= long:
		return fmt.Sprintf("It takes pauses of %s, so the test may have a time limit shorter than that.", pauses.Words(paused))
	}
	return ""
}

// countPlain adds to the story whether the failure also comes with nothing injected.
func (c *chase) countPlain(ctx context.Context) error {
	count := min(max(int(2*time.Second/c.pass), 10), chanceFill)
	var err error
	if rateOf(c.clean.Attempts, c.fails).Failed == 0 {
		err = within(ctx, 0.5, func(ctx context.Context) error {
			return c.extend(ctx, &c.clean, Order{Condition: c.base, Name: c.base.Profile.Name, Hasty: true}, count)
		})
	}
	plain := rateOf(c.clean.Attempts, c.fails)
	c.Plain = &record.Rate{Failed: plain.Failed, Attempts: plain.Of}
	c.Story += fmt.Sprintf(", and in %s with nothing injected", plain)
	return err
}
