package orchestrator

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"repro/orchestrator/audit"
	"repro/orchestrator/record"
	"repro/plugins"
)

// A share is a project, with those of the user's reports that are its own.
type share struct {
	*project
	plugins.Inventory
	classes  map[string]bool
	receipts []audit.Receipt
}

// judgeNamed judges the reports that the user named, which may be those of several projects or of none.
func (a *auditor) judgeNamed(ctx context.Context, all []*watched) error {
	files, err := audit.Find(a.Reports)
	if err != nil {
		return Usage(fmt.Errorf("reports: %w", err))
	}
	var receipts []audit.Receipt
	unread := []string{"no file matches " + strings.Join(a.Reports, " or ")}
	reading := make(chan struct{})
	go func() {
		if len(files) > 0 {
			receipts, unread = audit.Read(ctx, files, a.window)
		}
		close(reading)
	}()
	var shares []*share
	for _, w := range all {
		inventory, err := a.declare(ctx, w.project, w.turn)
		if err != nil {
			return err
		}
		shares = append(shares, newShare(w.project, inventory, files))
	}
	<-reading
	strays := a.deal(receipts, shares)
	for _, s := range shares {
		// Reports of one tool say nothing of another's tests, but a project of the same tool should have some.
		reported := func(other *share) bool { return len(other.receipts) > 0 }
		if slices.ContainsFunc(shares, reported) && !slices.ContainsFunc(shares, func(o *share) bool { return o.info.Name == s.info.Name && reported(o) }) {
			a.note("Not audited: %s (%s), of which no report was named.", s.Dir, s.info.Name)
			continue
		}
		s.Cases = nil // only the reports were asked about
		if err := a.judge(s.index, s.Inventory, s.receipts, nil); err != nil {
			return err
		}
	}
	if len(strays)+len(unread) == 0 && len(shares) > 0 {
		return nil
	}
	a.run.Projects = append(a.run.Projects, record.Project{Driver: "reports", Dir: "."})
	return a.judge(len(a.run.Projects)-1, plugins.Inventory{}, strays, unread)
}

func newShare(p *project, inventory plugins.Inventory, files []string) *share {
	s := &share{project: p, Inventory: inventory, classes: map[string]bool{}}
	folders := map[string]bool{}
	for _, t := range s.Tests {
		folders[t.Within] = true
		for _, spelling := range t.Spellings {
			s.classes[spelling.Class] = true
		}
	}
	inPlace := slices.ContainsFunc(files, func(file string) bool {
		for dir := filepath.Dir(file); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if folders[dir] {
				return true
			}
		}
		return false
	})
	for i := range s.Tests {
		if !inPlace { // they were gathered in another folder
			s.Tests[i].Within = ""
		}
	}
	return s
}

// deal gives each report to a project that has one of its classes, or else lies around it; of several, to the innermost.
func (a *auditor) deal(receipts []audit.Receipt, shares []*share) (strays []audit.Receipt) {
	files := map[*[]audit.Receipt][][]audit.Receipt{}
	for len(receipts) > 0 {
		file := receipts[0].Report
		n := slices.IndexFunc(receipts, func(r audit.Receipt) bool { return r.Report != file })
		if n < 0 {
			n = len(receipts)
		}
		fit := func(s *share) (score int) {
			if dir := filepath.Join(a.Repo.Root, s.Dir); plugins.Within(dir, file) {
				score = len(dir)
			}
			if slices.ContainsFunc(receipts[:n], func(r audit.Receipt) bool { return r.Class != "" && s.classes[r.Class] }) {
				score += 1 << 20
			}
			return score
		}
		to := &strays
		if len(shares) > 0 {
			if best := slices.MaxFunc(shares, func(x, y *share) int { return cmp.Compare(fit(x), fit(y)) }); fit(best) > 0 {
				to = &best.receipts
			}
		}
		files[to], receipts = append(files[to], receipts[:n]), receipts[n:]
	}
	for to, parts := range files {
		*to = slices.Concat(parts...)
	}
	return strays
}
