package hunt

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"repro/orchestrator/record"
	"repro/orchestrator/search"
	"repro/orchestrator/stats"
	"repro/orchestrator/verdict"
)

// A source yields changes under which an effect showed, or none.
type source func(ctx context.Context, shows func(Attempt) bool) ([]*change, error)

// cure looks for what a test that always fails in a clean worker needs in order to pass.
func (q *inquiry) cure(ctx context.Context) error {
	if there := q.sightings(nil, q.host); len(there) > 0 && there[0].Failure.Test == q.Failure.Test && rateOf(q.host.Attempts, q.fails).Failed == 0 {
		q.beyond = there[0].Failure.Signature
	}
	host := rateOf(q.host.Attempts, q.passes)
	q.Story = "always fails in a clean worker"
	sources := []source{q.leftovers}
	if host.Failed > 0 {
		sources = append(sources, q.loans, q.untracked)
	}
	if q.relieved = false; always(rateOf(q.host.Attempts, passes(q.Failure))) {
		q.Side, q.Story = record.Away, "always passes on the host and always fails in a clean worker"
	}
	for _, next := range append(sources, q.helpers, q.eachSetting, q.otherSystems) {
		if found, err := q.relieve(ctx, next); found || err != nil {
			return err
		}
	}
	switch {
	case q.Failure.Signature == "":
	case q.relieved:
		return q.remeasure(ctx)
	case q.beyond != "":
		q.Side = record.Everywhere
	case always(host):
		q.blamePlatform("passes", host, rateOf(q.clean.Attempts, q.passes))
	case host.Failed == 0:
		q.Side, q.Story = record.Everywhere, "fails in every attempt, under every setting that was tried"
	}
	return nil
}

// remeasure is for a test that passed now and then during the search, with no cause confirmed.
func (q *inquiry) remeasure(ctx context.Context) error {
	const enough = 100
	err := q.extend(ctx, &q.clean, Order{Condition: q.base, Name: q.base.Profile.Name, Until: q.passes}, enough)
	rate := rateOf(q.clean.Attempts, q.fails)
	q.Failed, q.Attempts, q.Story = rate.Failed, rate.Of, fmt.Sprintf("failed in %s attempts in a clean worker, and passed in some of the search, with no cause confirmed", rate)
	if rate.Failed < rate.Of {
		q.Side = record.Sometimes
	}
	return err
}

// relieve reports whether it confirmed that the test passes through some of a source's changes.
func (q *inquiry) relieve(ctx context.Context, from source) (bool, error) {
	changes, err := from(ctx, q.passes)
	if err != nil || len(changes) == 0 {
		return false, err
	}
	b, err := q.try(ctx, q.base.with(changes...), 2, nil)
	if err != nil {
		return false, err
	}
	r, err := q.find(ctx, changes, q.passes, rateOf(b.Attempts, q.passes).Add(stats.Rate{Failed: 1, Of: 1}))
	if !r.Confirmed {
		if err != nil {
			q.Story += ", and passed " + phrases(r.Set)
		}
		return false, err
	}
	if q.Story = "passes only " + phrases(r.Set); q.beyond != "" {
		q.Side, q.Story = record.Everywhere, "gets past this failure, to the one on the host, only "+phrases(r.Set)
	}
	for i, c := range r.Set {
		q.addCause(c, "passes in %s with it, and in %s without", r.With, r.Without[i])
	}
	return true, err
}

// bringHome looks for what makes a test fail on the host and not in a clean worker.
func (q *inquiry) bringHome(ctx context.Context) error {
	const enough = 12 // to tell a test that fails on every second run from one that never does
	q.recipe = Condition{Host: true}
	if !always(rateOf(q.host.Attempts, q.fails)) {
		if err := q.look(ctx, 2*enough); err != nil {
			return err
		}
	} else if err := q.look(ctx, verdict.Always+1); err != nil {
		return err
	}
	host, clean := rateOf(q.host.Attempts, q.fails), rateOf(q.clean.Attempts, q.fails)
	q.Failed, q.Attempts, q.Story = host.Failed, host.Of, fmt.Sprintf("failed in %s attempts on the host", host)
	onlyThere := clean.Failed == 0 && search.Differs(host, clean)
	if onlyThere {
		q.Side = record.AtHome
	}
	for _, from := range []source{q.leftovers, q.loans, q.untracked, q.otherSystems} {
		changes, err := from(ctx, q.fails)
		found := false
		if err == nil {
			found, err = q.blame(ctx, changes)
		}
		if found && q.recipe.Borrows() { // which no recipe can bring about
			q.recipe, q.Failed, q.Attempts = Condition{Host: true}, host.Failed, host.Of
		}
		if slices.ContainsFunc(q.Causes, func(c record.Cause) bool { return c.Kind == verdict.File }) {
			q.Failure.Message = "" // it may quote that file
		}
		if found || err != nil {
			return err
		}
	}
	if !onlyThere {
		return q.amplify(ctx)
	}
	q.recipe = Condition{Host: true}
	q.blamePlatform("fails", host, clean)
	return nil
}

// blamePlatform is for a difference between host and worker that nothing which can be lent brought about.
func (q *inquiry) blamePlatform(verb string, host, clean stats.Rate) {
	if q.Machine == nil {
		q.Note("Nothing of this machine's was lent, because the workers are not on it; --backend sandbox allows that.")
		return
	}
	name := "the host's system"
	if there, here := q.host.Observed.Libc, q.clean.Observed.Libc; there != here {
		name += fmt.Sprintf(", with %s against %s", cmp.Or(there, "none"), cmp.Or(here, "none"))
	}
	detail := fmt.Sprintf("%s in %s on the host and in %s in a clean worker, and no file, variable, program, port or setting of the host changed that", verb, host, clean)
	q.Causes = []record.Cause{{Kind: verdict.Platform, Name: name, Detail: detail}}
}

// explainSkip looks for what a test needs that runs on the host and is skipped or absent in a clean worker.
func (h *hunter) explainSkip(ctx context.Context) error {
	q := &inquiry{hunter: h, Diagnosis: &record.Diagnosis{Failure: record.Case{}}}
	if q.Failure.Test = h.Test; h.Test == "" || !always(rateOf(h.host.Attempts, q.passes)) {
		return nil
	}
	if found, err := q.relieve(ctx, q.loans); !found {
		return err
	}
	return h.Save(q.Diagnosis, nil)
}

// showing returns the first of some sets of changes under which an attempt or two show an effect.
func (h *hunter) showing(ctx context.Context, shows func(Attempt) bool, sets ...[]*change) ([]*change, error) {
	for _, set := range slices.DeleteFunc(sets, func(set []*change) bool { return len(set) == 0 }) {
		b, err := h.try(ctx, h.base.with(set...), 2, shows)
		if err != nil || slices.ContainsFunc(b.Attempts, shows) {
			return set, err
		}
	}
	return nil, nil
}
