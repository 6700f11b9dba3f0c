package orchestrator

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"repro/orchestrator/hunt"
	"repro/orchestrator/lend"
	"repro/orchestrator/recipe"
	"repro/orchestrator/record"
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
		return l.flagged(factor) && !slices.ContainsFunc(given, func(p profiles.Profile) bool { return f.Get(p) != f.Get(profiles.Base()) }) // switched off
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
	libcs := []string{profiles.LibcDefault, profiles.LibcMusl, profiles.LibcOldGlibc, profiles.LibcNewGlibc}
	base, _, _ := l.imageFor(ctx, p, l.Profiles[0])
	l.presentOnly = true
	seen := []string{base.ID}
	for _, name := range slices.Concat(libcs, slices.Sorted(maps.Keys(l.Images))) {
		factor := "image"
		if slices.Contains(libcs, name) {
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

// Save implements hunt.Lab.
func (l *lab) Save(d *record.Diagnosis, c *hunt.Condition) (err error) {
	if !slices.Contains(l.run.Diagnoses, d) {
		l.run.Diagnoses = append(l.run.Diagnoses, d)
	}
	d.Story = l.shown(strings.TrimSpace(d.Story))
	for i := range d.Causes {
		// These values are not secrets, even where a variable holds them too.
		if cause := &d.Causes[i]; cause.Kind != "timezone" && cause.Kind != "locale" {
			l.quote(cause)
			cause.Name = l.shown(cause.Name)
		}
	}
	if c != nil {
		d.Recipe = l.recipePath(d)
		if err = l.recipeFor(d, *c).Write(d.Recipe); err != nil {
			d.Recipe, err = "", fmt.Errorf("save the recipe: %w", err)
		}
	}
	l.writer.Save(l.run)
	return err
}

// quote gives a delay its line of source, if that file is tracked.
func (s *session) quote(cause *record.Cause) {
	const around, widest = 3, 200
	at := strings.LastIndexByte(cause.Name, ':')
	if cause.Kind != profiles.Delay || at < 0 || cause.Around != nil || !slices.Contains(s.tree.Files(), cause.Name[:at]) {
		return
	}
	number, _ := strconv.Atoi(cause.Name[at+1:])
	data, _ := os.ReadFile(filepath.Join(s.readable, cause.Name[:at]))
	for i, text := range strings.Split(string(data), "\n") {
		if line := (record.Line{Number: i + 1}); line.Number >= number-around && line.Number <= number+around {
			line.Text = strings.ToValidUTF8(s.masker.Mask(strings.TrimRight(text[:min(len(text), widest)], "\r")), "")
			if cause.Around = append(cause.Around, line); line.Number == number {
				cause.Source = strings.TrimSpace(line.Text)
			}
		}
	}
}

func (l *lab) recipePath(d *record.Diagnosis) string {
	switch {
	case l.out.Out == "":
		return filepath.Join(l.out.Dir, l.run.ID+"-"+d.Failure.Signature+".yaml")
	case d == l.run.Diagnoses[0]:
		return l.out.Out
	}
	ext := filepath.Ext(l.out.Out)
	return strings.TrimSuffix(l.out.Out, ext) + "-" + d.Failure.Signature + ext
}

func (l *lab) recipeFor(d *record.Diagnosis, c hunt.Condition) recipe.Recipe {
	masked := func(words []string) (list []string) {
		for _, word := range words {
			list = append(list, l.masker.MaskName(word))
		}
		return list
	}
	r := recipe.Recipe{
		Test: d.Failure.Test, Signature: d.Failure.Signature, Message: d.Failure.Message[:min(len(d.Failure.Message), 1000)], Causes: d.Causes,
		Driver: l.project.info.Name, Dir: l.targetDir, Target: masked(l.target), BuildArgs: masked(l.BuildArgs), TestArgs: masked(l.TestArgs),
		Host: c.Host || c.HostSystem, After: c.Peers, Seed: c.Seed, Commit: l.run.Commit, Failed: d.Failed, Attempts: d.Attempts,
	}
	if r.Message = strings.ToValidUTF8(r.Message, ""); len(l.project.Tests) > 0 && len(l.project.Parts) == 0 {
		r.Dir, r.Target = l.project.Dir, masked(l.project.Tests) // as any clone spells them
	}
	if r.Host { // the test may have quoted any of the user's files
		r.Message = ""
	}
	if l.Command != nil {
		r.Command, r.JUnit = masked(l.Command.Argv), l.Command.Reports
	}
	if !r.Host {
		image, _, _ := l.imageFor(context.Background(), l.project, c.Profile)
		c.Profile.Env = maps.Clone(c.Profile.Env)
		for name, value := range c.Profile.Env {
			c.Profile.Env[name] = l.masker.Mask(value)
		}
		if r.SetProfile(c.Profile); c.Profile.Stall+c.Profile.Delay != "" {
			r.MaxStall = l.allowance()
		}
		r.Image = image.Name
	}
	for _, f := range c.Left {
		name, _ := l.paths().Name(f.Path)
		r.Leftover = append(r.Leftover, name)
	}
	if r.Patch = l.patch; l.masker.MaskName(r.Patch) != r.Patch || len(r.Patch) > recipe.MaxSize/2 {
		r.Patch = ""
		l.note("The recipe lacks your uncommitted changes, which hold a secret or are too large. Commit them and hunt again.")
	}
	return r
}
