// Package schedule runs attempts in slots, as many at once as will not change
// their outcome.
//
// Arms take turns. Each one's first attempt runs alone, and shows what an
// attempt costs. From then on attempts share the machine as far as their costs
// allow: dozens of a test that mostly waits, one to a core of a test that
// computes. After the first failure the scheduler turns quiet, and keeps the
// load so low that attempts do not compete. So packing shortens the way to a
// failure, and the rate of that failure is measured as if attempts ran alone.
package schedule

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"
)

// A Slot runs one attempt at a time, each giving a T.
type Slot[T any] interface {
	// Run returns an error if the harness lost the attempt.
	Run(ctx context.Context, ticket Ticket) (T, Usage, error)
	Close()
	// Machine is where it runs.
	Machine() Machine
}

// A Ticket is the order to run one attempt.
type Ticket struct {
	Index int           // within its arm; an attempt that is run again keeps it
	Lane  int           // the lowest number that no running attempt has
	Need  time.Duration // the most CPU time it is likely to use; 0 if unknown
	Early time.Duration // the same, within a quota's period of its start
}

// Usage is what the scheduler needs to know of an attempt.
type Usage struct {
	Cost
	Failed bool
	Spent  bool // its slot cannot be used again
}

// A Machine is the room that there is for slots in one place.
type Machine struct {
	Name                 string
	Cores                int
	FreeMemory, FreeDisk int64 // 0 if unknown
}

// An Arm is a number of like attempts.
type Arm[T any] struct {
	First, Count int     // the tickets' indexes run from First, Count of them
	CPUs         float64 // the quota, or 0
	// Exclusive marks attempts that share something outside their slots, and so must not overlap.
	Exclusive bool
	Open      func(context.Context) (Slot[T], error)
	// Ready holds slots that are already open. The scheduler closes them.
	Ready []Slot[T]
	// Pooled is the number of slots that Open can give at no cost, and Like what similar attempts have cost.
	Pooled int
	Like   []Cost
	// Done takes each result, one at a time, and returns false if the arm needs no more.
	// peers is the most attempts of the arm that have run at once.
	Done func(result T, packed bool, peers int) (more bool)
	// Lost hears of each attempt that the harness lost, and that is run again.
	Lost func(error)
}

// Options bound a batch.
type Options struct {
	// Machine is the first that slots run on, and Machines the most that there may be.
	Machine  Machine
	Machines int
	Jobs     int // the most attempts at once; 0 leaves it to the scheduler
	// Quiet starts the batch as if a failure had been seen.
	Quiet bool
	// Eager keeps packing after a failure, for attempts whose rate nobody reads.
	Eager bool
	// OpenTime is how long a slot takes to open.
	OpenTime time.Duration
	// Until, if set, is when to stop starting attempts.
	Until time.Time
	// Stop, if set, is asked before each start whether the whole batch has had enough.
	Stop func() bool
}

// MaxSlots bounds the attempts that run at once on one machine, unless Jobs says more.
const MaxSlots = 64

const (
	// maxLosses in a row end the batch, since the fault is then not a passing one.
	maxLosses = 3
	// slotMemory is what a slot takes beside its test, and minDisk what must stay free.
	slotMemory = 16 << 20
	minDisk    = 1 << 30
)

// An Overdue error says that the batch was cancelled while an attempt had run for much longer than any before it.
type Overdue struct {
	Age   time.Duration
	Cause error
}

func (e *Overdue) Error() string { return e.Cause.Error() }
func (e *Overdue) Unwrap() error { return e.Cause }

type queue[T any] struct {
	Arm[T]
	load
	started, losses int
	again           []int // lost tickets
	idle            []Slot[T]
	running, peak   int
	widest          int // the most slots that it has had
	opening         int
	// A slot that fails to open sets a ceiling for a while or, if it was the only one, leaves the arm starved until another closes.
	ceiling, refusals int
	ceilingEnds       time.Time
	starved           bool
	slow              []context.CancelFunc // ends the openings that take long
	stopped           bool
	longest           time.Duration
}

