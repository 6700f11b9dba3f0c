package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"repro/orchestrator/record"
	"repro/orchestrator/verdict"
	"repro/workers"
)

// Default numbers of attempts, for one test and for more.
const (
	countOne, countMany = 100, 3
	hostOne, hostMany   = 30, 1
)

// Run is `repro run`: attempts under each profile, compared with the host.
func Run(ctx context.Context, services Services, options Options) (verdict.Result, error) {
	return command(ctx, "run", services, options, (*session).compare)
}

func (s *session) compare(ctx context.Context) error {
	count, hostCount := s.counts()
	hosts, workers, err := s.prepare(ctx, count, hostCount > 0)
	if err != nil {
		return err
	}
	watch := &hostWatch{}
	if len(hosts) > 0 {
		watch = s.watchHost(ctx)
		defer watch.noteLeftovers(ctx)
	}
	if s.run.HostLooks = 1; s.HostCount < 0 && hostCount < count {
		s.run.HostLooks = 2
	}
	var onHost, onWorkers []order
	for _, a := range hosts {
		a.Planned, a.enough = hostCount, func(last record.Attempt) bool { return watch.enough(ctx, last) }
		onHost = append(onHost, order{a, hostCount})
	}
	for _, a := range workers {
		a.Planned = count
		onWorkers = append(onWorkers, order{a, count})
	}
	// The host goes first and alone. The shares leave some of a budget for checks.
	if err := s.batch(ctx, onHost, pace{jobs: 1, share: 0.25, failFast: s.FailFast}); err != nil {
		return err
	}
	if err := s.batch(ctx, onWorkers, pace{jobs: s.Jobs, share: 0.9, failFast: s.FailFast}); err != nil {
		return err
	}
	for _, check := range []record.Check{record.Confirm, record.Control, record.Unpacked} {
		if err := s.check(ctx, check, watch); err != nil {
			return err
		}
	}
	for _, a := range hosts {
		if s.run.HostLooks == 2 && !watch.over() && verdict.WantsHost(s.run, a.Project, count) {
			if err := s.batch(ctx, []order{{a, count - a.issued}}, pace{jobs: 1, share: 1}); err != nil {
				return err
			}
		}
	}
	for _, p := range s.projects {
		s.survey(ctx, p)
	}
	return nil
}

func (s *session) counts() (count, host int) {
	count, host = countMany, hostMany
	if len(s.projects) == 1 && len(s.projects[0].Tests) == 1 && len(s.projects[0].Parts) == 0 {
		count, host = countOne, hostOne
	}
	count = cmp.Or(s.Count, count)
	if host = min(host, count); s.HostCount >= 0 {
		host = s.HostCount
	}
	return count, s.hostAttempts(host)
}

// hostAttempts returns a number of host attempts, or 0 if the workers run other code than the host has.
func (s *session) hostAttempts(host int) int {
	if s.rev != "" && host > 0 {
		s.note("There is no host arm, because the working tree is not %s.", cmp.Or(s.Rev, s.rev))
		return 0
	}
	return host
}

// begin finds the toolchains and the backend.
func (s *session) begin(ctx context.Context) error {
	s.announceTree()
	if err := s.vet(ctx); err != nil {
		return err
	}
	var probing sync.WaitGroup
	errs := make([]error, len(s.projects))
	for i, p := range s.projects {
		probing.Go(func() { errs[i] = s.probe(ctx, p) })
	}
	probed := func() error {
		probing.Wait()
		return cmp.Or(errs...)
	}
	if s.backend != nil {
		return probed()
	}
	return s.chooseBackend(ctx, probed)
}

// prepare builds every arm and reads its factors back, so that whatever cannot
// be done is known before the first attempt.
func (s *session) prepare(ctx context.Context, count int, withHost bool) (hosts, workers []*arm, err error) {
	if err := s.begin(ctx); err != nil {
		return nil, nil, err
	}
	var all []*arm
	for _, p := range s.projects {
		first := len(all)
		for _, profile := range s.Profiles {
			a, err := s.workerArm(ctx, p, profile)
			if err == nil {
				err = s.declareSuite(ctx, a)
			}
			if err != nil {
				return nil, nil, err
			}
			all, workers = append(all, a), append(workers, a)
		}
		if withHost { // last, since its build may rewrite tracked files
			a, err := s.hostArm(ctx, p)
			if err != nil {
				return nil, nil, err
			}
			all, hosts = slices.Insert(all, first, a), append(hosts, a)
		}
	}
	if len(workers) == 1 && s.wantsSpare(workers[0], count) {
		defer workers[0].openSpare(ctx)()
	}
	return hosts, workers, s.ready(ctx, all)
}

// wantsSpare reports whether to open an arm's second slot beside its first. Later, attempts would stand still for it.
func (s *session) wantsSpare(a *arm, count int) bool {
	const worthwhile = 20
	info := s.backend.Info()
	return count >= worthwhile && s.Jobs != 1 && !a.sharesNetwork() && info.Local && info.Machines <= 1 && len(a.processes) > 0
}

// ready reads back the arms' factors side by side, and adds the arms to the run.
func (s *session) ready(ctx context.Context, arms []*arm) error {
	var group errgroup.Group
	group.SetLimit(4)
	notes := make([][]string, len(arms))
	for i, a := range arms {
		group.Go(func() (err error) {
			notes[i], err = a.readBack(ctx)
			return err
		})
	}
	err := group.Wait()
	if errors.Is(err, workers.ErrNoRoom) && len(arms) > 1 { // then they take turns
		for _, a := range arms {
			a.release()
		}
		for i, a := range arms {
			var more []string
			if more, err = a.readBack(ctx); err != nil {
				break
			}
			notes[i] = append(notes[i], more...)
			a.release()
		}
	}
	for i, a := range arms {
		s.enlist(a)
		for _, note := range notes[i] {
			s.note("%s", note)
		}
		if a.Observed.Throttle == "pausing" {
			s.note("No cgroup could hold the CPU quota, so the agent enforced it by pausing the tests.")
		}
	}
	return err
}

// check runs the further attempts of one kind that the verdicts are waiting for.
func (s *session) check(ctx context.Context, check record.Check, watch *hostWatch) error {
	if s.run.FailFast && check == record.Unpacked {
		return nil
	}
	var orders []order
	for _, want := range verdict.Wanted(s.run, check) {
		main := s.arms[want.Arm.Index]
		if main.Host && watch.changed {
			continue
		}
		a := main.follow(check, want.Units)
		if check == record.Control {
			profile := main.profile.Without(want.Without...)
			profile.Name = main.profile.Name + " without " + strings.Join(want.Without, ", ")
			var err error
			if a, err = s.workerArm(ctx, main.project, profile); err != nil {
				return err
			}
			a.narrow(main, check, want.Units)
			if err := s.ready(ctx, []*arm{a}); err != nil {
				return err
			}
		} else {
			s.enlist(a)
		}
		if len(want.Until) > 0 {
			a.enough = func(record.Attempt) bool {
				return !slices.ContainsFunc(want.Until, func(id string) bool { return a.Signature(id).Failed == 0 })
			}
		}
		orders = append(orders, order{a, want.Count})
	}
	return s.batch(ctx, orders, pace{jobs: 1, share: 1})
}
