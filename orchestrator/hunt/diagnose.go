package hunt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"repro/orchestrator/pauses"
	"repro/orchestrator/record"
	"repro/orchestrator/search"
	"repro/orchestrator/stats"
	"repro/orchestrator/verdict"
	"repro/profiles"
)

// An inquiry is the search for one failure's cause.
type inquiry struct {
	*hunter
	*record.Diagnosis
	// recipe is the condition under which it is best known to fail.
	recipe Condition
	// seen is the attempt in which it first came, and cornered is set once pauses have had their chance.
	seen     Attempt
	cornered bool
	// repeated is set if that attempt had several rounds in one process.
	repeated bool
	// end is that of all its time. A proof may run until then, past the share of the search that led to it.
	end context.Context
	// relieved is set once any attempt of the search got past the failure.
	relieved bool
	// beyond, if set, is another failure that lies past this one, where the host ends.
	beyond string
}

func (q *inquiry) fails(a Attempt) bool { return a.Has(q.Failure.Signature) }

func (q *inquiry) passes(a Attempt) bool {
	past := passes(q.Failure)(a) || q.beyond != "" && a.Has(q.beyond) && !q.fails(a)
	q.relieved = q.relieved || past
	return past
}

// diagnose finds out what it can, and saves that even if time runs out.
func (h *hunter) diagnose(ctx context.Context, s sighting) error {
	own := *h
	*h.focus = s.Failure.Test
	q := &inquiry{hunter: &own, Diagnosis: s.Diagnosis, recipe: s.condition(h.base), seen: s.seen, end: ctx}
	q.repeated = q.recipe.Profile.Repeat > 1
	h.Say(fmt.Sprintf("%s %s; looking for the cause", q.Failure.Test, strings.TrimSpace(q.Story)))
	err := q.investigate(ctx, s.changes)
	if errors.Is(err, ErrBudget) && len(q.Causes) == 0 {
		q.Story += "; the budget ran out before a cause was confirmed"
	}
	if p := q.recipe.Profile; p.Stall+p.Delay != "" && q.Plain == nil {
		plain := rateOf(q.clean.Attempts, q.fails)
		q.Plain = &record.Rate{Failed: plain.Failed, Attempts: plain.Of}
		q.Limit = cmp.Or(q.Limit, fmt.Sprintf("It was paused for up to %s, so the test may have a time limit shorter than that.", pauses.Words(q.Allowance)))
	}
	return cmp.Or(h.Save(q.Diagnosis, &q.recipe), err)
}

func (q *inquiry) investigate(ctx context.Context, changes []*change) error {
	if q.Test == "" {
		if err := q.Focus(ctx, q.Failure.Target); err != nil {
			return err
		}
	}
	if q.Test == "" && len(q.Failure.Target) > 0 {
		q.Test, q.clean, q.host = q.Failure.Test, Batch{}, Batch{}
		if ofTiming(changes) && changes[0].kind != "repeat" {
			if found, err := q.corner(ctx); found || err != nil {
				return err
			}
		}
		var err error
		if changes, err = q.withSuite(ctx, changes); err != nil {
			return err
		}
		q.recipe = q.base.with(changes...)
	}
	if err := q.look(ctx, max(verdict.Always, q.HostCount)); err != nil {
		return err
	}
	// Five failures are no sign that it always fails, if nothing is known to make it pass.
	if first := q.clean.Attempts; always(rateOf(first, q.fails)) && !always(rateOf(q.host.Attempts, q.passes)) && first[0].Wall < time.Second {
		if err := q.extend(ctx, &q.clean, Order{Condition: q.base, Name: q.base.Profile.Name, Until: q.passes}, 4*verdict.Always); err != nil {
			return err
		}
	}
	q.loosen(q.clean.Attempts, q.host.Attempts)
	clean, host := rateOf(q.clean.Attempts, q.fails), rateOf(q.host.Attempts, q.fails)
	switch {
	case clean.Failed > 0 && rateOf(q.clean.Attempts, q.passes).Failed == 0:
		q.recipe, q.Failed, q.Attempts = q.base, clean.Failed, clean.Of
		return q.cure(ctx)
	case clean.Failed > 0:
		q.recipe = q.base
		return q.amplify(ctx)
	case host.Failed > 0 && rateOf(q.clean.Attempts, q.passes).Failed == 0: // the worker never gets that far
		q.recipe, q.Side, q.Story = Condition{Host: true}, record.Everywhere, fmt.Sprintf("failed in %s attempts on the host, and in another way in a clean worker", host)
		if !always(host) {
			q.Side = record.Sometimes
		}
		return nil
	case host.Failed > 0:
		return q.bringHome(ctx)
	}
	if ofTiming(changes) {
		return q.followTiming(ctx, changes)
	}
	if found, err := q.suspectRace(ctx, changes); found || err != nil {
		return err
	}
	if found, err := q.blame(ctx, changes); found || err != nil {
		return err
	}
	return q.amplify(ctx)
}

