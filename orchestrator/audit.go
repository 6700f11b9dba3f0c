package orchestrator

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"repro/orchestrator/audit"
	"repro/orchestrator/verdict"
	"repro/plugins"
)

// AuditOptions say which run of the tests `repro audit` judges.
type AuditOptions struct {
	// Argv is the user's own command. With neither it nor Reports, each tool's usual command runs.
	Argv []string
	// Reports holds absolute patterns of JUnit reports. They stand in for those that the drivers know of.
	Reports []string
	Since   time.Time
}

// Audit is `repro audit`: did every declared test really run?
func Audit(ctx context.Context, services Services, options Options, what AuditOptions) (verdict.Result, error) {
	options.mayFindNothing = len(what.Reports) > 0 && len(options.Targets) == 0
	return command(ctx, "audit", services, options, func(s *session, ctx context.Context) error {
		return (&auditor{session: s, AuditOptions: what}).audit(ctx)
	})
}

// An auditor judges one run of the tests on the host.
type auditor struct {
	*session
	AuditOptions
	window audit.Window
}

// A watched is a project under audit.
type watched struct {
	*project
	turn plugins.Turn
	plugins.Watching
}

func (a *auditor) audit(ctx context.Context) error {
	existing := len(a.Argv) == 0 && len(a.Reports) > 0
	var all []*watched
	for _, p := range a.covered() {
		w, err := a.watch(ctx, p, plugins.Subject{Existing: existing, Argv: a.Argv, Dir: a.Repo.Dir})
		if err != nil {
			return err
		}
		all = append(all, w)
	}
	a.window = audit.Window{Since: a.Since, Watched: !existing}
	if !existing {
		a.window.Since = time.Now()
		if err := a.runTests(ctx, all); err != nil {
			return err
		}
	}
	a.window.Until = time.Now()
	if len(a.Reports) > 0 {
		return a.judgeNamed(ctx, all)
	}
	for _, w := range all {
		inventory, err := a.declare(ctx, w.project, w.turn)
		if err != nil {
			return err
		}
		files, err := audit.Find(inventory.Reports)
		if err != nil {
			return err
		}
		receipts, unread := audit.Read(ctx, files, a.window)
		if err := a.judge(w.index, inventory, receipts, unread); err != nil {
			return err
		}
	}
	return nil
}

// covered returns the projects that the audit answers for. A tool's own command covers only the nearest of that tool's.
func (a *auditor) covered() []*project {
	keep := func(list []*project, wanted func(*project) bool) []*project {
		if some := slices.DeleteFunc(slices.Clone(list), func(p *project) bool { return !wanted(p) }); len(some) > 0 {
			return some
		}
		return list
	}
	projects := slices.Clone(a.projects)
	if len(a.Argv) > 0 {
		runs := func(p *project) bool { return p.info.Runs(a.Argv[0]) }
		if projects = keep(projects, runs); slices.ContainsFunc(projects, runs) {
			projects = keep(projects, func(p *project) bool { return plugins.Within(p.Dir, a.Repo.Dir) || p.info.Runtime == "" })
		}
	}
	for _, p := range a.projects {
		if !slices.Contains(projects, p) {
			a.note("Not audited: %s (%s), which this command does not build.", p.Dir, p.info.Name)
		}
	}
	return projects
}

func (a *auditor) watch(ctx context.Context, p *project, subject plugins.Subject) (*watched, error) {
	if !p.info.Audits {
		return nil, fmt.Errorf("the %s driver cannot list the tests of %s\nChoose another with --driver, or a PATH that leaves it out", p.info.Name, p.label())
	}
	if len(p.Tests) > 0 {
		return nil, Usage(fmt.Errorf("audit takes a path, and %s is a test", p.Tests[0]))
	}
	out, err := os.MkdirTemp(a.Scratch, "audit")
	if err = cmp.Or(err, a.probe(ctx, p)); err != nil {
		return nil, err
	}
	w := &watched{project: p, turn: plugins.Turn{Stage: plugins.Watch, Layout: plugins.Layout{Root: a.Repo.Root, Out: out}, Subject: subject}}
	if subject.Existing {
		return w, nil
	}
	step, err := a.onHost(ctx, p, w.turn)
	w.Watching, w.turn.Subject.Watched = step.Watching, step.State
	return w, err
}

// runTests runs the user's command once for all projects, or else the usual commands of each.
func (a *auditor) runTests(ctx context.Context, all []*watched) error {
	run := func(commands []plugins.Command, projects ...*watched) error {
		log, err := os.CreateTemp(a.Scratch, "log")
		if err != nil {
			return err
		}
		defer func() { _ = log.Close() }()
		var env []string
		for _, w := range projects {
			env = append(env, w.Env...)
		}
		before := len(a.run.Exits)
		for _, c := range commands {
			c.Env = slices.Concat(env, c.Env)
			if err := a.execute(ctx, c, log); err != nil {
				return err
			}
		}
		for _, w := range projects {
			subject := &w.turn.Subject
			subject.Started, subject.Log, subject.Failed = a.window.Since, log.Name(), len(a.run.Exits) > before
		}
		return nil
	}
	if len(a.Argv) > 0 {
		return run([]plugins.Command{{Argv: a.Argv}}, all...)
	}
	for _, w := range all {
		if err := run(w.Usual, w); err != nil {
			return err
		}
	}
	return nil
}

// judge adds one project's audit to the run.
func (a *auditor) judge(project int, inventory plugins.Inventory, receipts []audit.Receipt, unread []string) error {
	receipts = append(receipts, audit.FromCases(inventory.Cases)...)
	found, err := a.compareDeclared(project, inventory, receipts)
	for _, why := range unread {
		found.Unread = append(found.Unread, a.masker.Mask(a.relative(why)))
	}
	a.run.Audits = append(a.run.Audits, found)
	return err
}
