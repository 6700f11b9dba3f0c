package schedule

import (
	"context"
	"errors"
	"math"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	_ "repro/testdata/seeded"
)

// A world simulates slots on the fake clock of synctest.
type world struct {
	cost   Cost
	failAt func(index int) bool
	loseAt func(call int) bool
	// machines take new slots in turn. Attempts on the one named "slow" take four times as long.
	machines []Machine
	opened   int
	ranOn    map[string]int

	mu                        sync.Mutex
	open, running, peak, runs int
	done                      map[int]int
	packed, lost              int
	starts                    []time.Time
}

type fakeSlot struct {
	*world
	on Machine
}

func (s fakeSlot) Machine() Machine { return s.on }

func (w *world) locked(f func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	f()
}

func (s fakeSlot) Close() { s.locked(func() { s.open-- }) }

func (s fakeSlot) Run(ctx context.Context, ticket Ticket) (int, Usage, error) {
	lose := false
	s.locked(func() {
		s.running++
		s.runs++
		s.starts = append(s.starts, time.Now())
		s.ranOn[s.on.Name]++
		s.peak, lose = max(s.peak, s.running), s.loseAt != nil && s.loseAt(s.runs)
	})
	defer s.locked(func() { s.running-- })
	wall := s.cost.Wall
	if s.on.Name == "slow" {
		wall *= 4
	}
	select {
	case <-time.After(wall + time.Duration(ticket.Index)):
	case <-ctx.Done():
		return 0, Usage{}, context.Cause(ctx)
	}
	if lose {
		return 0, Usage{}, errors.New("lost")
	}
	return ticket.Index, Usage{Cost: s.cost, Failed: s.failAt != nil && s.failAt(ticket.Index)}, nil
}

func (w *world) arm(count int) Arm[int] {
	w.done, w.ranOn = map[int]int{}, map[string]int{}
	return Arm[int]{
		Count: count, Lost: func(error) { w.lost++ },
		Open: func(context.Context) (Slot[int], error) {
			time.Sleep(20 * time.Millisecond)
			slot := fakeSlot{world: w}
			w.locked(func() {
				if w.open++; len(w.machines) > 0 {
					slot.on = w.machines[w.opened%len(w.machines)]
					w.opened++
				}
			})
			return slot, nil
		},
		Done: func(index int, packed bool, _ int) bool {
			if w.done[index]++; packed {
				w.packed++
			}
			return true
		},
	}
}

var (
	waiting   = Cost{Wall: 200 * time.Millisecond, CPU: 2 * time.Millisecond}
	computing = Cost{Wall: 50 * time.Millisecond, CPU: 50 * time.Millisecond}
	twoCores  = Options{Machine: Machine{Cores: 2}, OpenTime: 20 * time.Millisecond}
)

func TestPacking(t *testing.T) {
	for name, c := range map[string]struct {
		cost      Cost
		change    func(*Options, *Arm[int])
		low, high int
	}{
		"waiting":       {waiting, func(*Options, *Arm[int]) {}, 30, MaxSlots},
		"computing":     {computing, func(*Options, *Arm[int]) {}, 2, 2},
		"two threads":   {Cost{Wall: time.Second, CPU: 2 * time.Second}, func(*Options, *Arm[int]) {}, 1, 1},
		"many cores":    {computing, func(o *Options, _ *Arm[int]) { o.Machine.Cores = 16 }, 16, 16},
		"jobs":          {waiting, func(o *Options, _ *Arm[int]) { o.Jobs = 8 }, 8, 8},
		"jobs too high": {computing, func(o *Options, _ *Arm[int]) { o.Jobs = 8 }, 2, 2},
		"exclusive":     {waiting, func(_ *Options, a *Arm[int]) { a.Exclusive = true }, 1, 1},
		"little memory": {waiting, func(o *Options, _ *Arm[int]) { o.Machine.FreeMemory = 6 * slotMemory }, 3, 3},
		"full disk":     {waiting, func(o *Options, _ *Arm[int]) { o.Machine.FreeDisk = 1 }, 1, 1},
		"busy machine":  {Cost{Wall: waiting.Wall, CPU: waiting.CPU, Queued: 50 * time.Millisecond}, func(*Options, *Arm[int]) {}, 1, 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			w := &world{cost: c.cost}
			options, arm := twoCores, w.arm(300)
			c.change(&options, &arm)
			if err := Run(t.Context(), []Arm[int]{arm}, options); err != nil || w.peak < c.low || w.peak > c.high {
				t.Errorf("%s: %d at once, want %d to %d; %v", name, w.peak, c.low, c.high, err)
			}
			if (w.packed == 0) != (w.peak == 1) || w.packed == 300 {
				t.Errorf("%s: %d attempts are marked as packed", name, w.packed)
			}
		})
	}
}

