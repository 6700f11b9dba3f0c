package orchestrator

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"repro/orchestrator/checkout"
	"repro/orchestrator/verdict"
	"repro/workers"
)

// foreignCode is what a recipe brings. Its patch and arguments reach workers only:
// probes and downloads run on the host, and so see just the commit, which the user has.
type foreignCode struct {
	commit, patch, driver string
	fetchArgs             []string
	own                   bool // the code is the working tree, and only the arguments are the recipe's
	// readable, source and files are the commit without the patch. They are set if the working tree is not the recipe's code.
	readable string
	source   workers.Source
	files    []string
}

// readTree decides which files the workers get.
func (s *session) readTree(ctx context.Context) (err error) {
	if s.tree, err = s.Repo.Read(ctx, "", s.Include); err != nil {
		return err
	}
	s.readable = s.Repo.Root
	rev, patch := s.Rev, ""
	if s.tree.Modified && (s.foreign != nil || slices.Contains([]string{"hunt", "triage", "sweep"}, s.run.Command)) {
		if s.patch, err = s.tree.Patch(ctx); err != nil {
			return err
		}
	}
	if f := s.foreign; f != nil && !f.own && (f.commit != s.tree.Commit || f.patch != s.patch) {
		if rev, patch = f.commit, f.patch; rev != "" && !s.Repo.Has(ctx, rev) {
			return Usage(fmt.Errorf("the recipe's commit %s is not in this repository\nFetch it with `git fetch origin %[1]s`, or hunt again here", rev))
		}
	}
	if rev != "" {
		at, err := s.Repo.Read(ctx, rev, s.Include)
		if err != nil {
			return err
		}
		if s.tree.Modified || s.tree.Commit != at.Commit || patch != "" {
			s.tree, s.rev, s.readable, s.patch = at, at.Commit, filepath.Join(s.Scratch, "rev"), ""
			if err := at.Write(ctx, s.readable); err != nil {
				return err
			}
		}
	}
	s.source = s.sourceOf(ctx, s.tree)
	if patch != "" {
		f := s.foreign
		f.readable, f.source, f.files, s.readable = s.readable, s.source, s.tree.Files(), filepath.Join(s.Scratch, "patched")
		if s.tree, err = s.tree.Patched(ctx, s.readable, patch); err != nil {
			return err
		}
		s.source = s.sourceOf(ctx, s.tree)
	}
	s.run.Commit, s.run.Modified = s.tree.Commit, s.tree.Modified
	return nil
}

func (s *session) sourceOf(ctx context.Context, tree *checkout.Tree) workers.Source {
	return workers.Source{
		Name: filepath.Base(s.Repo.Root), Key: s.Repo.Key, Digest: tree.Digest, Deps: s.Deps,
		Write: func(dir string) error {
			if err := tree.Write(ctx, dir); err != nil || s.rev != "" {
				return err
			}
			return s.checkDrift(ctx, tree)
		},
	}
}

// checkDrift follows a reading of the working tree's files, which may have changed since their digest was taken.
func (s *session) checkDrift(ctx context.Context, tree *checkout.Tree) error {
	now, err := s.Repo.Read(ctx, "", s.Include)
	s.drifted = s.drifted || err == nil && now.Digest != tree.Digest
	return err
}

// announceTree names what stays behind, before the build that may miss it.
func (s *session) announceTree() {
	tell := func(files []string, format string) {
		if len(files) > 0 {
			s.note(format, verdict.Some(files))
			s.Progress.Status(s.run.Notes[len(s.run.Notes)-1])
		}
	}
	tell(s.tree.Untracked, "Untracked, so not in the clean checkout: %s. `git add -N FILE` takes a file along.")
	tell(s.tree.Absent, "Submodules that are not checked out: %s. `git submodule update --init` gets them.")
}

// vet finds each project as it is without a recipe's patch, for the stages that run on the host.
func (s *session) vet(ctx context.Context) error {
	f := s.foreign
	if f == nil || f.readable == "" {
		return nil
	}
	for _, p := range s.projects {
		query := s.query
		query.Root, query.Files = f.readable, f.files
		for _, targets := range [][]string{query.Targets, nil} { // the patch may add the test
			query.Targets = targets
			driver := p.driver
			if d, ok := driver.(installed); ok {
				driver = d.installer
			}
			if found, _ := driver.Detect(ctx, query); len(found.Projects) > 0 && p.vetted == nil {
				p.vetted = &found.Projects[0]
			}
		}
		if p.vetted == nil {
			return fmt.Errorf("%s is only in the recipe's patch, which cannot ask for downloads\nIf you trust it, apply it to its commit and replay again", p.label())
		}
	}
	return nil
}

// vettedSource is the checkout for work that has a network.
func (s *session) vettedSource() workers.Source {
	if f := s.foreign; f != nil && f.readable != "" {
		return f.source
	}
	return s.source
}
