package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"repro/orchestrator/record"
	"repro/orchestrator/schedule"
	"repro/orchestrator/verdict"
	"repro/profiles"
	"repro/workers"
)

// An order is a number of attempts to add to an arm.
type order struct {
	arm   *arm
	count int
}

// pace says how a batch may use the machine and the budget.
type pace struct {
	jobs     int
	share    float64 // of the budget that is left
	failFast bool
	// eager keeps packing after a failure, and unseen shows no progress.
	eager, unseen bool
}

// longRun is the projected time past which a smaller target is suggested.
const longRun = 10 * time.Minute

// batch runs attempts. It is the one operation that every command is made of.
func (s *session) batch(ctx context.Context, orders []order, p pace) error {
	orders = slices.DeleteFunc(slices.Clone(orders), func(o order) bool { return o.count <= 0 || len(o.arm.processes) == 0 })
	if len(orders) == 0 {
		return nil
	}
	var fatal error
	stop := false
	options := schedule.Options{
		Machine: orders[0].arm.machine, Machines: orders[0].arm.backend.Info().Machines, Jobs: p.jobs, OpenTime: orders[0].arm.openTime,
		Eager: p.eager, Quiet: !p.eager && slices.ContainsFunc(s.arms, func(a *arm) bool { return len(a.Signatures) > 0 }),
		Stop: func() bool { return stop || fatal != nil || s.writer.Err() != nil },
	}
	if deadline, ok := ctx.Deadline(); ok {
		options.Until = time.Now().Add(time.Duration(p.share * float64(time.Until(deadline))))
	}
	var arms []schedule.Arm[attempt]
	var names []string
	var counts []int
	for i, o := range orders {
		a := o.arm
		queued := schedule.Arm[attempt]{
			First: a.issued, Count: o.count, CPUs: a.profile.CPUs, Like: s.costs[a.kind()], Open: a.openMore, Exclusive: a.sharesNetwork() && s.Jobs == 0,
			Lost: func(err error) {
				if a.Errors++; IsUsage(err) || errors.Is(err, workers.ErrOutOfMemory) {
					fatal = err
				}
			},
			Done: func(at attempt, packed bool, peers int) bool {
				at.Packed, a.Slots = packed, max(a.Slots, peers)
				s.keep(a, &at)
				_, failed := at.Failures()
				if !p.unseen {
					s.Progress.Advance(i, failed)
				}
				s.learn(a, at)
				if failed && p.failFast {
					stop, s.run.FailFast = true, true
				}
				return (a.heard == nil || !a.heard(at)) && !a.hadEnough(at.Attempt)
			},
		}
		if a.like != nil {
			queued.Like = a.like
		}
		if a.ready != nil {
			queued.Pooled = s.pool.count(a.ready.key)
			queued.Ready = a.takeSlots()
		}
		a.issued += o.count
		a.Planned = max(a.Planned, a.issued)
		arms, names, counts = append(arms, queued), append(names, a.label()), append(counts, o.count)
	}
	if s.saved != len(s.run.Arms) || !p.unseen { // an attempt needs its arm, and a search has many batches
		s.writer.Save(s.run)
		s.saved = len(s.run.Arms)
	}
	if s.attempts == 0 && s.Timeout == 0 && !s.searching {
		s.waiting = time.AfterFunc(leastTimeout, func() {
			s.Progress.Status(fmt.Sprintf("the first attempt is still running; it counts as hung after %s or more, unless you set --timeout", firstTimeout))
		})
		defer s.waiting.Stop()
	}
	if !p.unseen {
		s.Progress.Batch(names, counts)
		defer s.Progress.EndBatch()
	}
	err := schedule.Run(ctx, arms, options)
	return cmp.Or(fatal, err, s.writer.Err())
}

// kind is the same for arms whose attempts cost about the same.
func (a *arm) kind() string {
	return fmt.Sprint(a.project.index, a.Host, a.profile.CPUs, a.profile.Cores, a.work("", true), a.profile.Stall, a.profile.Delay)
}

// learn keeps an attempt's cost, so that a later batch of its kind need not begin with one attempt alone.
func (s *session) learn(a *arm, at attempt) {
	const kept = 10
	if s.pool != nil {
		costs := s.costs[a.kind()]
		s.costs[a.kind()] = append(costs[max(0, len(costs)-kept+1):], at.cost())
	}
}

// sharesNetwork reports whether the arm's attempts could meet at a port or a service of the host.
func (a *arm) sharesNetwork() bool {
	return len(a.session.Forward)+len(a.condition.Ports) > 0 || a.profile.Network == profiles.NetworkHost
}

func (a *arm) label() string {
	label := a.Profile.Name
	if len(a.session.projects) > 1 {
		label = a.project.label() + ": " + label
	}
	if a.Check != "" {
		label += " (" + string(a.Check) + ")"
	}
	return label
}

// hadEnough also ends an arm whose target never runs, since further attempts would prove nothing.
func (a *arm) hadEnough(last record.Attempt) bool {
	return a.Check != record.Search && a.Attempts >= verdict.Always && a.Hollow == a.Attempts && a.TestsRun == 0 || a.enough != nil && a.enough(last)
}

// keep counts and stores an attempt.
func (s *session) keep(a *arm, at *attempt) {
	s.attempts++
	at.Number = s.attempts
	a.Add(at.Attempt)
	a.witness(at.Attempt)
	if o := at.observed; a.Observed.Scope == "" && o["scope"] != "" {
		a.Observed.Scope, a.Observed.Order, a.Observed.Race = o["scope"], o["order"], o["race"] == "true"
		a.Observed.Repeat, _ = strconv.Atoi(o["repeat"])
		s.writer.Save(s.run)
	}
	s.writer.Add(at.Attempt)
	if s.attempts == 1 && !s.searching {
		if s.waiting != nil {
			s.waiting.Stop()
		}
		s.project(a, schedule.Cost{Wall: at.Wall, CPU: at.CPU})
	}
}

// project tells the user, from the first attempt, how long the rest should take.
func (s *session) project(first *arm, sample schedule.Cost) {
	var total time.Duration
	attempts := 0
	for _, a := range s.arms {
		jobs := cmp.Or(s.Jobs, schedule.MaxSlots)
		if a.Host || a.sharesNetwork() && s.Jobs == 0 {
			jobs = 1
		}
		repeats := time.Duration(a.profile.Repeat)
		like := schedule.Cost{Wall: sample.Wall * repeats / time.Duration(first.profile.Repeat), CPU: sample.CPU * repeats / time.Duration(first.profile.Repeat)}
		total, attempts = total+schedule.Estimate(like, a.profile.CPUs, a.Planned, jobs, max(1, a.machine.Cores)), attempts+a.Planned
	}
	text := fmt.Sprintf("projected time: about %s for %s", max(time.Second, total.Round(time.Second)), verdict.Plural(attempts, "attempt"))
	switch {
	case s.Budget > 0 && total > s.Budget:
		text += fmt.Sprintf("; the budget of %s ends it sooner", s.Budget)
	case s.Budget == 0 && total > longRun:
		text += "; to shorten it, name a path or a test as the target, or set a --budget such as 5m"
	}
	s.Progress.Status(text)
}