func TestFailureEndsPacking(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{cost: computing, failAt: func(index int) bool { return index == 20 }}
		if err := Run(t.Context(), []Arm[int]{w.arm(100)}, twoCores); err != nil || w.peak != 2 || w.packed > 22 {
			t.Errorf("%d at once and %d packed; %v", w.peak, w.packed, err)
		}
	})
}

func TestEveryTicketIsDoneOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		options := Options{Machine: Machine{Cores: rapid.IntRange(1, 8).Draw(t, "cores")}, Jobs: rapid.IntRange(0, 5).Draw(t, "jobs")}
		var worlds []*world
		var arms []Arm[int]
		for range rapid.IntRange(1, 4).Draw(t, "arms") {
			loseEvery, failEvery := rapid.IntRange(4, 50).Draw(t, "lose"), rapid.IntRange(1, 50).Draw(t, "fail")
			w := &world{
				cost:   rapid.SampledFrom([]Cost{waiting, computing}).Draw(t, "cost"),
				loseAt: func(call int) bool { return call%loseEvery == 0 }, failAt: func(index int) bool { return index%failEvery == 7 },
			}
			worlds, arms = append(worlds, w), append(arms, w.arm(rapid.IntRange(1, 40).Draw(t, "count")))
		}
		rapid.SyncTest(t, func(t *rapid.T) {
			if err := Run(context.Background(), arms, options); err != nil {
				t.Fatal(err)
			}
			for i, w := range worlds {
				if len(w.done) != arms[i].Count || w.runs != arms[i].Count+w.lost || w.open != 0 {
					t.Fatalf("%d of %d done in %d runs, with %d lost and %d slots open", len(w.done), arms[i].Count, w.runs, w.lost, w.open)
				}
			}
		})
	})
}

func TestPersistentLossIsAnError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{cost: computing, loseAt: func(int) bool { return true }}
		if err := Run(t.Context(), []Arm[int]{w.arm(100)}, twoCores); err == nil || len(w.done) != 0 || w.lost != maxLosses || w.open != 0 {
			t.Errorf("%v, with %d lost and %d open", err, w.lost, w.open)
		}
	})
}

func TestCancelReportsAnOverdueAttempt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{cost: computing}
		arm := w.arm(100)
		done := arm.Done
		arm.Done = func(index int, packed bool, peers int) bool {
			w.cost.Wall = time.Hour
			return done(index, packed, peers)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		err := Run(ctx, []Arm[int]{arm}, twoCores)
		if _, ok := errors.AsType[*Overdue](err); !ok || w.open != 0 {
			t.Errorf("%v, with %d slots open", err, w.open)
		}
	})
}

func TestUntilLetsAttemptsEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, options := &world{cost: computing}, twoCores
		options.Until = time.Now().Add(time.Second)
		if err := Run(t.Context(), []Arm[int]{w.arm(1000)}, options); err != nil || len(w.done) != w.runs || w.runs < 30 || time.Now().After(options.Until) {
			t.Errorf("%d of %d done; %v", len(w.done), w.runs, err)
		}
	})
}

func TestEachMachineIsFoundAndFilled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{cost: computing, machines: []Machine{{Name: "fast", Cores: 4}, {Name: "slow", Cores: 4}, {Name: "other", Cores: 4}}}
		w.loseAt = func(call int) bool { return call%100 == 0 }
		if err := Run(t.Context(), []Arm[int]{w.arm(3000)}, Options{Machine: w.machines[0], Machines: 100, OpenTime: 20 * time.Millisecond}); err != nil {
			t.Fatal(err)
		}
		if len(w.done) != 3000 || w.runs != 3000+w.lost || w.peak != 12 || w.ranOn["slow"] == 0 || w.ranOn["fast"] < 2*w.ranOn["slow"] || w.open != 0 {
			t.Errorf("%d done in %d runs, at most %d at once, on %v", len(w.done), w.runs, w.peak, w.ranOn)
		}
	})
}

