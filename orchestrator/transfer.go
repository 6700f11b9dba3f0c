package orchestrator

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"repro/orchestrator/hunt"
	"repro/orchestrator/pauses"
	"repro/orchestrator/stats"
	"repro/orchestrator/verdict"
	"repro/plugins"
	"repro/profiles"
)

// A transfer is what came of carrying a recipe's pauses over to other code.
type transfer struct {
	factor string
	// settled is set if the test failed or did not run. gone names the functions in which a pause has no place.
	settled bool
	gone    []string
	needed  int // the passes that exclude the old rate
	pauses  bool
	probed  []hunt.Attempt
}

// counts reports whether an attempt was a real try of the recipe.
func (t transfer) counts(a hunt.Attempt) bool { return !a.Hollow() && (!t.pauses || len(a.Pauses) > 0) }

// carryOver finds out whether the code still makes an order's pauses, and moves those that it does not.
func (l *lab) carryOver(ctx context.Context, o *hunt.Order, rate stats.Rate, old *pauses.Census) (transfer, error) {
	t := transfer{factor: profiles.Stall, needed: passesNeeded(rate)}
	if o.Profile.Stall == "" {
		t.factor = profiles.Delay
	}
	plan, _ := profiles.ParsePlan(o.Profile.Pausing(t.factor))
	if t.pauses = len(plan) > 0; !t.pauses {
		return t, nil
	}
	probe := *o
	probe.Count = verdict.Always
	batches, err := l.Run(ctx, probe)
	b := batches[0]
	t.probed = b.Attempts
	var made profiles.Plan
	for _, a := range b.Attempts {
		failed, _ := a.Failures()
		made, t.settled = append(made, a.Pauses...), t.settled || failed || a.Hollow()
	}
	if t.settled = t.settled || b.Census == nil; err != nil || t.settled {
		return t, err
	}
	versions, gone := b.Census.Transfer(plan, made, old)
	if t.gone = groups(gone); len(gone) > 0 || len(versions) == 1 && slices.Equal(versions[0], plan) {
		return t, nil
	}
	if old != nil {
		l.Note(fmt.Sprintf("The code around the pauses in %s has changed, so %s of them took turns.", strings.Join(groups(plan), " and "), verdict.Plural(len(versions), "placing")))
	}
	// Any one of them may be the only one in the window.
	t.needed, o.Plans = max(t.needed, stats.PassesToExclude(rate)*len(versions)), versions
	o.Profile, _ = o.Profile.With(t.factor, profiles.PausesRandom)
	return t, nil
}

func groups(plan profiles.Plan) (names []string) {
	for _, p := range plan {
		names = append(names, profiles.Group(p.Site))
	}
	return plugins.Set(names)
}
