package hunt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"repro/orchestrator/record"
	"repro/orchestrator/verdict"
	"repro/plugins"
	"repro/profiles"
)

// A Lead is a failure that someone else's attempts showed.
type Lead struct {
	Profile profiles.Profile
	Batch   Batch
	Attempt Attempt
	Failure record.Case
}

// Diagnose looks for the cause of a lead, and saves it with a recipe even if no time is left.
// It returns nil for a failure that is the worker's doing.
func Diagnose(ctx context.Context, lab Lab, plan Plan, lead Lead) (*record.Diagnosis, error) {
	h := newHunter(lab, plan)
	h.Test, h.Profiles = "", []profiles.Profile{lead.Profile}
	changes := slices.Concat(h.given()...)
	rate := rateOf(lead.Batch.Attempts, func(a Attempt) bool { return a.Has(lead.Failure.Signature) })
	s := sighting{&record.Diagnosis{Failure: lead.Failure, Attempt: lead.Attempt.Number, Failed: rate.Failed, Attempts: rate.Of}, pinSeed(changes, lead.Attempt.Seed), lead.Attempt}
	s.Story = fmt.Sprintf("failed in %d of %s under %s", rate.Failed, verdict.Plural(rate.Of, "attempt"), lead.Profile.Name)
	for _, factor := range []string{profiles.Delay, profiles.Stall} {
		if lead.Profile.Pausing(factor) == "" {
			continue
		}
		switch minds, err := h.mindsMachinery(ctx, factor, lead.Failure); {
		case minds:
			h.Note(fmt.Sprintf("%s fails under %s=idle, which makes no pause, and not without it. That is no finding.", lead.Failure.Test, factor))
			return nil, nil
		case errors.Is(err, ErrBudget) && rate.Failed == rate.Of:
			h.Note(fmt.Sprintf("%s %s, and no time was left to rule out repro's own instrumentation. That is no finding yet; hunt it.", lead.Failure.Test, s.Story))
			return nil, nil
		}
	}
	if ctx.Err() != nil {
		return s.Diagnosis, h.Save(s.Diagnosis, new(s.condition(h.base)))
	}
	if slices.ContainsFunc(changes, func(c *change) bool { return c.kind == "locale" }) && h.Focus(ctx, lead.Failure.Target) == nil {
		minds, _ := h.mindsAbsentLocale(ctx, changes, lead.Batch)
		if plain, _ := h.try(ctx, h.base, 1, nil); minds && len(plain.Attempts) > 0 && len(h.sightings(nil, plain)) == 0 {
			h.Note(lead.Failure.Test + " fails under any locale that the worker lacks, which is no finding.")
			return nil, nil
		}
	}
	err := h.diagnose(ctx, s)
	if errors.Is(err, ErrBudget) {
		err = nil
	}
	return s.Diagnosis, err
}

// mindsMachinery reports whether a failure always comes from tracing or instrumentation alone.
func (h *hunter) mindsMachinery(ctx context.Context, factor string, failure record.Case) (bool, error) {
	if ctx.Err() != nil {
		return false, ErrBudget
	}
	if err := h.Focus(ctx, failure.Target); err != nil {
		return false, err
	}
	shows := func(a Attempt) bool { return a.Has(failure.Signature) }
	idle, err := h.try(ctx, h.base.with(setting(factor, profiles.PausesIdle)), verdict.Always, func(a Attempt) bool { return !shows(a) })
	if !always(rateOf(idle.Attempts, shows)) {
		return false, err
	}
	plain, err := h.try(ctx, h.base, verdict.Always, shows)
	return always(rateOf(plain.Attempts, passes(failure))), err
}

// isCase reports whether a test is a case of another. Unlike a test of a class, that has its parent's name and then a bracket or a slash.
func isCase(name, of string) bool {
	return of != "" && (strings.HasPrefix(name, of+"[") || strings.HasPrefix(name, of+"/"))
}

// Outermost returns the test of which c is a case, or else its own name.
func Outermost(a Attempt, c record.Case) string {
	for isCase(c.Test, c.Parent) {
		i := slices.IndexFunc(a.Cases, func(other record.Case) bool { return other.Test == c.Parent })
		if i < 0 {
			return c.Parent
		}
		c = a.Cases[i]
	}
	return cmp.Or(c.Test, c.Unit)
}

// Runnable returns the tests of an attempt that are no case of another, and no mere group of tests.
func Runnable(a Attempt) (tests []record.Case) {
	hasCases := map[string]bool{}
	for _, c := range a.Cases {
		hasCases[c.Parent] = hasCases[c.Parent] || isCase(c.Test, c.Parent) && c.Status != plugins.Skipped
	}
	for _, c := range a.Cases {
		if c.Test != c.Unit && !isCase(c.Test, c.Parent) && (!c.Group || hasCases[c.Test]) {
			tests = append(tests, c)
		}
	}
	return tests
}