func TestArmsTakeTurnsInLittleRoom(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		room, options := rapid.IntRange(0, 3).Draw(t, "room"), twoCores
		options.Machines = rapid.SampledFrom([]int{1, 100}).Draw(t, "machines")
		w, done, wanted := &world{cost: rapid.SampledFrom([]Cost{waiting, computing}).Draw(t, "cost")}, 0, 0
		var arms []Arm[int]
		for range rapid.IntRange(1, 4).Draw(t, "arms") {
			arm := w.arm(rapid.IntRange(1, 40).Draw(t, "count"))
			open := arm.Open
			arm.Open = func(ctx context.Context) (slot Slot[int], err error) {
				slot, _ = open(ctx)
				w.locked(func() {
					if w.open > room {
						w.open, err = w.open-1, errors.New("full")
					}
				})
				return slot, err
			}
			arm.Done = func(int, bool, int) bool { done++; return true }
			arms, wanted = append(arms, arm), wanted+arm.Count
		}
		rapid.SyncTest(t, func(t *rapid.T) {
			if err := Run(context.Background(), arms, options); (err != nil) != (room == 0) || err == nil && done != wanted || w.open != 0 {
				t.Fatalf("%d of %d done, with %d slots open: %v", done, wanted, w.open, err)
			}
		})
	})
}

func TestASlotThatNeverOpensHoldsUpNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, options := &world{cost: computing}, twoCores
		arm := w.arm(100)
		ready, _ := arm.Open(t.Context())
		arm.Ready = append(arm.Ready, ready)
		arm.Open = func(ctx context.Context) (Slot[int], error) {
			<-ctx.Done()
			return nil, ctx.Err()
		}
		options.Machines = 100
		if err := Run(t.Context(), []Arm[int]{arm}, options); err != nil || len(w.done) != 100 {
			t.Errorf("%d done: %v", len(w.done), err)
		}
	})
}

func TestASmallMachineIsNotOverfilled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{cost: waiting, machines: []Machine{{Name: "large", Cores: 4}, {Name: "small", Cores: 4, FreeMemory: 4 * slotMemory}}}
		err := Run(t.Context(), []Arm[int]{w.arm(3000)}, Options{Machine: w.machines[0], Machines: 2, OpenTime: 20 * time.Millisecond})
		if err != nil || w.ranOn["small"] == 0 || w.ranOn["large"] < 8*w.ranOn["small"] {
			t.Errorf("ran on %v: %v", w.ranOn, err)
		}
	})
}

func TestAttemptsThatRestTakeTurnsAtWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const ms = time.Millisecond
		w := &world{cost: Cost{Wall: 2400 * ms, CPU: 600 * ms, RestFrom: 300 * ms, RestTo: 2300 * ms}, failAt: func(int) bool { return true }}
		if err := Run(t.Context(), []Arm[int]{w.arm(40)}, twoCores); err != nil || w.peak < 5 {
			t.Fatalf("%d at once; %v", w.peak, err)
		}
		for i, later := range w.starts {
			for _, earlier := range w.starts[:i] {
				if gap := later.Sub(earlier); gap < w.cost.RestFrom || gap+w.cost.RestFrom > w.cost.RestTo && gap < w.cost.Wall {
					t.Fatalf("two attempts worked at once, as they began %v apart", gap)
				}
			}
		}
	})
}

func TestOnlyEarlyWorkCanMeetASpentQuota(t *testing.T) {
	const ms = time.Millisecond
	for _, c := range []struct {
		cost  Cost
		reach float64
	}{
		{Cost{CPU: 24 * ms}, 0.5}, {Cost{CPU: 24 * ms, Early: 5 * ms}, 0.1},
		{Cost{CPU: 60 * ms, Early: 5 * ms}, 1}, // a whole quota is too little for the rest
	} {
		l := load{cpus: 0.5}
		if l.add(c.cost); math.Abs(l.reach()-c.reach) > 1e-9 {
			t.Errorf("%+v: got %v, want %v", c.cost, l.reach(), c.reach)
		}
	}
}
