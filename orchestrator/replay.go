package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"repro/orchestrator/hunt"
	"repro/orchestrator/recipe"
	"repro/orchestrator/record"
	"repro/orchestrator/verdict"
	"repro/plugins"
	"repro/profiles"
	"repro/workers/wire"
)

// Replay is `repro replay`: the recipe's attempts, on the recipe's code. With a terminal, it opens a shell instead.
func Replay(ctx context.Context, services Services, options Options, r recipe.Recipe, terminal *Terminal) (verdict.Result, error) {
	options, condition, err := adopt(options, r)
	if err != nil {
		return verdict.Result{}, Usage(err)
	}
	return command(ctx, "replay", services, options, func(s *session, ctx context.Context) error {
		l, condition, err := s.recreate(ctx, r, condition)
		if err != nil {
			return err
		}
		if terminal != nil {
			return l.shell(ctx, condition, *terminal)
		}
		// Enough for some twenty failures.
		orders := []hunt.Order{{Condition: condition, Name: condition.Profile.Name, Count: cmp.Or(s.Count, min(1000, 20*r.Attempts/r.Failed))}}
		if s.HostCount > 0 {
			if orders = slices.Insert(orders, 0, hunt.Order{Host: true, Count: s.HostCount}); r.Host {
				orders = orders[:1]
			}
		}
		var last hunt.Batch
		for _, o := range orders {
			batches, err := l.Run(ctx, o)
			if last = batches[0]; err != nil && !errors.Is(err, hunt.ErrBudget) {
				return err
			}
		}
		same := slices.DeleteFunc(slices.Clone(last.Attempts), func(a hunt.Attempt) bool { return !a.Has(r.Signature) })
		s.note("The recipe's own failure came in %d of %s; when it was saved, in %d of %d.", len(same), verdict.Plural(len(last.Attempts), "attempt"), r.Failed, r.Attempts)
		return nil
	})
}

// adopt takes the target and the factors from a recipe. The host, its network and its variables stay the user's to grant.
func adopt(o Options, r recipe.Recipe) (Options, hunt.Condition, error) {
	profile, err := r.AsProfile()
	own := o.Profiles[0]
	for _, f := range profiles.Factors {
		switch {
		case f.Accumulates:
			for name, value := range own.Env {
				profile, _ = profile.With(f.Name, name+"="+value)
			}
		case o.flagged(f.Name) || f.Name == "image" && own.Image != "":
			profile, _ = profile.With(f.Name, f.Get(own))
		}
	}
	foreign := len(r.Command) > 0 || !slices.Equal(r.BuildArgs, o.BuildArgs) || !slices.Equal(r.TestArgs, o.TestArgs)
	switch {
	case err != nil:
	case profile.Network == profiles.NetworkHost && own.Network != profiles.NetworkHost:
		err = errors.New("the recipe asks for the host's network, which it cannot grant itself; add --network host if you trust it")
	case r.MaxStall > defaultMaxStall && o.MaxStall == 0:
		err = fmt.Errorf("the recipe pauses for up to %s, which is more than the default; add --max-stall %[1]s if you trust it", r.MaxStall)
	case r.Host && o.HostCount <= 0:
		err = errors.New("this failure needs the machine on which it was found; --host-count 10 runs it on this one")
	case o.HostCount > 0 && foreign:
		err = errors.New("a recipe's command and arguments never run on the host; give the same --build-arg and --test-arg yourself, or use `repro run`")
	}
	o.Targets, o.TargetDir, o.Profiles, o.Command = r.Target, r.Dir, []profiles.Profile{profile}, nil
	o.Rev, o.Match = "", nil // which a variable or repro.yaml may set
	if len(r.Command) > 0 {
		o.Command = &plugins.UserCommand{Argv: r.Command, Reports: r.JUnit}
	}
	o.foreign = &foreignCode{commit: r.Commit, patch: r.Patch, driver: r.Driver, fetchArgs: o.BuildArgs}
	o.presentOnly = profile.Image != "" && profile.Image != own.Image
	o.MaxStall = cmp.Or(o.MaxStall, r.MaxStall)
	if len(o.BuildArgs) == 0 {
		o.BuildArgs = r.BuildArgs
	}
	if len(o.TestArgs) == 0 {
		o.TestArgs = r.TestArgs
	}
	return o, hunt.Condition{Profile: profile, Peers: r.After, Seed: r.Seed}, err
}

// recreate readies a lab for a recipe.
func (s *session) recreate(ctx context.Context, r recipe.Recipe, c hunt.Condition) (*lab, hunt.Condition, error) {
	if s.HostCount > 0 && s.rev != "" {
		return nil, c, Usage(errors.New("the host runs your working tree, which is not the recipe's code; check that out first"))
	}
	if err := s.begin(ctx); err != nil {
		return nil, c, err
	}
	if r.Commit == "" && !s.foreign.own {
		s.note("The recipe names no commit, so this is the working tree.")
	}
	for _, name := range slices.Sorted(maps.Keys(c.Profile.Env)) {
		if strings.Contains(c.Profile.Env[name], "[$") {
			s.note("The recipe lacks the value of %s, which looks secret. Give it with --env.", name)
		}
	}
	l := s.newLab(s.projects[0])
	if image, _, _ := s.imageFor(ctx, l.project, c.Profile); image.Name != r.Image && !r.Host {
		s.note("The failure was found in %s, and this is %s.", cmp.Or(r.Image, "the sandbox"), cmp.Or(image.Name, "the sandbox"))
	}
	c, err := l.withLeftovers(ctx, r, c)
	return l, c, err
}

// withLeftovers completes a recipe's condition with what an earlier run leaves.
func (l *lab) withLeftovers(ctx context.Context, r recipe.Recipe, c hunt.Condition) (hunt.Condition, error) {
	if len(r.Leftover) == 0 {
		return c, nil
	}
	first := c
	first.Keep = true
	batches, err := l.Run(ctx, hunt.Order{Condition: first, Count: 1, Check: record.Search})
	for _, a := range batches[0].Attempts {
		c.Left = slices.DeleteFunc(a.Left, func(f wire.File) bool { name, _ := l.paths().Name(f.Path); return !slices.Contains(r.Leftover, name) })
	}
	return c, err
}
