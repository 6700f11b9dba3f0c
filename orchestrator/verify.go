package orchestrator

import (
	"context"
	"errors"

	"repro/orchestrator/hunt"
	"repro/orchestrator/pauses"
	"repro/orchestrator/recipe"
	"repro/orchestrator/record"
	"repro/orchestrator/stats"
	"repro/orchestrator/verdict"
)

const (
	// leastPasses is what any fix must show, since half a fix lowers a rate without ending it.
	leastPasses = 60
	// controlFailures are expected of the control, within mostControls attempts.
	controlFailures, mostControls = 20, 5000
)

// Verify is `repro verify`: the recipe on its own code as a control, and then on the working tree.
func Verify(ctx context.Context, services Services, options Options, r recipe.Recipe) (verdict.Result, error) {
	options, condition, err := adopt(options, r)
	if err == nil && r.Host {
		err = errors.New("this failure needs the machine on which it was found, where the old code cannot be run as a control; use `repro run`")
	}
	if err != nil {
		return verdict.Result{}, Usage(err)
	}
	options.HostCount = 0
	options.verification = &record.Verification{Test: r.Test, Signature: r.Signature, Needed: passesNeeded(stats.Rate{Failed: r.Failed, Of: r.Attempts})}
	return command(ctx, "verify", services, options, func(s *session, ctx context.Context) error {
		s.searching = true
		old, err := s.control(ctx, r, condition)
		if err == nil {
			err = s.retry(ctx, r, condition, old)
		}
		if errors.Is(err, hunt.ErrBudget) {
			return nil
		}
		return err
	})
}

// passesNeeded would not all come, but once in a thousand, at the lowest rate that a count allows.
func passesNeeded(r stats.Rate) int { return max(leastPasses, stats.PassesToExclude(r)) }

// control runs the recipe on its own code, and returns its census if it pauses.
func (s *session) control(ctx context.Context, r recipe.Recipe, c hunt.Condition) (*pauses.Census, error) {
	l, c, err := s.recreate(ctx, r, c)
	if err != nil {
		return nil, err
	}
	batches, err := l.Run(ctx, hunt.Order{Condition: c, Name: "the recipe's code", Check: record.Before, Count: min(mostControls, controlFailures*r.Attempts/r.Failed)})
	v := s.run.Verification
	for _, a := range batches[0].Attempts {
		if v.Control.Attempts++; a.Has(r.Signature) {
			v.Control.Failed++
		}
	}
	if v.Control.Failed > 0 {
		v.Needed = passesNeeded(stats.Rate{Failed: v.Control.Failed, Of: v.Control.Attempts})
	}
	if err == nil && batches[0].Unusable != "" {
		err = errors.New(batches[0].Unusable)
	}
	return batches[0].Census, err
}

// retry runs the recipe on the working tree.
func (s *session) retry(ctx context.Context, r recipe.Recipe, c hunt.Condition, old *pauses.Census) error {
	s.foreign = &foreignCode{own: true, driver: r.Driver, fetchArgs: s.foreign.fetchArgs}
	s.rev, s.patch = "", ""
	if err := s.detect(ctx); err != nil || len(s.run.Unknown) > 0 {
		return err
	}
	l, c, err := s.recreate(ctx, r, c)
	if err != nil {
		return err
	}
	v := s.run.Verification
	o, moved := hunt.Order{Condition: c, Name: "the working tree"}, transfer{}
	wanted := leastPasses // with a silent control, only a failure or a missing test can still tell anything
	if v.Control.Failed > 0 {
		moved, err = l.carryOver(ctx, &o, stats.Rate{Failed: v.Control.Failed, Of: v.Control.Attempts}, old)
		wanted = max(moved.needed, s.Count)
		if v.Needed, v.Gone = wanted, moved.gone; err != nil || moved.settled || len(v.Gone) > 0 {
			return err
		}
	}
	// An attempt that missed its pauses proves nothing, so there is room for some of those.
	o.Count, o.Until = 3*wanted, func(a hunt.Attempt) bool {
		failed, _ := a.Failures()
		if !failed && moved.counts(a) {
			v.Passed++
		}
		return failed || v.Passed >= wanted
	}
	_, err = l.Run(ctx, o)
	if err == nil {
		s.survey(ctx, l.project)
	}
	return err
}
