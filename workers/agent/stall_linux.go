package agent

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"repro/workers/wire"
)

const (
	maxNumbered = 16
	// parentGrace bounds a newborn's wait to learn its parent, which may have been killed before it could tell.
	parentGrace = time.Second
)

// jvmServices start the names of the threads that a JVM runs for itself, as the kernel shortens them.
var jvmServices = []string{
	"C1 Compiler", "C2 Compiler", "JVMCI", "Sweeper thread", "GC Thread", "G1 ", "Shenandoah", "ZDirector", "ZDriver", "ZStat", "ZUn", "ZWorker",
	"RuntimeWorker", "StringDedup", "VM Thread", "VM Periodic", "Service Thread", "Monitor Deflati", "Notification Th", "Signal Dispatch",
}

// A staller gives each thread of a command its roles, and holds it at the sites that repro chose.
type staller struct {
	begins, ends string
	sites        *sites
	threads      map[int]*thread
	test         *thread // nil until a test begins
	births       int     // within this test
}

type thread struct {
	id, process int
	roles       []string
	cast        bool // roles is settled for this test
	descends    bool // from the test's thread, since the test began

	unborn  bool // its parent has told of it, and its first stop is yet to come
	waiting bool // at its first stop, for its parent to tell of it

	call    int
	args    [6]uint64
	moments moments
	cut     bool // a signal interrupted the call

	hold     time.Duration
	atReturn bool
}

func newStaller(plan wire.Stalls) *staller {
	return &staller{begins: plan.Begins, ends: plan.Ends, sites: newSites(plan), threads: map[int]*thread{}}
}

func (*staller) calls() []int { return stallCalls }

func (s *staller) report(out *wire.Outcome) {
	out.Results[len(out.Results)-1].Visits = s.sites.visits()
}

func (s *staller) thread(id int) *thread {
	if s.threads[id] == nil {
		s.threads[id] = &thread{id: id, process: id}
	}
	return s.threads[id]
}

// end takes every thread's roles away.
func (s *staller) end() {
	for _, t := range s.threads {
		t.roles, t.cast, t.descends = nil, false, false
	}
	s.test = nil
}

func (s *staller) begin(test *thread) {
	s.end()
	test.roles, test.cast, test.descends = []string{wire.RoleTest}, true, true
	s.test, s.births = test, 0
	s.sites.restart()
}

func (s *staller) rolesOf(t *thread) []string {
	if !t.cast && s.test != nil {
		t.cast = true
		if t.process == s.test.process && !servesJVM(t.id) {
			t.roles = []string{wire.RoleOld}
		}
	}
	return t.roles
}

func servesJVM(thread int) bool {
	name := readText(fmt.Sprintf("/proc/%d/task/%[1]d/comm", thread))
	return slices.ContainsFunc(jvmServices, func(start string) bool { return strings.HasPrefix(name, start) })
}

func (s *staller) visit(t *thread, moment string) {
	if moment != "" {
		t.hold = s.sites.visit(s.rolesOf(t), moment)
	}
}

func (s *staller) enter(id, call int, args [6]uint64) {
	t := s.thread(id)
	if s.begins != "" && writesPrefix(id, call, args, s.begins) {
		s.begin(t)
		return
	}
	if s.ends != "" && writesPrefix(id, call, args, s.ends) {
		s.end()
	}
	// A call that goes on after a signal is still the same visit, so that a quota's stops shift no numbers.
	if resumes := t.cut && (call == unix.SYS_RESTART_SYSCALL || call == t.call && args == t.args); !resumes {
		t.call, t.args, t.moments = call, args, momentsOf(call, args)
		s.visit(t, t.moments.before)
	}
	// A thread that blocks now may have a role by the time that it wakes.
	t.cut, t.atReturn = false, t.moments.blocks || t.moments.after != "" && len(s.rolesOf(t)) > 0
}

func (s *staller) leave(id int, result int64) {
	t := s.thread(id)
	// Locks make many calls that wake nobody, among which the one that matters would be lost.
	if t.cut = interrupted(result); !t.cut && (t.moments.after != wire.AtSignalled || result > 0) {
		s.visit(t, t.moments.after)
	}
}

func (s *staller) born(parentID, id int) (childWaits bool) {
	parent, child := s.thread(parentID), s.thread(id)
	if !errors.Is(unix.Tgkill(parent.process, id, 0), unix.ESRCH) {
		child.process = parent.process
	}
	child.roles, child.cast, child.descends = nil, parent.descends, parent.descends
	if child.descends {
		child.roles = []string{wire.RoleNew}
		if s.births++; s.births <= maxNumbered {
			child.roles = append(child.roles, wire.RoleNew+strconv.Itoa(s.births))
		}
	}
	s.visit(parent, wire.AtSpawned)
	childWaits = child.waiting
	child.waiting, child.unborn = false, !childWaits
	if childWaits {
		s.visit(child, wire.AtStart)
	}
	return childWaits
}

func (s *staller) runnable(id int) {
	known := s.threads[id] != nil
	switch t := s.thread(id); {
	case !known:
		t.waiting, t.hold = true, parentGrace
	case t.unborn:
		t.unborn = false
		s.visit(t, wire.AtStart)
	}
}

func (s *staller) execed(id, former int) {
	t := s.thread(former)
	delete(s.threads, former)
	t.id, t.process, t.cut, s.threads[id] = id, id, false, t
	if s.begins == "" && s.test == nil {
		s.begin(t)
	}
}

func (s *staller) gone(id int) { delete(s.threads, id) }

func (s *staller) pace(id int) (hold time.Duration, atReturn bool) {
	t := s.thread(id)
	hold, atReturn = t.hold, t.atReturn
	t.hold, t.atReturn = 0, false
	t.waiting = t.waiting && hold > 0 // at any later stop, it has given up
	return hold, atReturn
}
