package cargo

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"repro/plugins"
)

// receipts reads the printouts. whyMissing explains, for each executable, a test that has none.
func (d *declaring) receipts(c chooser) (cases []plugins.Case, whyMissing map[string]plugins.Reason) {
	whyMissing = map[string]plugins.Reason{}
	for _, p := range d.printouts {
		at := slices.IndexFunc(d.Executables, func(e executable) bool { return p.executable != "" && e.Path == d.locate(p.executable) })
		if p.finished && d.wasQuiet() {
			at = d.fitting(p, whyMissing)
		}
		if at < 0 && d.request.docs && p.finished && d.wasQuiet() {
			for range p.total - p.skipped - len(p.names) {
				cases = append(cases, plugins.Case{Test: fmt.Sprint("doctest ", len(cases)+1), Status: plugins.Passed})
			}
		}
		if at < 0 {
			cases = append(cases, d.undeclared(p)...)
			continue
		}
		e := d.Executables[at]
		if whyMissing[e.Path] = filteredOut; !p.finished {
			whyMissing[e.Path] = endedEarly
		}
		for _, name := range d.chosenOf(e, p) {
			if receipt, ended := p.receipt(name, slices.Contains(e.Ignored, name)); ended {
				receipt.Test = c.nameOf(binary{File: e.Crate.File}, name)
				cases = append(cases, receipt)
			}
		}
	}
	for _, e := range d.Executables {
		switch _, seen := whyMissing[e.Path]; {
		case seen:
		case d.turn.Subject.Failed:
			whyMissing[e.Path] = stoppedEarly
		case d.request.narrow:
			whyMissing[e.Path] = filteredOut
		default:
			whyMissing[e.Path] = plugins.Reason{Name: "quiet output", Detail: "no summary in cargo's output fits the test's executable", Mend: "Run cargo without --quiet."}
		}
	}
	return cases, whyMissing
}

// fitting finds the executable of a quiet printout, which shows little but counts, among those not taken.
func (d *declaring) fitting(p *printout, taken map[string]plugins.Reason) int {
	best := -1
	for i, e := range d.Executables {
		if _, gone := taken[e.Path]; gone || d.request.docs || len(e.Tests) != p.total+p.filtered {
			continue
		}
		chosen := d.chosenOf(e, p)
		if len(chosen) != p.total || slices.ContainsFunc(p.names, func(name string) bool { return !slices.Contains(e.Tests, name) }) {
			continue
		}
		if best = i; len(chosen)+len(e.Ignored)-len(plugins.Set(chosen, e.Ignored)) == p.skipped {
			break
		}
	}
	return best
}

func (d *declaring) wasQuiet() bool {
	return len(d.printouts) > 0 && !slices.ContainsFunc(d.printouts, func(p *printout) bool { return p.announced })
}

// chosenOf lists the tests that an executable set out to run.
func (d *declaring) chosenOf(e executable, p *printout) []string {
	if p.total == len(e.Tests) {
		return e.Tests
	}
	if d.request.narrow && p.total == len(e.Ignored) && len(p.names) == 0 {
		return e.Ignored
	}
	if chosen := slices.DeleteFunc(slices.Clone(e.Tests), func(name string) bool { return !d.request.chooses(name) }); len(chosen) == p.total {
		return chosen
	}
	return slices.DeleteFunc(slices.Clone(e.Tests), func(name string) bool { _, named := p.statuses[name]; return !named })
}

// undeclared returns the receipts of doctests and of other harnesses, if they are this workspace's.
func (d *declaring) undeclared(p *printout) (cases []plugins.Case) {
	own := p.executable != "" && d.Workspace.crateOf(d.locate(p.executable), d.turn.Layout.Root, d.turn.Project.Dir) != nil
	for _, name := range p.names {
		file, _, isDoctest := strings.Cut(name, " - ")
		if c, ended := p.receipt(name, false); ended && (own || isDoctest && plugins.Exists(path.Join(workspaceDir(d.turn), file))) {
			cases = append(cases, c)
		}
	}
	return cases
}
