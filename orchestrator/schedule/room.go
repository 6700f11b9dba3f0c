package schedule

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// wanted is the number of slots that an arm should have, as one of so many that are active.
func (b *batch[T]) wanted(q *queue[T], active int) int {
	if !q.known() || q.Exclusive {
		return 1
	}
	most, weight, crowded := 0.0, b.weight(q), q.crowded()
	for _, m := range b.machines {
		most += max(1, min(max(math.Floor(b.room(m)/weight), q.relay()), float64(b.places(q, m))))
		crowded = crowded || m.FreeDisk > 0 && m.FreeDisk < minDisk
	}
	want := math.Ceil(most / float64(active))
	if b.Jobs == 0 {
		// n slots take n×open + work/n, which is least at this n. Slots open side by side.
		work := q.left()
		if len(b.machines) > 1 { // there, a lost slot is replaced while the others work
			work += q.started
		}
		open := max(b.OpenTime, time.Millisecond).Seconds() / float64(len(b.machines)*min(2, b.Machine.Cores))
		want = min(want, max(float64(1+q.Pooled), math.Ceil(math.Sqrt(float64(work)*q.cycle().Seconds()/open))))
	}
	// A further machine shows itself only through a slot on it.
	scout := float64(min(1, max(0, b.Machines-len(b.machines))))
	if want += scout; crowded {
		want = min(want, float64(q.slots()))
	}
	if want = max(want, float64(len(b.machines))+scout); time.Now().Before(q.ceilingEnds) {
		want = min(want, float64(q.ceiling))
	}
	return max(1, min(int(want), q.left()+q.running, cmp.Or(b.Jobs, math.MaxInt)))
}

// places is the most attempts that a machine may run beside one of an arm's, whatever their load.
func (b *batch[T]) places(q *queue[T], m *machine[T]) int {
	if m.FreeMemory > 0 {
		return min(cmp.Or(b.Jobs, MaxSlots), int(m.FreeMemory/2/(q.memory()+slotMemory)))
	}
	return cmp.Or(b.Jobs, MaxSlots)
}

// room is the load that a machine may carry.
func (b *batch[T]) room(m *machine[T]) float64 {
	if b.Quiet {
		return quietLoad(m.Cores)
	}
	return float64(m.Cores)
}

// weight is one attempt's part in that load.
func (b *batch[T]) weight(q *queue[T]) float64 {
	switch {
	case !q.known():
		return math.Inf(1)
	case b.Quiet:
		return q.demand()
	}
	return q.reserve()
}

func (b *batch[T]) admits(q *queue[T], m *machine[T]) bool {
	if b.Jobs > 0 && b.flights >= b.Jobs || q.Exclusive && slices.ContainsFunc(b.queues, func(other *queue[T]) bool { return other.Exclusive && other.running > 0 }) {
		return false
	}
	total := b.weight(q)
	for other, n := range m.running {
		if n > 0 {
			total += float64(n) * b.weight(other)
		}
	}
	return len(m.flights) == 0 || len(m.flights) < b.places(q, m) && (total <= b.room(m)+1e-9 || b.atRest(m, q))
}

// atRest reports whether a machine's attempts leave it to a new one of q: for now or, in a quiet batch, until that rests too.
func (b *batch[T]) atRest(m *machine[T], q *queue[T]) bool {
	if q.relay() == 1 {
		return false
	}
	var ahead time.Duration
	if b.Quiet {
		ahead = q.restFrom
	}
	return !slices.ContainsFunc(m.flights, func(f *flight[T]) bool {
		age := time.Since(f.began)
		return age < f.restFrom || age+ahead > f.queue.restTo && (b.Quiet || age > 2*f.queue.restTo)
	})
}
