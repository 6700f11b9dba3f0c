package pause

import (
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
)

// A Site is the state of one place in the source.
type Site struct {
	visits  uint64 // the epoch, and in the low half the visits within it
	closed  uint32 // the epoch in which it ignores visits
	record  uint32 // from 1; 0 before the first visit
	planned uint32
	_       uint32 // keeps visits aligned on 32-bit systems
}

type planned struct {
	key, from, to uint64
	length        int64
}

var (
	allowance int64
	// epoch counts tests. It stays 0 without Start, and so every site is closed.
	epoch     uint32
	opening   uint32 // a lock, for first visits
	maxVisits uint64
	plan      []planned
)

// Start takes the plan from a variable, which child processes must not inherit.
func Start(variable, visitsFile string, most uint64) {
	text, _ := syscall.Getenv(variable)
	_ = syscall.Unsetenv(variable)
	words := strings.Fields(text)
	if len(words) == 0 {
		return
	}
	number := func(i, base int) uint64 {
		n, _ := strconv.ParseUint(words[i], base, 63)
		return n
	}
	for i := 1; i+3 < len(words); i += 4 {
		plan = append(plan, planned{number(i, 16), number(i+1, 10), number(i+2, 10), int64(number(i+3, 10))})
	}
	mapRecords(visitsFile)
	allowance, maxVisits, epoch = int64(number(0, 10)), most, 1
}

// Begin makes visits count anew.
func Begin() {
	hide()
	if atomic.LoadUint32(&epoch) != 0 {
		atomic.AddUint32(&epoch, 1)
	}
	reveal()
}

// At is a visit. It must stay small enough to be inlined.
func (s *Site) At(key uint64) {
	if atomic.LoadUint32(&s.closed) != atomic.LoadUint32(&epoch) {
		s.visit(key)
	}
}

func (s *Site) visit(key uint64) {
	hide()
	if atomic.LoadUint32(&s.record) == 0 {
		s.open(key)
	}
	r := recordAt(atomic.LoadUint32(&s.record))
	now, n := s.count()
	r.reach(uint32(n))
	var length int64
	var later bool
	if atomic.LoadUint32(&s.planned) != 0 && atomic.LoadInt64(&allowance) > 0 {
		length, later = lookUp(key, n)
	}
	if n >= maxVisits && !later {
		atomic.StoreUint32(&s.closed, now)
	}
	if length = spend(length); length > 0 {
		r.addPause()
		hold(length)
	}
	reveal()
}

// open spins, since a blocked goroutine would count as idle to testing/synctest.
func (s *Site) open(key uint64) {
	for !atomic.CompareAndSwapUint32(&opening, 0, 1) {
		runtime.Gosched()
	}
	if atomic.LoadUint32(&s.record) == 0 {
		if _, later := lookUp(key, 0); later {
			atomic.StoreUint32(&s.planned, 1)
		}
		atomic.StoreUint32(&s.record, newRecord(key))
	}
	atomic.StoreUint32(&opening, 0)
}

// count returns the epoch, and this visit's number within it.
func (s *Site) count() (now uint32, n uint64) {
	for {
		old := atomic.LoadUint64(&s.visits)
		now, n = atomic.LoadUint32(&epoch), 1
		if uint32(old>>32) == now {
			n += uint64(uint32(old))
		}
		if atomic.CompareAndSwapUint64(&s.visits, old, uint64(now)<<32|n) {
			return now, n
		}
	}
}

// lookUp returns the longest pause planned for a visit, and whether a later one has any.
func lookUp(key, visit uint64) (length int64, later bool) {
	for _, p := range plan {
		if p.key != key {
			continue
		}
		if visit >= p.from && (p.to == 0 || visit <= p.to) && p.length > length {
			length = p.length
		}
		later = later || p.to == 0 || visit < p.to
	}
	return length, later
}

// spend takes a length from the allowance, or as much as is left.
func spend(length int64) int64 {
	for length > 0 {
		left := atomic.LoadInt64(&allowance)
		if length > left {
			length = left
		}
		if atomic.CompareAndSwapInt64(&allowance, left, left-length) {
			break
		}
	}
	return length
}
