package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"repro/orchestrator/checkout"
	"repro/orchestrator/record"
	"repro/orchestrator/schedule"
	"repro/orchestrator/secrets"
	"repro/orchestrator/store"
	"repro/orchestrator/verdict"
	"repro/plugins"
	"repro/workers"
)

// A session is the state of one command.
type session struct {
	Services
	Options
	run    *record.Run
	writer *store.Writer
	masker secrets.Masker
	signer secrets.Masker
	strict secrets.Masker // see shown
	// wanted, if set, is like Match, and also gets the output of the failure's process.
	wanted func(plugins.Case, []byte) bool
	named  sync.Map // see withhold

	tree     *checkout.Tree
	rev      string // Rev, unless the working tree is that commit
	readable string // the checkout on the host, for drivers to read
	source   workers.Source
	patch    string // the uncommitted changes, for a command that has to do with recipes
	query    plugins.Query
	// drifted is set once the files were seen to change after the digest was taken.
	drifted bool

	drivers   []*driver
	projects  []*project
	backend   workers.Backend
	arms      []*arm
	attempts  int
	pool      *pool                      // nil unless the command runs many small batches
	costs     map[string][]schedule.Cost // kept along with a pool
	saved     int                        // the arms that the store has
	searching bool                       // it has no plan of so many attempts
	waiting   *time.Timer                // speaks up if the first attempt is slow
}

// errBudget ends a command's work. Unlike hunt.ErrBudget, it is not one that a search expects and goes on from.
var errBudget = errors.New("the budget ran out")

// command runs a policy from the checkout to the stored result. Its error is
// for bad usage and for a store that cannot be used; all else is in the result.
func command(ctx context.Context, name string, services Services, options Options, policy func(*session, context.Context) error) (verdict.Result, error) {
	s := &session{Services: services, Options: options, masker: options.Masker(), signer: options.signingMasker()}
	s.run = &record.Run{Command: name, Started: time.Now(), Seed: options.Seed, Invocation: s.MaskedInvocation(), Suggestions: map[string]string{}, Verification: options.verification}
	work := ctx
	if s.Budget > 0 {
		var cancel context.CancelFunc
		work, cancel = context.WithTimeoutCause(ctx, s.Budget, errBudget)
		defer cancel()
	}
	defer s.stopDrivers()
	if s.Backends[0].Early && name != "audit" && name != "triage" { // which may do without one
		defer s.openEarly(work)()
	}
	err := s.detect(work)
	if IsUsage(err) {
		return verdict.Result{}, err
	}
	var storeErr error
	if s.writer, storeErr = s.Store.Begin(s.run); storeErr != nil {
		return verdict.Result{}, storeErr
	}
	if err == nil && len(s.run.Unknown) == 0 {
		err = policy(s, work)
	}
	s.closeArms()
	s.conclude(ctx, work, cmp.Or(s.auditSuites(), err, s.writer.Err()))
	result := verdict.Judge(s.run)
	if storeErr = s.writer.Finish(s.run, result); storeErr != nil && s.run.Error == "" {
		s.run.Error = storeErr.Error()
		result = verdict.Judge(s.run)
	}
	if IsUsage(err) {
		return result, err
	}
	return result, nil
}

func (s *session) conclude(user, work context.Context, err error) {
	s.run.Elapsed = time.Since(s.run.Started)
	overdue, isOverdue := errors.AsType[*schedule.Overdue](err)
	switch {
	case user.Err() != nil:
		s.run.Interrupted = true
	case s.verification != nil && work.Err() != nil:
	case err == nil && (s.attempts > 0 || s.run.Error != "" || work.Err() == nil || !s.searching):
	case work.Err() == nil:
		s.run.Error = s.masker.Mask(err.Error())
	case isOverdue && s.attempts > 0:
		s.run.Error = fmt.Sprintf("the budget ran out during an attempt that had run for %s, longer than any that ended\n"+
			"Raise --budget or, if that may be a hang, set a --timeout within the budget", overdue.Age.Round(time.Second))
	case isOverdue:
		s.run.Error = fmt.Sprintf("the budget of %s ran out %s into the first attempt\n"+
			"Raise --budget, name a smaller target or, if that may be a hang, set a --timeout within the budget", s.Budget, overdue.Age.Round(time.Second))
	case s.run.Command == "audit":
		s.run.Error = fmt.Sprintf("the budget of %s ran out before the tests had ended\nRaise --budget", s.Budget)
	case s.attempts == 0:
		s.run.Error = fmt.Sprintf("the budget of %s ran out before any attempt ended\nRaise --budget; a first build takes longest", s.Budget)
	}
	s.run.OutOfBudget = user.Err() == nil && work.Err() != nil
	short := slices.ContainsFunc(s.run.Arms, func(a *record.Arm) bool { return !a.Host && a.Attempts < a.Planned })
	if s.Budget > 0 && short && !s.searching && !s.run.Interrupted && !s.run.FailFast && s.run.Error == "" {
		s.run.Note(fmt.Sprintf("The budget of %s did not cover every attempt.", s.Budget))
	}
}

// note adds a remark to the result.
func (s *session) note(format string, args ...any) {
	s.run.Note(s.masker.Mask(fmt.Sprintf(format, args...)))
}

// shown masks text for a reader. A hunt hides more than a signature does, which must be the same on any machine.
func (s *session) shown(text string) string { return s.strict.MaskName(s.masker.Mask(text)) }

// shownLog is shown for what a test printed, in which a plain word is masked too.
func (s *session) shownLog(text string) string { return s.strict.Mask(s.masker.Mask(text)) }
