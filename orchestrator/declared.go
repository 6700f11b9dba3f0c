package orchestrator

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"repro/orchestrator/audit"
	"repro/orchestrator/record"
	"repro/plugins"
)

// declare asks a driver which tests the source declares.
func (s *session) declare(ctx context.Context, p *project, turn plugins.Turn) (plugins.Inventory, error) {
	turn.Stage = plugins.Declare
	step, err := s.onHost(ctx, p, turn)
	return step.Inventory, err
}

// compareDeclared audits one project, and masks what it finds.
func (s *session) compareDeclared(project int, inventory plugins.Inventory, receipts []audit.Receipt) (record.Audit, error) {
	var only string // the unit of all declared tests, if they share one
	if tests := inventory.Tests; len(tests) > 0 && !slices.ContainsFunc(tests, func(t plugins.Declared) bool { return t.Unit != tests[0].Unit }) {
		only = tests[0].Unit
	}
	found, err := audit.Compare(audit.Evidence{
		Tests: inventory.Tests, Receipts: receipts, Excuses: s.Excuses, UniqueNames: inventory.UniqueNames,
		Unit: func(r *audit.Receipt) string {
			if len(inventory.Tests) == 0 && r.Report != "" {
				return s.relative(r.Report)
			}
			return only
		},
	})
	found.Project = project
	for _, why := range inventory.Unread {
		found.Unread = append(found.Unread, s.masker.Mask(s.relative(why)))
	}
	for _, list := range [][]record.Absence{found.Missing, found.LeftOut} {
		for i := range list {
			a := &list[i]
			a.Name, a.Detail = s.masker.Mask(a.Name), s.masker.Mask(a.Detail)
			for j := range a.Tests {
				a.Tests[j].Test = s.masker.MaskName(a.Tests[j].Test)
			}
		}
	}
	for i := range found.Failures {
		f := &found.Failures[i]
		f.Test, f.Message = s.masker.MaskName(f.Test), s.masker.Mask(f.Message)
	}
	return found, err
}

// relative shortens the paths in a text to start at the repository or, outside one, at the user's folder.
func (s *session) relative(text string) string {
	root := s.Repo.Root
	if root == "" {
		root, _ = os.Getwd()
	}
	return strings.ReplaceAll(text, filepath.Clean(root)+"/", "")
}

// A suite is what a project's attempts are audited against.
type suite struct {
	plugins.Inventory
	// witnesses holds, for each arm, the cases of its first attempt that ran to its end.
	witnesses map[*arm][]plugins.Case
	files     map[string]string // where each test is declared; see touched
}

// declareSuite lists the declared tests of a target that names none, before any attempt can use up the budget.
func (s *session) declareSuite(ctx context.Context, a *arm) error {
	p := a.project
	if !p.info.Audits || len(p.Tests) > 0 || p.suite != nil || len(a.Unbuilt) > 0 {
		return nil
	}
	out, err := os.MkdirTemp(s.Scratch, "audit")
	if err != nil {
		return err
	}
	turn := plugins.Turn{Layout: plugins.Layout{Root: s.readable, Out: out}, Subject: plugins.Subject{Launch: new(a.launchRequest())}}
	inventory, err := s.declare(ctx, p, turn)
	tracked := s.tree.Files()
	// What the clean checkout lacks has been named already, or is ignored.
	inventory.Tests = slices.DeleteFunc(inventory.Tests, func(t plugins.Declared) bool {
		file, _, _ := strings.Cut(t.Where, ":")
		if _, ok := slices.BinarySearch(tracked, file); ok || file == "" {
			return false
		}
		_, err := os.Stat(filepath.Join(s.readable, file))
		return err == nil
	})
	for i := range inventory.Tests {
		inventory.Tests[i].Test = s.masker.MaskName(inventory.Tests[i].Test)
	}
	p.suite = &suite{Inventory: inventory, witnesses: map[*arm][]plugins.Case{}}
	return err
}

// witness keeps an attempt for the audit, unless a failure may have kept tests from starting.
func (a *arm) witness(at record.Attempt) {
	suite := a.project.suite
	if suite == nil || a.Check != "" || a.Host || suite.witnesses[a] != nil || len(a.Unbuilt) > 0 ||
		slices.ContainsFunc(at.Cases, func(c record.Case) bool { return c.EndsProcess() }) {
		return
	}
	cases := make([]plugins.Case, len(at.Cases))
	for i, c := range at.Cases {
		cases[i] = c.Case
	}
	suite.witnesses[a] = cases
}

// auditSuites adds each suite's audit to the run, from the arm that ran most of it.
func (s *session) auditSuites() error {
	for _, p := range s.projects {
		var best *record.Audit
		for _, a := range s.arms {
			if a.project != p || p.suite == nil || p.suite.witnesses[a] == nil {
				continue
			}
			found, err := s.compareDeclared(p.index, p.suite.Inventory, audit.FromCases(p.suite.witnesses[a]))
			if err != nil {
				return err
			}
			if best == nil || record.Total(found.Units).Missing < record.Total(best.Units).Missing {
				best = &found
			}
		}
		if best != nil {
			best.Failures = nil
			s.run.Audits = append(s.run.Audits, *best)
		}
	}
	return nil
}
