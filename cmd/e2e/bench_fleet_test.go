package e2e

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"repro/orchestrator/record"
	"repro/orchestrator/schedule"
	"repro/orchestrator/store"
	"repro/orchestrator/verdict"
	"repro/plugins"
)

// The simulated fleet: machines of ten cores, each of whose attempts computes on one.
const (
	fleetSlots, fleetCores = 1000, 10
	fleetLatency           = 50 * time.Millisecond
	fleetLoss              = 0.01
)

// A simulation stands in for workers. The scheduler, the tallies and the store are the real ones.
type simulation struct {
	attempt time.Duration
	busy    atomic.Int64                          // nanoseconds of attempts that gave a result
	slots   [fleetSlots / fleetCores]atomic.Int32 // on each machine
}

type simulatedSlot struct {
	*simulation
	on      int
	machine schedule.Machine
}

func (s simulatedSlot) Close()                    { s.slots[s.on].Add(-1) }
func (s simulatedSlot) Machine() schedule.Machine { return s.machine }

func (s simulatedSlot) Run(context.Context, schedule.Ticket) (record.Attempt, schedule.Usage, error) {
	if rand.Float64() < fleetLoss {
		time.Sleep(fleetLatency + rand.N(s.attempt))
		return record.Attempt{}, schedule.Usage{}, errors.New("lost")
	}
	time.Sleep(fleetLatency + s.attempt)
	s.busy.Add(int64(s.attempt))
	cases := []record.Case{{Test: "bus.TestSend", Status: plugins.Passed, Unit: "bus"}}
	return record.Attempt{Machine: s.machine.Name, Wall: s.attempt, Units: []string{"bus"}, Cases: cases}, schedule.Usage{Wall: s.attempt, CPU: s.attempt}, nil
}

// open takes the machine with the fewest slots, as a fleet of engines does.
func (s *simulation) open(context.Context) (schedule.Slot[record.Attempt], error) {
	on := 0
	for i := range s.slots {
		if s.slots[i].Load() < s.slots[on].Load() {
			on = i
		}
	}
	s.slots[on].Add(1)
	time.Sleep(4 * fleetLatency)
	return simulatedSlot{s, on, schedule.Machine{Name: fmt.Sprint(on), Cores: fleetCores}}, nil
}

// run returns the seconds until all attempts are stored.
func (s *simulation) run(b *testing.B, count int) float64 {
	runs, err := store.Open(b.TempDir())
	must(b, err)
	arm := &record.Arm{}
	run := &record.Run{Command: "run", Started: time.Now(), Projects: []record.Project{{}}, Arms: []*record.Arm{arm}}
	writer, err := runs.Begin(run)
	must(b, err)
	queued := schedule.Arm[record.Attempt]{Count: count, Open: s.open, Lost: func(error) { arm.Errors++ }, Done: func(a record.Attempt, _ bool, _ int) bool {
		a.Number = arm.Attempts + 1
		arm.Add(a)
		writer.Add(a)
		return true
	}}
	options := schedule.Options{Machine: schedule.Machine{Name: "0", Cores: fleetCores}, Machines: len(s.slots), OpenTime: 4 * fleetLatency}
	must(b, errors.Join(schedule.Run(b.Context(), []schedule.Arm[record.Attempt]{queued}, options), writer.Finish(run, verdict.Judge(run)), runs.Close()))
	if arm.Attempts != count {
		b.Fatalf("%d results of %d", arm.Attempts, count)
	}
	return time.Since(run.Started).Seconds()
}

// BenchmarkSimulatedFleet counts the whole of each run, from the first slot to the last stored result.
func BenchmarkSimulatedFleet(b *testing.B) {
	const long, short = 100_000, 150_000
	slow := &simulation{attempt: time.Second}
	seconds := slow.run(b, long)
	busy := 100 * time.Duration(slow.busy.Load()).Seconds() / seconds / fleetSlots
	rate := short / (&simulation{attempt: 10 * time.Millisecond}).run(b, short)
	var usage syscall.Rusage
	must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	megabytes := float64(usage.Maxrss) / 1000
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(busy, "%busy")
	b.ReportMetric(rate, "results/s")
	if b.ReportMetric(megabytes, "MB"); busy < 90 || rate < 5000 || megabytes > 500 {
		b.Errorf("%.1f%% busy, %.0f results a second, %.0f MB; the goals are 90%%, 5,000 and 500", busy, rate, megabytes)
	}
}
