package agent

import (
	"sync/atomic"
	"time"

	"repro/workers/wire"
)

// A quota makes attempts independent of each other under a cgroup's CPU limit.
//
// What a test meets depends on how much of the current period's quota is left
// when it starts. Back to back, that follows from the attempts before; after a
// rest it is always the whole, and a short test is never throttled. So each
// attempt starts as it would at a random moment on a busy runner: a seeded
// share of the quota has just been spent.
type quota struct {
	group cgroup
	size  time.Duration

	edge time.Time // the start of some period; the kernel keeps them on one grid. It is zero until an attempt needs it

	// The group's usage at two moments: the last look, and the last look that
	// preceded the current period. The second bounds what the period has used.
	lookedAt       time.Time
	looked, before time.Duration
}

// spent is how much of a quota of the given size is gone when an attempt starts.
// It is what one thread can use, so a quota of a CPU or more is never used up.
func spent(size time.Duration, offset float64) time.Duration {
	return time.Duration(offset * float64(min(size, wire.Period)))
}

// align returns when the attempt should start.
func (q *quota) align(a wire.Attempt) {
	burn := spent(q.size, a.Offset)
	if a.Need > 0 && max(a.Need, burn+a.Early) < q.size {
		// The attempt would not reach the limit, so any start that leaves it enough is the same.
		if q.used()+a.Need >= q.size {
			q.nextPeriod()
		}
		return
	}
	q.nextPeriod()
	spend(burn)
}

// spend uses so much CPU time, in a period that has just begun. On busy cores that may take longer than the period. It gives up
// only once that is certain, as what it spends would lapse: a guess would keep a flake from showing on a busy machine.
func spend(burn time.Duration) {
	ends, until := time.Now().Add(wire.Period), cpuClock(0)+burn
	for left := burn; left > 0 && left <= time.Until(ends)+wire.Period/100; {
		left = until - cpuClock(0)
	}
}

// measureEarly starts to measure what a command uses in its first period's length. Only that can meet a quota that was partly spent.
func (q *quota) measureEarly() (stop func() time.Duration) {
	var used atomic.Int64
	before := q.group.usage()
	timer := time.AfterFunc(wire.Period, func() { used.Store(int64(q.group.usage() - before)) })
	return func() time.Duration {
		timer.Stop()
		return time.Duration(used.Load())
	}
}

// findEdge watches for the kernel to begin a period.
func (q *quota) findEdge() {
	first, _ := q.group.periods()
	for limit := time.Now().Add(3 * wire.Period); time.Now().Before(limit); time.Sleep(time.Millisecond) {
		if now, _ := q.group.periods(); now != first {
			break
		}
	}
	q.edge = time.Now()
	q.lookedAt, q.looked = q.edge, q.group.usage()
	q.before = q.looked
}

func (q *quota) period(t time.Time) time.Duration { return t.Sub(q.edge) / wire.Period }

// used is an upper bound on the CPU time spent in the current period.
func (q *quota) used() time.Duration {
	now := time.Now()
	if now.Sub(q.lookedAt) >= wire.Period || !q.edge.IsZero() && q.period(now) != q.period(q.lookedAt) {
		q.before = q.looked
	}
	q.lookedAt, q.looked = now, q.group.usage()
	return q.looked - q.before
}

func (q *quota) nextPeriod() {
	if q.edge.IsZero() {
		q.findEdge()
		return
	}
	q.used()
	time.Sleep(wire.Period - time.Since(q.edge)%wire.Period)
	q.used()
}
