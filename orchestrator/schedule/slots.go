package schedule

import (
	"context"
	"slices"
	"time"
)

// ceilingLife is how long an arm asks for no further slot, after one was refused.
const ceilingLife = 30 * time.Second

func (b *batch[T]) open(q *queue[T]) {
	q.opening++
	ctx, abandon := context.WithCancel(b.ctx)
	b.background(func() func() {
		var slot Slot[T]
		var err error
		slow := b.outlasts(func() { slot, err = q.Open(ctx) }, func() { b.slow, q.slow = b.slow+1, append(q.slow, abandon) })
		return func() {
			if q.opening--; slow {
				b.slow--
			}
			switch {
			case err == nil:
				b.meet(slot.Machine())
				q.idle, q.refusals = append(q.idle, slot), 0
				q.widest = max(q.widest, q.slots())
			case ctx.Err() == nil:
				b.refused(q, err)
			default:
				b.unstarve()
			}
		}
	})
}

// outlasts opens a slot, and has the batch call late if that takes far longer than the first did.
// A new machine may need minutes to get an image.
func (b *batch[T]) outlasts(open, late func()) bool {
	if b.Machines <= 1 {
		open()
		return false
	}
	told := make(chan struct{})
	timer := time.AfterFunc(time.Second+2*b.OpenTime, func() {
		b.events <- late
		close(told)
	})
	if open(); timer.Stop() {
		return false
	}
	<-told
	return true
}

func (b *batch[T]) refused(q *queue[T], err error) {
	switch {
	case q.slots() > 0:
		q.ceiling, q.ceilingEnds = q.slots(), time.Now().Add(ceilingLife)
	case slices.ContainsFunc(b.queues, func(other *queue[T]) bool { return other.slots() > 0 }):
		q.starved = true
	case q.refusals+1 < maxLosses:
		q.refusals++
		b.unstarve()
	default:
		b.err = err
	}
}

// retire gives up the slow openings of arms that are done and, if asked, their idle slots.
func (b *batch[T]) retire(idle bool) {
	for _, q := range b.queues {
		for ; q.left()+q.running == 0 && len(q.slow) > 0; q.slow = q.slow[1:] {
			q.slow[0]()
		}
		for idle && q.left() == 0 && len(q.idle) > 0 {
			b.close(q.take(0))
		}
	}
}

func (b *batch[T]) close(slot Slot[T]) {
	b.background(func() func() {
		slot.Close()
		return b.unstarve
	})
}

func (b *batch[T]) unstarve() {
	for _, q := range b.queues {
		q.starved = false
	}
}

// background does slow work elsewhere, and then calls what that returns here.
func (b *batch[T]) background(work func() (then func())) {
	b.busy++
	for _, m := range b.machines {
		m.markPacked(b.busy)
	}
	go func() {
		then := work()
		b.events <- func() {
			b.busy--
			then()
		}
	}()
}
