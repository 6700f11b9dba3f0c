package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"repro/orchestrator/hunt"
	"repro/orchestrator/record"
	"repro/orchestrator/secrets"
	"repro/orchestrator/sweep"
	"repro/orchestrator/verdict"
	"repro/plugins"
	"repro/profiles"
)

// sweepBudget is the default of --budget.
const sweepBudget = 30 * time.Minute

// SweepOptions are those that only a sweep has.
type SweepOptions struct {
	HuntOptions
	Shard     sweep.Shard
	FailOnNew bool
	// OwnProfiles is set if the user chose profiles, which then take the rotation's place.
	OwnProfiles bool
}

// A night is the state of one sweep.
type night struct {
	*session
	SweepOptions
	given  []profiles.Profile
	fields []*field
	// tracked holds the open findings by key, and pending the failures that wait for their hunts.
	tracked map[string]*record.Tracked
	pending []lead
	seen    map[string]bool   // the keys that failed tonight
	ways    map[string]int    // how many of them each place has
	owners  map[string]string // the outermost test of each that failed
}

// A field is one project of a sweep.
type field struct {
	*lab
	sweep.Planner
	hunting hunt.Plan
	spent   time.Duration
}

// A lead is a failure that a round showed.
type lead struct {
	*field
	hunt.Lead
}

// Sweep is `repro sweep`: a clean pass, a look at what earlier nights found, and a search for more.
func Sweep(ctx context.Context, services Services, options Options, own SweepOptions) (verdict.Result, error) {
	options.Budget, options.HostCount = cmp.Or(options.Budget, sweepBudget), max(0, options.HostCount)
	options.Seed += int64(own.Shard.Index)
	return command(ctx, "sweep", services, options, func(s *session, ctx context.Context) error {
		n := &night{session: s, SweepOptions: own, given: s.Profiles, seen: map[string]bool{}, ways: map[string]int{}, owners: map[string]string{}}
		s.strict = secrets.NewStrictMasker(os.Environ())
		s.searching, s.run.FailOnNew, s.Profiles = true, own.FailOnNew, []profiles.Profile{hunt.Base(s.Profiles)}
		err := n.loadTracked(ctx)
		if err == nil {
			err = n.cleanPass(ctx)
		}
		if errors.Is(err, hunt.ErrBudget) || err != nil && errors.Is(context.Cause(ctx), errBudget) {
			s.run.Error, err = fmt.Sprintf("the budget of %s does not cover one clean pass over every project\nRaise --budget, or name a smaller target", s.Budget), nil
		} else if err == nil {
			if err = n.recheck(ctx); err == nil {
				err = n.explore(ctx)
			}
		}
		if errors.Is(err, hunt.ErrBudget) {
			err = nil
		}
		return cmp.Or(n.settle(err == nil && s.run.Error == "" && !errors.Is(ctx.Err(), context.Canceled)), err)
	})
}

// cleanPass runs every project once, and plans its rounds.
func (n *night) cleanPass(ctx context.Context) error {
	if err := n.begin(ctx); err != nil {
		return err
	}
	byTest, byProfile, err := n.Store.Sampled(ctx)
	if err != nil {
		return err
	}
	since, _ := n.Store.LastCommit(ctx, "sweep")
	changed, base := n.Repo.Changed(ctx, since), n.Profiles[0]
	for _, p := range n.projects {
		f := &field{lab: n.newLab(p), Seed: n.Seed}
		f.out, f.lenient, f.hunting = n.HuntOptions, true, f.plan(ctx, n.given)
		f.hunting.HostCount, n.fields = n.hostAttempts(n.HostCount), append(n.fields, f)
		a, err := n.workerArm(ctx, p, base)
		if err == nil {
			err = n.declareSuite(ctx, a)
		}
		var batches []hunt.Batch
		if err == nil {
			batches, err = f.Run(ctx, hunt.Order{Profile: base, Name: base.Name, Count: 1})
		}
		if err != nil {
			return err
		}
		for _, at := range batches[0].Attempts {
			for _, c := range hunt.Runnable(at) {
				if c.Status == plugins.Passed && n.Shard.Owns(c.Test) && !p.Uncounted {
					f.Tests = append(f.Tests, &sweep.Test{Name: c.Test, Unit: c.Unit, Sampled: byTest[c.Test], Changed: p.touched(c.Test, changed)})
				}
			}
		}
		n.collect(f, base, batches[0], true)
		list := n.given
		if !n.OwnProfiles {
			list = sweep.Rotation(base, f.hunting.Factors)
			for _, pair := range f.hunting.Images {
				image, _ := base.With(pair[0], pair[1])
				image.Name = pair[1]
				list = append(list, image)
			}
		}
		f.Use(list, byProfile)
	}
	return nil
}

// touched reports whether a changed file is a test's own, lies beside that, or has a name like it.
func (p *project) touched(test string, changed []string) bool {
	if p.suite == nil || len(changed) == 0 {
		return false
	}
	if p.suite.files == nil {
		p.suite.files = map[string]string{}
		for _, t := range p.suite.Tests {
			p.suite.files[t.Test], _, _ = strings.Cut(t.Where, ":")
		}
	}
	file := p.suite.files[test]
	return file != "" && slices.ContainsFunc(changed, func(name string) bool {
		stem, _, _ := strings.Cut(path.Base(name), ".")
		return path.Dir(name) == path.Dir(file) || len(stem) > 2 && strings.Contains(path.Base(file), stem)
	})
}