// followTiming is for a failure that came under starvation, repeats or pauses.
func (q *inquiry) followTiming(ctx context.Context, changes []*change) error {
	const probe = 6
	// Many rounds in a slow runtime are too dear to confirm before delays have had their chance.
	dear := q.recipe.Profile.Repeat > 2 && q.startsSlowly() && q.varies(profiles.Delay)
	if len(q.seen.Pauses) == 0 && !dear {
		b, err := q.try(ctx, q.base.with(changes...), probe, nil)
		found := false
		if rate := rateOf(b.Attempts, q.fails); err == nil && rate.Failed >= probe-1 {
			found, err = q.convict(ctx, changes, rate)
		}
		switch {
		case err != nil:
			return err
		case found && changes[0].kind == "repeat" && changes[0].name == "2" && q.Failed == q.Attempts:
			// A test that cannot run twice has no race, unless a slow start is all that saves the first round.
			if !q.startsSlowly() {
				return nil
			}
			return q.pointAtLine(ctx)
		case found && changes[0].kind == "repeat": // which says nothing of where the race is
			return within(ctx, 0.9, func(ctx context.Context) error { _, err := q.corner(ctx); return err })
		case found:
			return q.pointAtLine(ctx)
		}
	}
	found, err := q.corner(ctx)
	if !found && err == nil && len(q.seen.Pauses) == 0 { // pauses have a control of their own
		found, err = q.blame(ctx, changes)
	}
	if found || err != nil {
		return err
	}
	return q.amplify(ctx)
}

// withSuite adds, to the changes under which a suite failed, what its other tests may have done to the one that failed.
func (q *inquiry) withSuite(ctx context.Context, changes []*change) ([]*change, error) {
	has := func(kind string) bool {
		return slices.ContainsFunc(changes, func(c *change) bool { return c.kind == kind })
	}
	if !q.varies("scope") || has(kindOrder) {
		return changes, nil
	}
	if has("repeat") { // a suite's second round also puts each test after all others
		for _, from := range []source{func(ctx context.Context, shows func(Attempt) bool) ([]*change, error) {
			return q.showing(ctx, shows, changes)
		}, q.helpers} {
			if found, err := from(ctx, q.fails); err != nil || len(found) > 0 {
				return found, err
			}
		}
	}
	return append(slices.Clip(changes), q.neighbours(0)), nil
}

// loosen follows the failure's place, and not its message, if that is different each time.
func (q *inquiry) loosen(batches ...[]Attempt) {
	const scattered = 3
	seen := map[string]int{}
	for _, a := range slices.Concat(batches...) {
		for _, c := range a.Cases {
			if c.Signature != "" && c.Place() == q.Failure.Place() {
				seen[c.Signature]++
			}
		}
	}
	if len(seen) >= scattered && seen[q.Failure.Signature] <= 1 {
		q.Failure.Signature = q.Failure.Place()
	}
}

// blame finds out which of some changes make the test fail. It reports whether it confirmed any.
func (q *inquiry) blame(ctx context.Context, changes []*change) (bool, error) {
	const hits, most = 3, 300
	if len(changes) == 0 {
		return false, nil
	}
	var seen []Attempt
	for n := 6; rateOf(seen, q.fails).Failed < hits; n *= 2 {
		if len(seen) >= most {
			return false, nil
		}
		b, err := q.try(ctx, q.base.with(changes...), n, nil)
		if err != nil || len(b.Attempts) == 0 {
			return false, err
		}
		seen = append(seen, b.Attempts...)
		q.loosen(seen)
	}
	return q.convict(ctx, changes, rateOf(seen, q.fails))
}

