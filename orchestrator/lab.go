package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"repro/orchestrator/hunt"
	"repro/orchestrator/record"
	"repro/orchestrator/schedule"
	"repro/profiles"
	"repro/workers"
	"repro/workers/wire"
)

// A lab runs one project's target under a hunt's conditions. It implements hunt.Lab.
type lab struct {
	*session
	project, whole *project
	// target is the project's, as it was typed in targetDir.
	target    []string
	targetDir string

	host    *arm
	watch   *hostWatch
	records map[string]*record.Arm // by check and name
	out     HuntOptions
	// lenient runs what did build beside what did not, and aside keeps all arms out of the main ones.
	lenient, aside bool
}

func (s *session) newLab(p *project) *lab {
	if s.pool == nil {
		s.pool, s.costs = &pool{seen: map[string]wire.Observed{}, machines: map[string]wire.Machine{}}, map[string][]schedule.Cost{}
	}
	return &lab{session: s, project: p, whole: p, target: s.Targets, targetDir: s.TargetDir, records: map[string]*record.Arm{}}
}

func (l *lab) Say(text string)  { l.Progress.Status(l.shown(text)) }
func (l *lab) Note(text string) { l.note("%s", l.shown(text)) }

// Focus implements hunt.Lab.
func (l *lab) Focus(ctx context.Context, target []string) error {
	if len(target) == 0 && l.project == l.whole {
		return nil
	}
	l.project, l.target, l.targetDir, l.host, l.records = l.whole, l.Targets, l.TargetDir, nil, map[string]*record.Arm{}
	if len(target) == 0 {
		return nil
	}
	p, err := l.retarget(ctx, target)
	if err == nil {
		l.project, l.target, l.targetDir = p, target, l.project.Dir
	}
	return err
}

var errUnknownTest = errors.New("the driver does not know the test")

// retarget returns the project with other tests as its target. They share its builds, where the driver allows.
func (l *lab) retarget(ctx context.Context, tests []string) (*project, error) {
	p, query := l.project, l.query
	query.Dir, query.Targets, query.Earlier = p.Dir, tests, p.Selection
	found, err := p.driver.Detect(ctx, query)
	if err != nil {
		return nil, err
	}
	if len(found.Projects) == 0 {
		return nil, fmt.Errorf("%w: %s", errUnknownTest, tests[0])
	}
	next := &project{
		Project: found.Projects[0], index: p.index, driver: p.driver, info: p.info, version: p.version, toolchain: p.toolchain,
		fetched: p.fetched, fetchedFor: p.fetchedFor, builds: p.builds, durations: p.durations, vetted: p.vetted,
	}
	next.renames.Store(p.renames.Load())
	return next, nil
}

// Run implements hunt.Lab.
func (l *lab) Run(ctx context.Context, orders ...hunt.Order) ([]hunt.Batch, error) {
	batches := make([]hunt.Batch, len(orders))
	var work []order
	p := pace{jobs: l.Jobs, share: 1, eager: true, unseen: true}
	ended := make([]bool, len(orders))
	for i, o := range orders {
		b := &batches[i]
		a, err := l.armFor(ctx, o)
		if errors.Is(err, workers.ErrNoRoom) && len(work) > 0 {
			for _, earlier := range work {
				earlier.arm.release()
			}
			a, err = l.armFor(ctx, o)
		}
		if ctx.Err() != nil || err != nil && o.Check == "" {
			return batches, cmp.Or(spent(ctx), err)
		} else if err != nil {
			b.Unusable, ended[i] = err.Error(), true
			continue
		}
		if b.Observed = a.Observed; len(a.processes) == 0 || len(a.unbuilt) > 0 {
			for range o.Count {
				if len(a.unbuilt) > 0 {
					b.Attempts = append(b.Attempts, hunt.Attempt{Cases: a.unbuilt})
				}
			}
			if ended[i] = len(a.processes) == 0 || !l.lenient; ended[i] {
				continue
			}
		}
		if len(a.pausers) > 0 {
			b.Census, b.CanProbe = a.pausers[0].census, a.canProbe()
		}
		if o.Like != nil {
			a.like = []schedule.Cost{attempt{Attempt: *o.Like}.cost()}
		}
		a.heard = func(at attempt) (enough bool) {
			b.Attempts = append(b.Attempts, hunt.Attempt{
				Attempt: at.Attempt, Left: at.left, Listed: at.listed, Dialed: at.dialed, Pauses: at.made, Index: at.index,
			})
			ended[i] = ended[i] || o.Until != nil && o.Until(b.Attempts[len(b.Attempts)-1]) || a.Host && l.watch.enough(ctx, at.Attempt)
			return ended[i]
		}
		if a.Host {
			if p.jobs = 1; l.watch.over() {
				ended[i] = true
				continue
			}
		}
		// Rates that are reported are measured as `repro run` would.
		p.eager, p.unseen = p.eager && (o.Check == record.Search || o.Hasty), p.unseen && (o.Check != "" || o.Hasty)
		work = append(work, order{a, o.Count})
	}
	err := l.batch(ctx, work, p)
	for _, o := range work {
		o.arm.release()
	}
	if ctx.Err() != nil {
		return batches, spent(ctx)
	}
	for i, o := range orders {
		if err == nil && !ended[i] && len(batches[i].Attempts) < o.Count && !slices.ContainsFunc(batches[i].Attempts, func(a hunt.Attempt) bool { return a.Hollow() }) {
			err = hunt.ErrBudget
		}
	}
	return batches, err
}

