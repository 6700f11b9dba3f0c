package schedule

import (
	"cmp"
	"math"
	"time"
)

// wanted is the number of slots that an arm should have, as one of so many that are active.
func (b *batch[T]) wanted(q *queue[T], active int) int {
	if !q.known() || q.Exclusive {
		return 1
	}
	limit, weight := b.room(q)
	most := min(math.Floor(limit/weight), float64(cmp.Or(b.Jobs, MaxSlots)))
	if m := b.Machine; m.FreeMemory > 0 {
		most = min(most, float64(m.FreeMemory/2/(q.memory()+slotMemory)))
	}
	want := min(math.Ceil(most/float64(active)), float64(q.left()+q.running), float64(cmp.Or(q.ceiling, math.MaxInt)))
	if b.Jobs == 0 {
		// n slots take n×open + work/n, which is least at this n. Slots open side by side.
		open := max(b.OpenTime, time.Millisecond).Seconds() / float64(min(2, b.Machine.Cores))
		want = min(want, max(float64(1+q.Pooled), math.Ceil(math.Sqrt(float64(q.left())*q.cycle().Seconds()/open))))
	}
	if q.crowded() || b.Machine.FreeDisk > 0 && b.Machine.FreeDisk < minDisk {
		want = min(want, float64(q.slots()))
	}
	return max(1, int(want))
}

// room returns the load that the machine may carry, and one attempt's part in it.
func (b *batch[T]) room(q *queue[T]) (limit, weight float64) {
	switch {
	case !q.known():
		return float64(b.Machine.Cores), math.Inf(1)
	case b.Quiet:
		return quietLoad(b.Machine.Cores), q.demand()
	}
	return float64(b.Machine.Cores), q.reserve()
}

func (b *batch[T]) admits(q *queue[T]) bool {
	limit, total := b.room(q)
	for _, f := range b.flights {
		_, weight := b.room(f.queue)
		if total += weight; q.Exclusive && f.queue.Exclusive {
			return false
		}
	}
	return len(b.flights) == 0 || total <= limit+1e-9 && len(b.flights) < cmp.Or(b.Jobs, MaxSlots)
}
