package orchestrator

import (
	"context"
	"slices"

	"repro/orchestrator/record"
	"repro/orchestrator/verdict"
	"repro/plugins"
)

// A hostWatch stops the host arm when going on would harm the tree or waste the user's time.
type hostWatch struct {
	session *session
	stamp   string
	others  []string
	changed bool
	hangs   int
}

func (s *session) watchHost(ctx context.Context) *hostWatch {
	return &hostWatch{session: s, stamp: s.tree.Stamp(), others: s.Repo.Others(ctx)}
}

func (w *hostWatch) enough(ctx context.Context, last record.Attempt) bool {
	s := w.session
	if stamp := s.tree.Stamp(); stamp != w.stamp {
		w.stamp = stamp
		// A file that was written again as it was is no change.
		if now, err := s.Repo.Read(ctx, "", s.Include); err == nil && now.Digest != s.tree.Digest {
			w.changed = true
			s.note("The host arm stopped, because a tracked file changed during one of its attempts; `git status` shows it.")
		}
	}
	if w.hangs++; !slices.ContainsFunc(last.Cases, func(c record.Case) bool { return c.Kind == plugins.KindHang }) {
		w.hangs = 0
	}
	return w.over()
}

// over is also true after a row of hangs, each of which the host sits out alone.
func (w *hostWatch) over() bool { return w.changed || w.hangs >= verdict.Always }

// noteLeftovers names the files that appeared in the tree. They are the user's, so they stay.
func (w *hostWatch) noteLeftovers(ctx context.Context) {
	s := w.session
	before := map[string]bool{}
	for _, file := range w.others {
		before[file] = true
	}
	if added := slices.DeleteFunc(s.Repo.Others(context.WithoutCancel(ctx)), func(file string) bool { return before[file] }); len(added) > 0 {
		s.note("The host arm runs in your tree, which is not reset between attempts. New there: %s.", verdict.Some(added))
	}
}
