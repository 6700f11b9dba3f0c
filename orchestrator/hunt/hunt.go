// Package hunt makes a test fail, and names the cause.
//
// It first compares a clean worker with the host. A test that fails in the
// worker gets cures: what an earlier run leaves, what the host can lend, other
// tests, other settings. One that fails nowhere meets a portfolio of
// techniques. Whatever makes the difference goes to package search, as a list
// of changes. Attempts come from a Lab, so nothing here sees a container.
package hunt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"repro/orchestrator/lend"
	"repro/orchestrator/record"
	"repro/orchestrator/stats"
	"repro/orchestrator/verdict"
	"repro/plugins"
	"repro/profiles"
)

// A Plan says what there is to vary.
type Plan struct {
	// Profiles are the user's, which are tried first. The first one's image, network and variables hold throughout.
	Profiles []profiles.Profile
	// Base, if set, takes the place of a hosted runner's profile, and Seed is that of an order in which the test has failed.
	Base *profiles.Profile
	Seed int64
	// Factors are those that the driver and the agent can apply, and Images the other images at hand, as factor and value.
	Factors []string
	Images  [][2]string
	// Test is the target, if that is one test.
	Test string
	// HostCount is the attempts that the host gets at first.
	HostCount int
	Paths     lend.Map
	// Machine is what may be lent, or nil if the workers are not local.
	Machine *Machine
	// Allowance is what the pauses of one attempt may total.
	Allowance time.Duration
	// Thorough spends the whole budget on a test that does not fail.
	Thorough bool
}

// A Machine is the developer's.
type Machine struct {
	Environ []string
	// Others lists the untracked and ignored files of the repository. A folder of nothing else is one entry.
	Others []string
}

// maxDiagnoses is how many of a suite's failing tests are looked into.
const maxDiagnoses = 10

type hunter struct {
	Lab
	Plan
	base Condition
	// clean and host hold the attempts with nothing changed.
	clean, host Batch
	// focus is the test whose failure is being looked into. Changes that were made before it was known share it.
	focus *string
}

func newHunter(lab Lab, plan Plan) *hunter {
	return &hunter{Lab: lab, Plan: plan, base: Condition{Profile: *cmp.Or(plan.Base, new(Base(plan.Profiles)))}, focus: new(plan.Test)}
}

// Hunt runs until it has an answer, or until ctx's deadline.
func Hunt(ctx context.Context, lab Lab, plan Plan) error {
	err := newHunter(lab, plan).hunt(ctx)
	if errors.Is(err, ErrBudget) {
		return nil
	}
	return err
}

// Base returns the profile from which a hunt departs.
func Base(given []profiles.Profile) profiles.Profile {
	base, first := profiles.Builtin()[0].Profile, given[0]
	base.Image, base.Libc, base.Network, base.Env = first.Image, first.Libc, first.Network, first.Env
	return base
}

func (h *hunter) hunt(ctx context.Context) error {
	count := verdict.Always
	if h.Test == "" { // a suite's failing tests are run again on their own
		count = 1
	}
	err := h.look(ctx, count)
	found := h.sightings(nil, h.clean, h.host)
	switch {
	case err == nil && len(found) == 0 && slices.ContainsFunc(h.clean.Attempts, func(a Attempt) bool { return a.Hollow() }):
		return h.explainSkip(ctx)
	case err == nil && len(found) == 0 && len(h.clean.Attempts) > 0:
		found, err = h.explore(ctx)
	}
	for _, s := range found {
		err = cmp.Or(err, h.Save(s.Diagnosis, nil))
	}
	for i, s := range found[:min(len(found), maxDiagnoses)] {
		if err != nil {
			return cmp.Or(h.Save(s.Diagnosis, new(s.condition(h.base))), err)
		}
		share, cancel := shareOf(ctx, 1/float64(min(len(found), maxDiagnoses)-i))
		if err = h.diagnose(share, s); errors.Is(err, ErrBudget) {
			err = nil
		}
		cancel()
	}
	return err
}

// shareOf gives a part of the time that is left.
func shareOf(ctx context.Context, share float64) (context.Context, context.CancelFunc) {
	deadline, _ := ctx.Deadline()
	return context.WithTimeoutCause(ctx, time.Duration(share*float64(time.Until(deadline))), ErrBudget)
}

// look runs the target on the host and in a clean worker, until each has that many attempts.
func (h *hunter) look(ctx context.Context, count int) error {
	if h.HostCount > 0 {
		if err := h.extend(ctx, &h.host, Order{Host: true, Name: profiles.HostName}, count); err != nil {
			return err
		}
	}
	return h.extend(ctx, &h.clean, Order{Condition: h.base, Name: h.base.Profile.Name}, count)
}

