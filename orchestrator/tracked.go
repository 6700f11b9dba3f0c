package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"repro/orchestrator/hunt"
	"repro/orchestrator/recipe"
	"repro/orchestrator/record"
	"repro/orchestrator/search"
	"repro/orchestrator/stats"
	"repro/orchestrator/verdict"
	"repro/profiles"
)

// randomPasses under random pauses stand in for a recipe whose own pauses have no place left.
const randomPasses = 2000

// loadTracked reads what earlier sweeps left open.
func (n *night) loadTracked(ctx context.Context) error {
	all, err := n.Store.Tracked(ctx)
	n.tracked = map[string]*record.Tracked{}
	for i, t := range all {
		if t.State == record.New || t.State == record.Known || t.State == record.Worse {
			all[i].State, n.tracked[t.Key] = record.Known, &all[i]
		}
	}
	return err
}

// recheck replays each open finding's recipe on tonight's code, within a third of the time.
func (n *night) recheck(ctx context.Context) error {
	type job struct {
		*record.Tracked
		recipe.Recipe
		f *field
	}
	var jobs []job
	for _, key := range slices.Sorted(maps.Keys(n.tracked)) {
		t := n.tracked[key]
		r, err := recipe.Parse([]byte(t.Recipe))
		i := slices.IndexFunc(n.fields, func(f *field) bool { return f.whole.info.Name == r.Driver && f.whole.Dir == r.Dir })
		// Under a narrower target, a test that is not among those swept may be anywhere.
		swept := len(n.Targets) == 0 && n.TargetDir == "." || slices.ContainsFunc(n.run.Arms, func(a *record.Arm) bool { return a.Test(t.Test).Ran > 0 })
		if err == nil && i >= 0 && swept && n.Shard.Owns(cmp.Or(t.Owner, t.Test)) {
			jobs, n.run.Tracked = append(jobs, job{t, r, n.fields[i]}), append(n.run.Tracked, t)
		}
	}
	deadline, _ := ctx.Deadline()
	end := time.Now().Add(time.Until(deadline) / 3)
	for i, j := range jobs {
		n.Progress.Status("replaying the known failure of " + j.Tracked.Test)
		share, cancel := context.WithTimeoutCause(ctx, time.Until(end)/time.Duration(len(jobs)-i), hunt.ErrBudget)
		err := n.replayKnown(share, j.f, j.Tracked, j.Recipe)
		if cancel(); err != nil && !errors.Is(err, hunt.ErrBudget) && ctx.Err() != nil {
			return err
		} else if err != nil && !errors.Is(err, hunt.ErrBudget) {
			n.note("The known failure of %s was not replayed: %s.", j.Tracked.Test, strings.Split(err.Error(), "\n")[0])
		}
	}
	return nil
}

func (n *night) replayKnown(ctx context.Context, f *field, t *record.Tracked, r recipe.Recipe) error {
	const enough = 20 // failures, to compare rates
	_, c, err := adopt(Options{Profiles: n.Profiles, BuildArgs: n.BuildArgs, TestArgs: n.TestArgs, MaxStall: n.MaxStall}, r)
	if err != nil {
		return err
	}
	l := n.newLab(f.whole)
	l.aside = true
	if err := l.Focus(ctx, r.Target); errors.Is(err, errUnknownTest) {
		t.State = record.Removed
		return nil
	} else if err != nil {
		return err
	}
	if c, err = l.withLeftovers(ctx, r, c); err != nil {
		return err
	}
	before, failures := stats.Rate{Failed: t.Rate.Failed, Of: t.Rate.Attempts}, 0
	o := hunt.Order{Condition: c, Check: record.Search}
	moved, err := l.carryOver(ctx, &o, before, nil)
	if t.Needed = moved.needed; len(moved.gone) > 0 {
		o.Profile, _ = o.Profile.With(moved.factor, profiles.PausesRandom)
		t.Needed = randomPasses
	}
	if err != nil {
		return err
	}
	o.Count, o.Check, o.Name = max(t.Needed-t.Passes, enough), record.Proof, "the recipe of "+t.Test
	o.Until = func(a hunt.Attempt) bool {
		if a.Has(t.Key) {
			failures++
		}
		return failures >= enough || a.Hollow()
	}
	batches, err := l.Run(ctx, o)
	var first *hunt.Attempt
	now := stats.Rate{Of: len(batches[0].Attempts)}
	for i, a := range batches[0].Attempts {
		switch failed, _ := a.Failures(); {
		case a.Has(t.Key):
			now.Failed, first = now.Failed+1, cmp.Or(first, &batches[0].Attempts[i])
		case len(a.Missing) > 0:
			t.State = record.Removed
		case moved.counts(a) && !failed:
			t.Passes++
		}
	}
	if first != nil {
		if search.Differs(now, before) {
			t.State = record.Worse
		}
		t.Rate = record.Rate{Failed: now.Failed, Attempts: now.Of}
		return cmp.Or(n.confirmKnown(t, r, *first, before), err)
	}
	n.collect(f, c.Profile, batches[0])
	return err
}

