package orchestrator

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"repro/orchestrator/record"
	"repro/orchestrator/schedule"
	"repro/profiles"
	"repro/workers"
	"repro/workers/wire"
)

// A slot is a worker set up for one arm.
type slot struct {
	*workers.Agent
	arm     *arm
	copied  bool
	key     string // workers with the same one can stand in for each other
	spoiled bool
	machine schedule.Machine
}

// Machine implements schedule.Slot.
func (sl *slot) Machine() schedule.Machine { return sl.machine }

func (a *arm) newSlot(agent *workers.Agent, key string, setup wire.Setup, m wire.Machine) *slot {
	on := schedule.Machine{Name: cmp.Or(agent.Machine, a.backend.Info().Machine), Cores: m.Cores, FreeMemory: m.FreeMemory, FreeDisk: m.FreeDisk}
	return &slot{Agent: agent, arm: a, copied: setup.Copy, key: key, machine: on}
}

// Close ends the worker, or hands it to the pool.
func (sl *slot) Close() {
	if sl.spoiled || sl.arm.Host {
		sl.Agent.Close()
	} else {
		sl.arm.session.pool.put(sl.key, sl.Agent)
	}
}

// open starts a slot and returns what a test in it observes. Only a thorough
// look goes beyond its limits, to what every slot of an arm shares.
func (a *arm) open(ctx context.Context, thorough bool) (*slot, wire.Observed, error) {
	s, p := a.session, a.profile
	var limits workers.Limits
	var setup wire.Setup
	if !a.Host {
		limits = workers.Limits{CPUs: p.CPUs, Memory: p.Memory, HostNet: p.Network == profiles.NetworkHost}
		setup = wire.Setup{
			Isolated: true, Restore: true, Copy: a.project.renames.Load(), CPUs: p.CPUs, Cores: p.Cores, Umask: p.Umask, Root: p.User == profiles.UserRoot,
			HostNet: limits.HostNet, Env: p.Environ(s.passedEnv()),
		}
		if !limits.HostNet || a.backend.Info().OwnNetwork {
			setup.Forward = slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.Forward, a.condition.Ports))))
		}
	}
	key := fmt.Sprint(a.Host, a.build.snapshot.ID, limits, setup)
	if agent, observed := s.pool.take(key); agent != nil {
		return a.newSlot(agent, key, setup, observed.Machine), observed, nil
	}
	for _, process := range a.processes {
		if thorough {
			setup.Programs = append(setup.Programs, process.Program)
		}
	}
	var observed wire.Observed
	agent, err := persist(s.pool, func() (*workers.Agent, error) {
		agent, err := a.backend.Start(ctx, a.build.snapshot, limits)
		if err != nil {
			return nil, fmt.Errorf("start a worker for %s: %w", p.Name, err)
		}
		if observed, err = agent.Setup(ctx, setup); err != nil {
			agent.Close()
			return nil, fmt.Errorf("set up a worker for %s: %w", p.Name, err)
		}
		return agent, nil
	})
	if err != nil {
		return nil, observed, err
	}
	s.pool.remember(key, agent, observed, thorough)
	return a.newSlot(agent, key, setup, observed.Machine), observed, nil
}

// readBack opens the arm's first slot and checks each factor in it. One that
// did not take is an error if the user asked for it, and otherwise is dropped.
func (a *arm) readBack(ctx context.Context) (notes []string, err error) {
	if len(a.processes) == 0 {
		return nil, nil
	}
	for {
		began := time.Now()
		slot, o, err := a.open(ctx, true)
		if err != nil {
			return nil, err
		}
		var dropped []string
		for _, m := range a.mismatches(o) {
			if !slices.Contains(a.profile.Optional, m.factor) {
				slot.Close()
				return nil, fmt.Errorf("%s cannot be applied under %s: %s\n%s", m.factor, a.profile.Name, m.found, m.remedy)
			}
			dropped, notes = append(dropped, m.factor), append(notes, fmt.Sprintf("Under %s, %s was not varied: %s.", a.profile.Name, m.factor, m.found))
		}
		if len(dropped) == 0 {
			a.ready, a.openTime, a.machine = slot, time.Since(began), slot.machine
			a.observe(o)
			if err = a.readyPausers(ctx); err != nil {
				a.release()
			}
			return notes, err
		}
		slot.Close()
		a.profile, a.NotVaried = a.profile.Without(dropped...), append(a.NotVaried, dropped...)
	}
}

// release gives back the slots that no batch has used.
func (a *arm) release() {
	for _, slot := range a.takeSlots() {
		slot.Close()
	}
}

func (a *arm) takeSlots() (slots []schedule.Slot[attempt]) {
	for _, slot := range []*slot{a.ready, a.spare} {
		if slot != nil {
			slots = append(slots, slot)
		}
	}
	a.ready, a.spare = nil, nil
	return slots
}

