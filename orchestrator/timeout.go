package orchestrator

import (
	"cmp"
	"fmt"
	"sync"
	"time"

	"repro/profiles"
)

// Until a process has passed, nothing says how long it needs. After that, a hang
// is ten times the longest pass, and comes no sooner than a test's own retries
// and time limits are likely to have ended. A pass on the host says less, since
// a worker starts with cold caches.
const (
	firstTimeout   = 10 * time.Minute
	leastAfterHost = 2 * time.Minute
	leastTimeout   = 30 * time.Second
)

// durations holds the longest process that passed, for each kind of work. It is safe for concurrent use.
type durations struct {
	mu      sync.Mutex
	longest map[string]time.Duration
}

// work tells apart the processes whose durations say little of each other. The quota is allowed for apart.
func (a *arm) work(unit string, host bool) string {
	unit += fmt.Sprint(len(a.condition.Peers) > 0, len(a.project.Tests) > 0, len(a.condition.Only) > 0, a.condition.Lender != nil)
	if host {
		return fmt.Sprint(unit, a.profile.Scope, a.profile.Repeat, a.profile.Race)
	}
	// Pauses add little to a time limit, and the code that makes them can add much.
	return fmt.Sprint(unit, a.profile.Stall != "", a.profile.Delay != "", a.profile.Without("cpus", "cores", profiles.Stall, profiles.Delay).Settings())
}

// passed records a process in which every test passed or, if skipped is set, some were skipped.
func (a *arm) passed(unit string, wall time.Duration, skipped bool) {
	d := a.project.durations
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.longest == nil {
		d.longest = map[string]time.Duration{}
	}
	keys := []string{"own " + a.work(unit, a.Host)}
	if a.Host && !skipped { // what the host skips, a worker may run
		keys = append(keys, "host "+a.work(unit, true))
	}
	for _, key := range keys {
		d.longest[key] = max(d.longest[key], wall)
	}
}

// timeout is how long a unit's process may run in the arm.
func (a *arm) timeout(unit string) time.Duration {
	if a.session.Timeout > 0 {
		return a.session.Timeout
	}
	d := a.project.durations
	d.mu.Lock()
	own, host := d.longest["own "+a.work(unit, a.Host)], d.longest["host "+a.work(unit, true)]
	d.mu.Unlock()
	stretch := func(d time.Duration) time.Duration {
		if cpus := a.profile.CPUs; cpus > 0 && cpus < 1 {
			return time.Duration(float64(d) / cpus)
		}
		return d
	}
	switch {
	case own > 0:
		return max(leastTimeout, stretch(10*own)) + 2*a.session.MaxStall
	case host > 0:
		return stretch(max(leastAfterHost, 10*host))
	}
	if a.session.searching && (a.session.run.Command != "sweep" || a.Check != "") { // a hang must leave time to look into it
		return min(stretch(firstTimeout), max(leastTimeout, cmp.Or(a.session.Budget, huntBudget)/8))
	}
	return stretch(firstTimeout)
}