func (h *hunter) extend(ctx context.Context, b *Batch, o Order, total int) error {
	if o.Count = total - len(b.Attempts); o.Count <= 0 {
		return nil
	}
	more, err := h.one(ctx, o)
	if b.Attempts, b.Observed = append(b.Attempts, more.Attempts...), more.Observed; more.Unusable != "" {
		return errors.New(more.Unusable)
	}
	return err
}

func (h *hunter) one(ctx context.Context, o Order) (Batch, error) {
	batches, err := h.Run(ctx, o)
	if len(batches) == 0 {
		return Batch{}, err
	}
	return batches[0], err
}

// try runs attempts that steer the search.
func (h *hunter) try(ctx context.Context, c Condition, count int, until func(Attempt) bool) (Batch, error) {
	return h.one(ctx, Order{Condition: c, Count: count, Check: record.Search, Until: until})
}

// A sighting is a failure, with the changes under which it was first seen.
type sighting struct {
	*record.Diagnosis
	changes []*change
	seen    Attempt
}

// condition is what is known to have failed. Random pauses are pinned to those that were made.
func (s sighting) condition(base Condition) Condition {
	random := func(c *change) bool { return c.name == profiles.PausesRandom }
	i := slices.IndexFunc(s.changes, random)
	if i < 0 || slices.ContainsFunc(s.changes[i+1:], random) {
		return base.with(s.changes...)
	}
	return base.with(slices.Replace(slices.Clone(s.changes), i, i+1, setting(s.changes[i].kind, s.seen.Pauses.String()))...)
}

// sightings returns the commonest failure of each test, or of each that --match accepts.
func (h *hunter) sightings(changes []*change, batches ...Batch) (list []sighting) {
	for _, b := range batches {
		before := len(list)
		for _, a := range b.Attempts {
			for _, c := range a.Cases {
				if c.Signature == "" || c.Unmatched {
					continue
				}
				if slices.ContainsFunc(list[:before], func(s sighting) bool { return alike(s.Failure, c, b) }) {
					continue
				}
				i := slices.IndexFunc(list[before:], func(s sighting) bool { return h.Test != "" || s.Failure.Test == c.Test })
				if i >= 0 {
					if i += before; list[i].Failure.Signature == c.Signature {
						continue
					}
				}
				rate := rateOf(b.Attempts, func(a Attempt) bool { return a.Has(c.Signature) })
				s := sighting{&record.Diagnosis{Failure: c, Attempt: a.Number, Failed: rate.Failed, Attempts: rate.Of}, pinSeed(changes, a.Seed), a}
				s.Story = fmt.Sprintf("failed in %d of %s %s", rate.Failed, verdict.Plural(rate.Of, "attempt"), phrases(changes))
				if i < 0 {
					list = append(list, s)
				} else if rate.Failed > list[i].Failed {
					list[i] = s
				}
			}
		}
	}
	return list
}

// alike reports whether a batch's failure c is the known one of an earlier batch. Its message may differ each time.
func alike(known, c record.Case, b Batch) bool {
	if known.Test != c.Test && known.Parent != c.Test && c.Parent != known.Test && (c.Parent == "" || c.Parent != known.Parent) {
		return false
	}
	own := rateOf(b.Attempts, func(a Attempt) bool { return a.Has(c.Signature) })
	return known.Test != c.Test || known.Signature == c.Signature || !always(own)
}

func rateOf(attempts []Attempt, shows func(Attempt) bool) stats.Rate {
	rate := stats.Rate{Of: len(attempts)}
	for _, a := range attempts {
		if shows(a) {
			rate.Failed++
		}
	}
	return rate
}

func always(r stats.Rate) bool { return r.Of >= verdict.Always && r.Failed == r.Of }

// passes returns a test of whether an attempt got past a failure.
func passes(failure record.Case) func(Attempt) bool {
	return func(a Attempt) bool {
		built := failure.Kind == plugins.KindBuild
		own, whole := false, built || failure.Test == failure.Unit && slices.Contains(a.Units, failure.Unit)
		for _, c := range a.Cases {
			if c.Status == plugins.Failed && (built || whole && c.Unit == failure.Unit || c.Test == failure.Test) {
				return false
			}
			own = own || c.Test == failure.Test && c.Status == plugins.Passed
		}
		return (own || whole && !a.Hollow()) && !slices.Contains(a.OnlySkipped, failure.Test)
	}
}

func (h *hunter) varies(factor string) bool { return slices.Contains(h.Factors, factor) }
