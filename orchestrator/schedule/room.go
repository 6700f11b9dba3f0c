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
	most, weight, memory, crowded := 0.0, b.weight(q), q.memory()+slotMemory, q.crowded()
	for _, m := range b.machines {
		fit := max(1, min(math.Floor(b.room(m)/weight), float64(cmp.Or(b.Jobs, MaxSlots))))
		if m.FreeMemory > 0 {
			fit = min(fit, float64(m.FreeMemory/2/memory))
		}
		most, crowded = most+fit, crowded || m.FreeDisk > 0 && m.FreeDisk < minDisk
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
	if crowded {
		want = min(want, float64(q.slots()))
	}
	// A further machine shows itself only through a slot on it.
	if want = max(want, float64(len(b.machines))); len(b.machines) < b.Machines {
		want++
	}
	return max(1, min(int(want), q.left()+q.running, cmp.Or(q.ceiling, math.MaxInt), cmp.Or(b.Jobs, math.MaxInt)))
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
	return len(m.flights) == 0 || total <= b.room(m)+1e-9 && len(m.flights) < cmp.Or(b.Jobs, MaxSlots)
}