// spent tells the end of a budget from an interrupt.
func spent(ctx context.Context) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return hunt.ErrBudget
	}
	return context.Cause(ctx)
}

// armFor readies an arm for an order. Its counts go to the record of that name.
func (l *lab) armFor(ctx context.Context, o hunt.Order) (a *arm, err error) {
	if o.Host && l.host != nil {
		return l.host, nil
	}
	if o.Profile.Name = cmp.Or(o.Name, "other conditions"); o.Host {
		if l.watch == nil {
			l.watch = l.watchHost(ctx)
		}
		a, err = l.hostArm(ctx, l.project)
		l.host = a
	} else {
		a, err = l.conditioned(ctx, o.Condition)
	}
	if err != nil {
		return nil, err
	}
	notes, err := a.readBack(ctx)
	if err != nil {
		return nil, err
	}
	if a.unbuilt, a.Check = a.Unbuilt, o.Check; l.aside {
		a.Check = cmp.Or(o.Check, record.Search)
	}
	if o.Check == "" {
		for _, note := range notes {
			l.note("%s", note)
		}
	}
	// Searches have one record for each profile, and each proof its own.
	key := fmt.Sprint(o.Check, o.Name, o.Profile.Settings(), a.backend.Info().Name)
	if o.Check == "" { // its name says what it is, also where its pauses have moved
		key = o.Profile.Name
	}
	if known := l.records[key]; known != nil && o.Check != record.Proof {
		a.Arm = known
	} else {
		l.records[key] = a.Arm
		l.enlist(a)
	}
	a.issued = a.Planned
	if o.Count == 0 || len(a.unbuilt) > 0 && !l.lenient {
		a.release()
	}
	return a, nil
}

// conditioned builds a worker's arm for a condition.
func (l *lab) conditioned(ctx context.Context, c hunt.Condition) (_ *arm, err error) {
	s, p := l.session, l.project
	if c.Borrows() && !s.backend.Info().Local {
		return nil, errors.New("nothing is lent to a worker on another machine")
	}
	if tests := slices.Concat(p.Tests, c.Peers); len(c.Peers)+len(c.Only) > 0 {
		if len(c.Only) > 0 {
			tests = c.Only
		}
		if p, err = l.retarget(ctx, tests); err != nil {
			return nil, err
		}
	}
	defer func(backend workers.Backend, source workers.Source) { s.backend, s.source = backend, source }(s.backend, s.source)
	if c.HostSystem {
		if s.backend, err = s.HostSystem(ctx); err != nil {
			return nil, err
		}
		c.Profile.Image, c.Profile.Libc = "", profiles.LibcDefault
	}
	if len(c.Include) > 0 {
		if s.source, err = s.sourceWith(ctx, c.Include); err != nil {
			return nil, err
		}
	}
	a, err := s.workerArm(ctx, p, c.Profile)
	if err != nil {
		return nil, err
	}
	a.condition, a.surveying = c, c.All
	for i := range a.Unbuilt {
		if len(c.Include) > 0 { // a compiler quotes the files that it was lent
			a.Unbuilt[i].Message = withheld
		}
	}
	return a, nil
}

// sourceWith is the checkout with some untracked files too.
func (s *session) sourceWith(ctx context.Context, files []string) (workers.Source, error) {
	source := s.source
	tree, err := s.Repo.Read(ctx, s.rev, s.Include)
	if err == nil {
		tree.Add(files)
		source.Digest, source.Write = tree.Digest, func(dir string) error { return tree.Write(ctx, dir) }
	}
	return source, err
}

// loanEnv returns the variables that a condition adds to a process's own, which come later and win.
func loanEnv(c hunt.Condition) []string {
	if c.Lender == nil && !slices.ContainsFunc(c.Files, func(f wire.File) bool { return strings.HasPrefix(f.Path, wire.ToolsDir) }) {
		return c.Env
	}
	return append(slices.Clip(c.Env), "PATH=$PATH:"+wire.ToolsDir)
}