func (q *queue[T]) left() int {
	if q.stopped {
		return 0
	}
	return q.Count - q.started + len(q.again)
}

func (q *queue[T]) slots() int { return len(q.idle) + q.running + q.opening }

type flight[T any] struct {
	queue    *queue[T]
	on       *machine[T]
	ticket   Ticket
	began    time.Time
	restFrom time.Duration // its arm's, when it began
	packed   bool
}

// A machine holds the attempts that run on it.
type machine[T any] struct {
	Machine
	flights []*flight[T]
	running map[*queue[T]]int
}

// A batch is owned by one goroutine. Others hand it their results as functions to call.
type batch[T any] struct {
	Options
	ctx            context.Context
	queues         []*queue[T]
	machines       map[string]*machine[T]
	cores, flights int // of all machines
	busy           int // slots being opened or closed
	slow           int // those of them that attempts no longer wait for
	events         chan func()
	rested         chan struct{} // an attempt has reached the age of its rest
	err            error
}

// Run runs the arms' attempts, and returns once every slot is closed.
func Run[T any](ctx context.Context, arms []Arm[T], options Options) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	b := &batch[T]{Options: options, ctx: ctx, events: make(chan func()), rested: make(chan struct{}, 1), machines: map[string]*machine[T]{}}
	b.meet(options.Machine)
	for _, arm := range arms {
		q := &queue[T]{Arm: arm, cpus: arm.CPUs}
		for _, cost := range arm.Like {
			q.add(cost)
		}
		for _, slot := range arm.Ready {
			b.meet(slot.Machine())
			q.idle = append(q.idle, slot)
		}
		q.widest = len(q.idle)
		b.queues = append(b.queues, q)
	}
	for b.plan(); b.flights+b.busy > 0; b.plan() {
		select {
		case event := <-b.events:
			event()
		case <-b.rested:
		}
		if b.err != nil {
			cancel(b.err)
		}
	}
	var closing sync.WaitGroup
	for _, q := range b.queues {
		for _, slot := range q.idle {
			closing.Go(slot.Close)
		}
	}
	closing.Wait()
	if b.err == nil && slices.ContainsFunc(b.queues, func(q *queue[T]) bool { return q.left() > 0 }) {
		return cmp.Or(context.Cause(ctx), errors.New("no worker could be had for the last attempts"))
	}
	return b.err
}

// meet returns a machine, which may be new.
func (b *batch[T]) meet(m Machine) *machine[T] {
	if b.machines[m.Name] == nil {
		b.machines[m.Name], b.cores = &machine[T]{Machine: m, running: map[*queue[T]]int{}}, b.cores+m.Cores
	}
	return b.machines[m.Name]
}

// plan starts whatever can start now.
func (b *batch[T]) plan() {
	if b.ctx.Err() != nil {
		return
	}
	stop := b.Stop != nil && b.Stop()
	var active []*queue[T]
	for _, q := range b.queues {
		late := !b.Until.IsZero() && q.known() && time.Now().Add(q.wall()).After(b.Until)
		if q.stopped = q.stopped || stop || late; q.left() > 0 {
			active = append(active, q)
		}
	}
	// Opening a slot takes real work, which only attempts that mostly wait will not feel.
	// Among several machines, nobody knows beforehand which will do it, and the others must not stand still.
	calm := len(b.machines) > 1 || b.slow > 0 || !b.Quiet && !slices.ContainsFunc(b.queues, func(q *queue[T]) bool { return q.left()+q.running > 0 && !q.waits() })
	growing := false
	for _, q := range active {
		for wanted := b.wanted(q, len(active)); !q.starved && q.slots() < wanted && b.busy < max(4, b.cores); {
			if growing = true; !calm && b.flights > 0 {
				break
			}
			b.open(q)
		}
	}
	if !calm && (growing || b.busy > 0) {
		return
	}
	for b.startOne(active) {
	}
	b.retire(calm || slices.ContainsFunc(active, func(q *queue[T]) bool { return q.starved }))
}