// collect queues each failure of a batch that is new tonight. If every shard will see the same, it takes only its own.
func (n *night) collect(f *field, profile profiles.Profile, b hunt.Batch, shared bool) {
	// Beyond this many messages from one place, they are taken to hold something random.
	const mostWays = 2
	for _, a := range b.Attempts {
		for _, c := range a.Cases {
			if c.Signature == "" || c.Unmatched || n.seen[c.Signature] || n.seen[c.Place()] {
				continue
			}
			n.owners[c.Test] = hunt.Outermost(a, c)
			known := cmp.Or(n.tracked[c.Signature], n.tracked[c.Place()])
			if f.Drop(n.owners[c.Test]); !n.Shard.Owns(n.owners[c.Test]) && (shared || known != nil) {
				continue
			}
			if n.ways[c.Place()]++; known == nil && n.ways[c.Place()] > mostWays {
				c.Signature = c.Place()
			} else if known != nil {
				c.Signature = known.Key
			}
			n.seen[c.Signature] = true
			n.pending = append(n.pending, lead{f, hunt.Lead{Profile: profile, Batch: b, Attempt: a, Failure: c}})
		}
	}
}

// explore runs rounds until the budget ends. Each profile has one before any failure gets its hunt.
func (n *night) explore(ctx context.Context) error {
	deadline, _ := ctx.Deadline()
	rounds, cancel := context.WithDeadlineCause(ctx, deadline.Add(-n.Budget/20), hunt.ErrBudget)
	defer cancel()
	n.Progress.Status("searching under other profiles")
	fields := slices.Clone(n.fields)
	for len(fields) > 0 && rounds.Err() == nil {
		f := slices.MinFunc(fields, func(a, b *field) int {
			return cmp.Compare(a.spent/time.Duration(1+len(a.Tests)), b.spent/time.Duration(1+len(b.Tests)))
		})
		r, fresh, ok := f.Next()
		if !ok {
			fields = slices.DeleteFunc(fields, func(other *field) bool { return other == f })
			continue
		}
		if len(n.pending) > 0 && (!fresh || time.Until(deadline) < n.Budget/2) {
			if err := n.diagnose(ctx, deadline); err != nil {
				return err
			}
			continue
		}
		if err := n.round(rounds, f, r); err != nil && !errors.Is(err, hunt.ErrBudget) {
			return err
		} else if err != nil {
			f.Retire(r) // it does not fit in what is left
		}
	}
	for len(n.pending) > 0 && ctx.Err() == nil {
		if err := n.diagnose(ctx, deadline); err != nil {
			return err
		}
	}
	return nil
}

func (n *night) round(ctx context.Context, f *field, r sweep.Round) error {
	o := hunt.Order{Profile: r.Profile, Only: r.Tests, Name: r.Profile.Name, Check: record.Search}
	// Building is no part of a round's time.
	ready, err := f.Run(ctx, o)
	if err != nil {
		return err
	}
	if why, _, _ := strings.Cut(ready[0].Unusable, "\n"); why != "" && (r.Tests == nil || r.Profile.Delay != "") {
		n.note("Not swept under %s: %s.", r.Profile.Name, why)
		f.Retire(r)
		return nil
	} else if why != "" {
		f.Done(r, 0, 0)
		return nil
	}
	o.Check, o.Hasty, o.Count = "", true, r.Count
	began := time.Now()
	batches, err := f.Run(ctx, o)
	f.spent += time.Since(began)
	f.Done(r, len(batches[0].Attempts), time.Since(began))
	n.collect(f, r.Profile, batches[0], r.Steady())
	return err
}

// diagnose hunts the first pending failure, in a share of the time.
func (n *night) diagnose(ctx context.Context, deadline time.Time) error {
	next := n.pending[0]
	share := min(time.Until(deadline)/time.Duration(1+len(n.pending)), max(n.Budget/8, 20*time.Second))
	ctx, cancel := context.WithTimeoutCause(ctx, max(share, time.Until(deadline)/6), hunt.ErrBudget)
	defer cancel()
	n.pending = n.pending[1:]
	l := n.newLab(next.whole)
	l.out, l.aside = n.HuntOptions, true
	d, err := hunt.Diagnose(ctx, l, next.hunting, next.Lead)
	if d != nil {
		n.seen[d.Failure.Signature] = true
	}
	return err
}

// settle gives each finding its state. complete is set if the night ran to its end.
func (n *night) settle(complete bool) error {
	over, cancel := context.WithTimeoutCause(context.Background(), 0, hunt.ErrBudget)
	defer cancel()
	for _, next := range n.pending { // each still gets a recipe
		if _, err := hunt.Diagnose(over, next.lab, next.hunting, next.Lead); err != nil {
			return err
		}
	}
	if err := n.auditSuites(); err != nil {
		return err
	}
	for _, p := range n.projects {
		p.suite = nil
	}
	n.track(verdict.Judge(n.run).Findings, complete)
	return nil
}