// convict narrows changes under which the test fails at a known rate.
func (q *inquiry) convict(ctx context.Context, changes []*change, rate stats.Rate) (bool, error) {
	r, err := q.find(ctx, changes, q.fails, rate)
	q.recipe, q.Failed, q.Attempts = q.base.with(r.Set...), rate.Failed, rate.Of
	if r.With.Failed > 0 {
		q.Failed, q.Attempts = r.With.Failed, r.With.Of
	}
	q.Story = fmt.Sprintf("failed in %d of %s %s", q.Failed, verdict.Plural(q.Attempts, "attempt"), phrases(r.Set))
	if !r.Confirmed {
		return false, err
	}
	q.Story = "fails " + phrases(r.Set)
	for i, c := range r.Set {
		q.addCause(c, "fails in %s with it, and in %s without", r.With, r.Without[i])
	}
	for _, c := range r.Set {
		if cpus, _ := strconv.ParseFloat(c.name, 64); c.kind == "cpus" && cpus < 1 {
			q.Limit = fmt.Sprintf("That quota stops the test for up to %.0f ms at a time, so it may have a time limit shorter than that.", 100-100*cpus)
		}
	}
	timing := slices.ContainsFunc(q.Causes, func(c record.Cause) bool { return isTiming(c.Kind) })
	if always(r.With) && always(rateOf(q.host.Attempts, q.passes)) && !timing {
		q.Side = record.Away
	}
	return true, err
}

func (q *inquiry) addCause(c *change, format string, with, without stats.Rate) {
	if c.kind != "" {
		q.Causes = append(q.Causes, record.Cause{Kind: c.kind, Name: c.name, Detail: fmt.Sprintf(format, with, without)})
	}
}

// find runs the search for the changes that bring about an effect.
func (q *inquiry) find(ctx context.Context, changes []*change, shows func(Attempt) bool, with stats.Rate) (search.Result[*change], error) {
	runner := func(check record.Check) search.Runner[*change] {
		return func(ctx context.Context, sets [][]*change, n int) (rates []stats.Rate, err error) {
			orders := make([]Order, len(sets))
			for i, set := range sets {
				if orders[i] = (Order{Condition: q.base.with(set...), Count: n, Check: check}); check == record.Proof {
					orders[i].Name = strings.TrimSpace(q.base.Profile.Name + " " + phrases(set))
				}
			}
			batches, err := q.Run(ctx, orders...)
			for _, b := range batches {
				rates = append(rates, rateOf(b.Attempts, shows))
			}
			return rates, err
		}
	}
	s := &search.Search[*change]{Try: runner(record.Search), Measure: runner(record.Proof), With: with, Without: rateOf(q.clean.Attempts, shows)}
	s.Refine = func(ctx context.Context, set []*change) ([]*change, error) { return q.refine(ctx, s, set) }
	return s.Find(ctx, changes)
}

// refine splits each change into its parts, and then puts simpler changes in their places, as long as the effect stays.
func (q *inquiry) refine(ctx context.Context, s *search.Search[*change], set []*change) (_ []*change, err error) {
	set = slices.Clone(together(set))
	for i := 0; i < len(set); i++ {
		if set[i].parts == nil {
			continue
		}
		others, kept := slices.Delete(slices.Clone(set), i, i+1), -1
		parts, err := set[i].parts(ctx, q.base.with(set...))
		if err == nil && len(parts) > 0 {
			kept, err = s.First(ctx, slices.Concat(others, parts))
		}
		if err == nil && kept == 0 {
			if parts, err = s.Shrink(ctx, others, parts); len(parts) <= maxParts {
				set = slices.Replace(set, i, i+1, parts...)
				i--
			}
		}
		if err != nil {
			return set, err
		}
	}
	for i := range set {
		for _, simpler := range set[i].simpler {
			next := slices.Replace(slices.Clone(set), i, i+1, simpler)
			if kept, err := s.First(ctx, next); err != nil {
				return set, err
			} else if kept == 0 {
				set = next
				break
			}
		}
	}
	return set, nil
}

// maxParts of a change that are all needed say less than the change itself.
const maxParts = 4