// confirmKnown reports a finding that came again, with the recipe and the causes of the night that found it.
func (n *night) confirmKnown(t *record.Tracked, r recipe.Recipe, a hunt.Attempt, before stats.Rate) error {
	failure := a.Cases[slices.IndexFunc(a.Cases, func(c record.Case) bool { return c.Signature != "" && (c.Signature == t.Key || c.Place() == t.Key) })]
	failure.Signature = t.Key
	d := &record.Diagnosis{
		Failure: failure, Attempt: a.Number, Failed: t.Rate.Failed, Attempts: t.Rate.Attempts, Causes: r.Causes, Side: t.Side,
		Story:  fmt.Sprintf("fails in %d of %s under its recipe, and did in %s before", t.Rate.Failed, verdict.Plural(t.Rate.Attempts, "attempt"), before),
		Recipe: filepath.Join(n.Dir, n.run.ID+"-"+t.Key+".yaml"),
	}
	for i, c := range d.Causes {
		now := record.Cause{Kind: c.Kind, Name: c.Name}
		if n.quote(&now); now.Source == c.Source { // else the line has moved
			d.Causes[i].Around = now.Around
		}
	}
	n.seen[t.Key], n.run.Diagnoses = true, append(n.run.Diagnoses, d)
	n.pending = slices.DeleteFunc(n.pending, func(l lead) bool { return l.Failure.Signature == t.Key })
	return r.Write(d.Recipe)
}

// track records tonight's findings, and closes the earlier ones that the evidence allows.
func (n *night) track(findings []verdict.Finding, complete bool) {
	came := map[string]bool{}
	for _, f := range findings {
		t := n.tracked[f.Key()]
		if came[f.Key()] = true; t == nil {
			t = &record.Tracked{Key: f.Key(), Test: f.Test, State: record.New, FirstSeen: n.run.Started, FirstRun: n.run.ID}
		} else if t.State == record.Removed {
			t.State = record.Known
		}
		// A night that was short of time must not replace a recipe whose cause is known.
		if t.Summary, t.Passes = f.Summary, 0; t.Recipe == "" || len(f.Causes) > 0 {
			text, _ := os.ReadFile(f.Recipe)
			t.Recipe, t.Rate = string(text), record.Rate{Failed: f.Failed, Attempts: f.Attempts}
		}
		if i := slices.IndexFunc(n.run.Diagnoses, func(d *record.Diagnosis) bool { return d.Failure.Signature == f.Signature }); i >= 0 {
			t.Side, t.Owner = n.run.Diagnoses[i].Side, cmp.Or(n.owners[f.Test], t.Owner)
		}
		if !slices.Contains(n.run.Tracked, t) {
			n.run.Tracked = append(n.run.Tracked, t)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(n.tracked)) {
		t := n.tracked[key]
		ran := slices.ContainsFunc(n.run.Arms, func(a *record.Arm) bool { return a.Test(t.Test).Ran > 0 })
		switch {
		case came[key] || t.State == record.Removed:
		case t.Recipe != "" && t.Needed > 0 && t.Passes >= t.Needed && slices.Contains(n.run.Tracked, t):
			t.State = record.Gone
		case t.Recipe == "" && ran: // it has its receipt
			t.State, n.run.Tracked = record.Gone, append(n.run.Tracked, t)
		case t.Recipe == "" && complete && len(n.Targets) == 0 && n.TargetDir == ".":
			t.State, n.run.Tracked = record.Removed, append(n.run.Tracked, t)
		}
	}
}
