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
	"repro/plugins"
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
		i := slices.IndexFunc(n.fields, func(f *field) bool {
			return f.whole.info.Name == r.Driver && (f.whole.Dir == r.Dir || n.ran(t.Test, f.whole.index))
		})
		// Under a narrower target, a test that is not among those swept may be anywhere.
		if !n.Shard.Owns(cmp.Or(t.Owner, t.Test)) || !n.sweepsAll() && !n.ran(t.Test, -1) {
			continue
		}
		if n.run.Tracked = append(n.run.Tracked, t); err == nil && i >= 0 {
			if r.Dir != n.fields[i].whole.Dir { // its target was a sweep's
				r.Target = nil
			}
			jobs = append(jobs, job{t, r, n.fields[i]})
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

// sweepsAll reports whether the target is the whole repository, and every driver could do its part.
func (n *night) sweepsAll() bool {
	return len(n.Targets) == 0 && n.TargetDir == "." && n.Driver == "" && n.Command == nil &&
		!slices.ContainsFunc(n.drivers, func(d *driver) bool { return len(d.found.Projects) == 0 && len(d.found.LeftOut) > 0 })
}

// ran reports whether a test had a receipt tonight, in one project or, for -1, in any.
func (n *night) ran(test string, project int) bool {
	return slices.ContainsFunc(n.run.Arms, func(a *record.Arm) bool { return (project < 0 || a.Project == project) && a.Test(test).Ran > 0 })
}

// absent reports whether a test no longer exists: everything was built and ran to its end, and it was neither run nor skipped.
func (n *night) absent(test string) bool {
	for _, a := range n.run.Arms {
		cut := slices.ContainsFunc(slices.Collect(maps.Values(a.Signatures)), func(s *record.SignatureTally) bool { return s.First.EndsProcess() })
		if t := a.Test(test); t.Ran+t.Skipped > 0 || a.Check == "" && (len(a.Unbuilt) > 0 || t.Missing > 0 || cut && a.Profile.Name == n.Profiles[0].Name) {
			return false
		}
	}
	return n.sweepsAll()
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
	b := batches[0]
	b.Attempts = slices.Concat(moved.probed, b.Attempts)
	var first *hunt.Attempt
	now := stats.Rate{Of: len(b.Attempts)}
	for i, a := range b.Attempts {
		own := slices.Contains(a.Units, t.Test) || slices.ContainsFunc(a.Cases, func(c record.Case) bool { return c.Test == t.Test && c.Status == plugins.Passed })
		switch {
		case a.Has(t.Key):
			now.Failed, first = now.Failed+1, cmp.Or(first, &b.Attempts[i])
		case own && moved.counts(a) && !slices.ContainsFunc(a.Cases, func(c record.Case) bool { return c.Signature != "" && (c.Test == t.Test || c.Unit == t.Test) }):
			t.Passes++
		}
	}
	if first != nil {
		if search.Differs(now, before) {
			t.State = record.Worse
		}
		t.Rate = record.Rate{Failed: now.Failed, Attempts: now.Of}
		err = cmp.Or(n.confirmKnown(t, r, *first, before), err)
	}
	n.collect(f, c.Profile, b, false)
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
			n.tracked[t.Key] = t
		}
		t.Audited = f.Signature == "" && len(f.Causes) > 0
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
	covered := !slices.ContainsFunc(n.fields, func(f *field) bool { return !f.Covered() })
	for _, t := range n.run.Tracked {
		failed := slices.ContainsFunc(n.run.Arms, func(a *record.Arm) bool { return a.Signature(t.Key).Failed > 0 })
		switch {
		case came[t.Key] || !complete:
		case failed:
			t.Passes = 0
		case t.Recipe != "" && t.Needed > 0 && t.Passes >= t.Needed:
			t.State = record.Gone
		case t.Recipe == "" && n.ran(t.Test, -1) && (t.Audited || covered): // it has its receipt, wherever it lacked one
			t.State = record.Gone
		case n.absent(t.Test):
			t.State = record.Removed
		}
	}
}