type mismatch struct{ factor, found, remedy string }

func (a *arm) mismatches(o wire.Observed) (list []mismatch) {
	if a.Host {
		return nil
	}
	p, base := a.profile, profiles.Base()
	check := func(factor string, ok bool, remedy, found string, args ...any) {
		if !ok {
			list = append(list, mismatch{factor, fmt.Sprintf(found, args...), remedy})
		}
	}
	const (
		report   = "`repro doctor` shows what this backend can do"
		pageSize = 64 << 10 // the largest; the kernel rounds a limit down to whole pages
	)
	check("cpus", p.CPUs == 0 || math.Abs(o.CPUs-p.CPUs) < 0.001, report, "the worker has a quota of %v", o.CPUs)
	check("cores", p.Cores == 0 || o.Cores == p.Cores, "Ask for no more cores than it has", "the worker has %d", o.Cores)
	check("memory", p.Memory == 0 || o.Memory <= p.Memory && o.Memory > p.Memory-pageSize,
		"A memory limit needs a cgroup: use --backend docker", "the worker has no such limit")
	check("timezone", p.Timezone == base.Timezone || o.Timezone != "",
		"Check its spelling, and that tzdata is installed there", "the worker has no zone %s", p.Timezone)
	// Many runtimes bring their own locales, and a hunt makes sure that the test does not mind.
	check("locale", p.Locale == base.Locale || o.Locale != "" || a.session.pool != nil,
		"Check its spelling, and that `locale -a` lists it there", "the worker has no locale %s", p.Locale)
	check("umask", o.Umask == p.Umask, report, "the worker has %03o", o.Umask)
	check("user", (o.UID == 0) == (p.User == profiles.UserRoot), report, "the worker runs as user %d", o.UID)
	check("network", o.Loopback || p.Network == profiles.NetworkHost || a.backend.Info().OwnNetwork, report, "the worker has more than loopback")
	wanted := map[string]string{profiles.LibcMusl: "musl", profiles.LibcOldGlibc: "glibc", profiles.LibcNewGlibc: "glibc"}[p.Libc]
	check("libc", o.Libc == "none" || strings.HasPrefix(o.Libc, wanted),
		"Name another image under images in repro.yaml", "the tests are linked with %s", o.Libc)
	return list
}

func (a *arm) observe(o wire.Observed) {
	seen := record.Observed{
		Image: a.Observed.Image, ImageID: a.Observed.ImageID, CPUs: o.CPUs, Cores: o.Cores, Memory: o.Memory, Libc: o.Libc,
		Timezone: o.Timezone, Locale: o.Locale, Umask: profiles.FormatUmask(o.Umask), User: profiles.UserNonRoot, Network: profiles.NetworkHost,
	}
	switch {
	case o.Pausing:
		seen.Throttle = "pausing"
	case o.CPUs > 0:
		seen.Throttle = "cgroup"
	}
	if o.UID == 0 {
		seen.User = profiles.UserRoot
	}
	if !a.Host {
		seen.Env = o.Env
	}
	if o.Loopback && !a.Host && a.profile.Network != profiles.NetworkHost {
		seen.Network = profiles.NetworkLoopback
	}
	a.Observed = seen
}

// openMore opens a further slot.
func (a *arm) openMore(ctx context.Context) (schedule.Slot[attempt], error) {
	slot, o, err := a.open(ctx, false)
	if err == nil {
		err = a.requireLike(slot, o)
	}
	if err != nil {
		return nil, err
	}
	return slot, nil
}

// openSpare is openMore beside readBack. The function that it returns must be called after that.
func (a *arm) openSpare(ctx context.Context) (keep func()) {
	var spare *slot
	var o wire.Observed
	var opening sync.WaitGroup
	asked := *a                                                 // readBack may drop a factor
	opening.Go(func() { spare, o, _ = asked.open(ctx, false) }) // if it fails, the scheduler asks again
	return func() {
		switch opening.Wait(); {
		case spare == nil:
		case a.ready == nil || a.ready.key != spare.key:
			spare.Close()
		case a.requireLike(spare, o) == nil:
			spare.arm, a.spare = a, spare
		}
	}
}

// requireLike closes a slot that lacks the limits of the first.
func (a *arm) requireLike(slot *slot, o wire.Observed) error {
	// Machines differ in their cores, unless the profile sets those.
	if first := a.Observed; o.CPUs != first.CPUs || o.Cores != first.Cores && a.profile.Cores > 0 || o.Memory != first.Memory {
		slot.Close()
		return fmt.Errorf("a worker for %s has other limits than the first", a.profile.Name)
	}
	return nil
}