// startOne starts an attempt of the arm that is furthest behind, if there is room for it.
func (b *batch[T]) startOne(active []*queue[T]) bool {
	var q *queue[T]
	for _, candidate := range active {
		if candidate.left() > 0 && len(candidate.idle) > 0 && (q == nil || candidate.started*q.Count < q.started*candidate.Count) {
			q = candidate
		}
	}
	if q == nil {
		return false
	}
	// The slot that has waited longest goes first, so a faster machine takes more.
	i := slices.IndexFunc(q.idle, func(slot Slot[T]) bool { return b.admits(q, b.meet(slot.Machine())) })
	if i < 0 {
		return false
	}
	slot := q.take(i)
	m := b.meet(slot.Machine())
	f := &flight[T]{queue: q, on: m, began: time.Now(), restFrom: math.MaxInt64, ticket: Ticket{Need: q.need(), Early: q.early()}}
	if n := len(q.again); n > 0 {
		f.ticket.Index, q.again = q.again[n-1], q.again[:n-1]
	} else {
		f.ticket.Index = q.First + q.started
		q.started++
	}
	for slices.ContainsFunc(m.flights, func(other *flight[T]) bool { return other.ticket.Lane == f.ticket.Lane }) {
		f.ticket.Lane++
	}
	m.flights = append(m.flights, f)
	m.running[q]++
	b.flights++
	m.markPacked(b.busy)
	q.running++
	q.peak = max(q.peak, q.running)
	if q.relay() > 1 {
		f.restFrom = q.restFrom
		time.AfterFunc(f.restFrom, b.wake)
	}
	go func() {
		result, usage, err := slot.Run(b.ctx, f.ticket)
		b.events <- func() { b.land(f, slot, result, usage, err) }
	}()
	return true
}

func (b *batch[T]) wake() {
	select {
	case b.rested <- struct{}{}:
	default:
	}
}

func (q *queue[T]) take(i int) Slot[T] {
	slot := q.idle[i]
	q.idle = slices.Delete(q.idle, i, i+1)
	return slot
}

// markPacked notes that attempts are not alone. busy counts the slots that are being opened or closed.
func (m *machine[T]) markPacked(busy int) {
	for _, f := range m.flights {
		f.packed = f.packed || len(m.flights)+busy > 1
	}
}

func (b *batch[T]) land(f *flight[T], slot Slot[T], result T, usage Usage, err error) {
	q := f.queue
	f.on.flights = slices.DeleteFunc(f.on.flights, func(other *flight[T]) bool { return other == f })
	f.on.running[q]--
	b.flights--
	q.running--
	if err != nil || usage.Spent {
		b.close(slot)
	} else {
		q.idle = append(q.idle, slot)
	}
	switch {
	case err == nil:
		q.add(usage.Cost)
		q.losses, q.longest, b.Quiet = 0, max(q.longest, usage.Wall), b.Quiet || usage.Failed && !b.Eager
		q.stopped = !q.Done(result, f.packed, q.peak) || q.stopped
	case b.ctx.Err() != nil:
		q.again = append(q.again, f.ticket.Index)
		if age := time.Since(f.began); b.err == nil && age > time.Second/2+q.longest*3/2 {
			b.err = &Overdue{Age: age, Cause: context.Cause(b.ctx)}
		}
	default:
		q.again = append(q.again, f.ticket.Index)
		q.Lost(err)
		// Slots that were lost together count as one loss each, so a wide arm is allowed more.
		if q.losses++; q.losses >= maxLosses+max(q.peak, q.widest)-1 {
			b.err = fmt.Errorf("%d attempts in a row were lost: %w", q.losses, err)
		}
	}
}
