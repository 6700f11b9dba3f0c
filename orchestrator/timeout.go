package orchestrator

import (
	"cmp"
	"fmt"
	"sync"
	"time"

	"repro/orchestrator/record"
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

// tests is the same for processes that run the same tests.
func (a *arm) tests(unit string) string {
	return fmt.Sprint(unit, a.profile.Scope, len(a.condition.Peers) > 0, len(a.project.Tests) > 0, a.condition.Only, a.condition.Lender != nil)
}

// work tells apart the processes whose durations say little of each other. The quota is allowed for apart.
func (a *arm) work(unit string, host bool) string {
	unit = a.tests(unit)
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
	if a.profile.Repeat == 1 && !skipped {
		keys = append(keys, "any "+a.tests(unit))
	}
	for _, key := range keys {
		d.longest[key] = max(d.longest[key], wall)
	}
}

// timeout is how long a unit's process may run in the arm. A limit that only spares a search's budget is no sign of a hang.
func (a *arm) timeout(unit string) (limit time.Duration, meansHang bool) {
	s := a.session
	if s.Timeout > 0 {
		return s.Timeout, true
	}
	d := a.project.durations
	d.mu.Lock()
	own, host, other := d.longest["own "+a.work(unit, a.Host)], d.longest["host "+a.work(unit, true)], d.longest["any "+a.tests(unit)]
	d.mu.Unlock()
	stretch := func(d time.Duration) time.Duration {
		if cpus := a.profile.CPUs; cpus > 0 && cpus < 1 {
			return time.Duration(float64(d) / cpus)
		}
		return d
	}
	switch {
	case own > 0:
		return max(leastTimeout, stretch(10*own)) + 2*s.MaxStall, true
	case other > 0 && s.searching: // tracing, sites and the race detector can each take ten times as long
		return max(leastTimeout, stretch(30*other*time.Duration(a.profile.Repeat))) + 2*s.MaxStall, true
	case host > 0:
		return stretch(max(leastAfterHost, 10*host)), true
	case a.Check == record.Search:
		return min(stretch(firstTimeout), max(leastTimeout, cmp.Or(s.Budget, huntBudget)/8)), false
	}
	return stretch(firstTimeout), true
}
