package orchestrator

import (
	"context"
	"maps"
	"os"
	"slices"
	"time"

	"repro/orchestrator/hunt"
	"repro/orchestrator/lend"
	"repro/orchestrator/secrets"
	"repro/orchestrator/verdict"
	"repro/profiles"
)

// huntBudget is the default of --budget.
const huntBudget = 5 * time.Minute

// HuntOptions say where recipes go: the first to Out, if that is set, and others beside it or else into Dir.
type HuntOptions struct{ Out, Dir string }

// Hunt is `repro hunt`: make the target fail, name the cause, and save a recipe.
func Hunt(ctx context.Context, services Services, options Options, where HuntOptions) (verdict.Result, error) {
	thorough := options.Budget > 0
	return command(ctx, "hunt", services, options, func(s *session, ctx context.Context) error {
		// Any variable may turn out to be the cause, so no value is shown, whatever its name.
		s.strict, s.searching = secrets.NewStrictMasker(os.Environ()), true
		given := s.Profiles
		s.Profiles = []profiles.Profile{hunt.Base(given)}
		if err := s.begin(ctx); err != nil {
			return err
		}
		ctx, cancel, err := s.budgeted(ctx, huntBudget)
		defer cancel()
		if err != nil {
			return err
		}
		_, hostCount := s.counts()
		for i, p := range s.projects {
			l := s.newLab(p)
			l.out = where
			plan := l.plan(ctx, given)
			plan.Thorough, plan.HostCount = thorough, min(hostCount, max(s.HostCount, 1))
			deadline, _ := ctx.Deadline()
			share, cancel := context.WithTimeoutCause(ctx, time.Until(deadline)/time.Duration(len(s.projects)-i), errBudget)
			err := hunt.Hunt(share, l, plan)
			if cancel(); l.watch != nil {
				l.watch.noteLeftovers(ctx)
			}
			if err != nil {
				return err
			}
			s.survey(ctx, p)
		}
		return nil
	})
}

// budgeted bounds a command that has no --budget. That time starts after the build, which may take longer than any search.
func (s *session) budgeted(ctx context.Context, budget time.Duration) (context.Context, context.CancelFunc, error) {
	if s.Budget > 0 {
		return ctx, func() {}, nil
	}
	for _, p := range s.projects {
		if _, err := s.workerArm(ctx, p, s.Profiles[0]); err != nil {
			return ctx, func() {}, err
		}
	}
	s.Budget = budget
	ctx, cancel := context.WithTimeoutCause(ctx, budget, errBudget)
	return ctx, cancel, nil
}

func (l *lab) paths() lend.Map {
	home, _ := os.UserHomeDir()
	return lend.Map{Workspace: l.source.Layout().Root, Root: l.Repo.Root, Home: home}
}

func (l *lab) plan(ctx context.Context, given []profiles.Profile) hunt.Plan {
	p := l.project
	plan := hunt.Plan{Profiles: given, Paths: l.paths(), Allowance: l.allowance()}
	plan.Factors = slices.DeleteFunc(append(slices.Clone(p.info.Factors), profiles.Stall), func(factor string) bool {
		f, _ := profiles.Lookup(factor)
		return slices.Contains(l.Given, factor) && !slices.ContainsFunc(given, func(p profiles.Profile) bool { return f.Get(p) != f.Get(profiles.Base()) }) // switched off
	})
	if len(p.Tests) == 1 && len(p.Parts) == 0 {
		plan.Test = p.Tests[0]
	}
	if l.backend.Info().Local {
		plan.Machine = &hunt.Machine{Environ: os.Environ(), Others: l.Repo.Others(ctx)}
	}
	if !l.backend.Info().Images {
		return plan
	}
	// Only images that are at hand, since a hunt should not begin with gigabytes of downloads.
	base, _, _ := l.imageFor(ctx, p, l.Profiles[0])
	l.presentOnly = true
	seen := []string{base.ID}
	for _, name := range slices.Concat(profiles.Libcs, slices.Sorted(maps.Keys(l.Images))) {
		factor := "image"
		if slices.Contains(profiles.Libcs, name) {
			factor = "libc"
		}
		profile, _ := profiles.Base().With(factor, name)
		if image, _, err := l.imageFor(ctx, p, profile); err == nil && !slices.Contains(seen, image.ID) {
			plan.Images, seen = append(plan.Images, [2]string{factor, name}), append(seen, image.ID)
		}
	}
	l.presentOnly = false
	return plan
}
