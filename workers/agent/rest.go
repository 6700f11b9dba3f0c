package agent

import (
	"time"

	"repro/workers/wire"
)

// A reading is the CPU time that a process had used at some age.
type reading struct {
	age, cpu time.Duration
	free     int64 // bytes of its disk
}

// watchProcess reads a process's clock and the disk of its folder now and then, until the function that it returns is called.
func watchProcess(pid int, dir string, began time.Time) (stop func() []reading) {
	const first, step = 100 * time.Millisecond, 50 * time.Millisecond
	done, result := make(chan struct{}), make(chan []reading)
	go func() {
		var readings []reading
		for wait := first; ; wait = max(step, time.Since(began)/20) {
			select {
			case <-done:
				result <- readings
				return
			case <-time.After(wait):
				readings = append(readings, reading{time.Since(began), cpuClock(pid), freeDisk(dir)})
			}
		}
	}()
	return func() []reading {
		close(done)
		return <-result
	}
}

// longestRest returns the longest span in which a process all but stood still.
// total includes its children, whose work the readings do not show: if they did much, no rest is known.
func longestRest(readings []reading, total time.Duration) (rest wire.Span) {
	var from reading
	var seen time.Duration
	for i, r := range readings {
		if i == 0 || r.cpu < seen || r.cpu-seen > (r.age-readings[i-1].age)/5 {
			from = r
		}
		if seen = max(seen, r.cpu); r.age-from.age > rest.Length() {
			rest = wire.Span{From: from.age, To: r.age}
		}
	}
	if seen < total/2 {
		return wire.Span{}
	}
	return rest
}
