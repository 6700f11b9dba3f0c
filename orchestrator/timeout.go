package orchestrator

import (
	"fmt"
	"sync"
	"time"

	"repro/profiles"
)

// Until a process has passed, nothing says how long it needs. After that, a hang
// is ten times the longest pass, stretched by the quota, and comes no sooner than
// a test's own retries and time limits are likely to have ended.
const (
	firstTimeout = 10 * time.Minute
	leastTimeout = 30 * time.Second
)

// durations holds the longest process that passed, for each kind of work. It is safe for concurrent use.
type durations struct {
	mu      sync.Mutex
	longest map[string]time.Duration
}

// work tells apart the processes whose durations say nothing of each other.
func work(unit string, p profiles.Profile) string { return fmt.Sprint(unit, p.Scope, p.Repeat, p.Race) }

func (d *durations) passed(unit string, p profiles.Profile, wall time.Duration) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.longest == nil {
		d.longest = map[string]time.Duration{}
	}
	d.longest[work(unit, p)] = max(d.longest[work(unit, p)], wall)
}

// timeout is how long a unit's process may run under a profile.
func (a *arm) timeout(unit string) time.Duration {
	if a.session.Timeout > 0 {
		return a.session.Timeout
	}
	d := &a.project.durations
	d.mu.Lock()
	longest := d.longest[work(unit, a.profile)]
	d.mu.Unlock()
	slowdown := 1.0
	if cpus := a.profile.CPUs; cpus > 0 {
		slowdown = max(1, 1/cpus)
	}
	if longest == 0 {
		return time.Duration(float64(firstTimeout) * slowdown)
	}
	return max(leastTimeout, time.Duration(10*float64(longest)*slowdown))
}
