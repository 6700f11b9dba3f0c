// Package pauses chooses where an attempt pauses. Stalls and the delays of every
// driver share it: their runtimes only make the pauses and count the visits.
package pauses

import (
	"math/bits"
	"slices"
	"sync"
	"time"

	"repro/plugins"
	"repro/profiles"
)

// A Visit is how often one attempt reached a site, and paused there.
type Visit struct {
	Site          string
	Count, Paused int
	Threads       uint16
}

// A Census knows which sites a target reaches, and how often. It is safe for concurrent use.
type Census struct {
	// Table lists a driver's sites by their key. It is nil for stalls.
	Table map[string]plugins.Site

	mu       sync.Mutex
	reached  []*reach // in the order of their first visits
	index    map[string]*reach
	suspects []*reach      // those that lead the next draws
	cpu      time.Duration // of the cheapest attempt
}

type reach struct {
	site    string
	order   int // its place among those reached
	count   int
	weight  float64
	threads uint16 // all that came, a bit for each
	led     int    // the draws in which it had the longest pause
}

// Site returns what is known of a source site.
func (c *Census) Site(id string) (plugins.Site, bool) {
	site, ok := c.Table[plugins.SiteKey(id)]
	return site, ok
}

// Add takes in an attempt. One that failed may have ended early, or gone on to write a report, so its counts are a last resort.
func (c *Census) Add(visits []Visit, cpu time.Duration, failed bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.index == nil || cpu < c.cpu && !failed {
		c.cpu = cpu
	}
	if c.index == nil {
		c.index = map[string]*reach{}
	}
	for _, v := range visits {
		r := c.index[v.Site]
		if r == nil {
			r = &reach{site: v.Site, order: len(c.reached), count: max(1, v.Count), threads: stallThreads(v.Site)}
			c.index[v.Site], c.reached = r, append(c.reached, r)
		}
		if r.weight = max(r.weight, c.weigh(v)); !failed {
			r.count = max(v.Count, min(r.count, 2)) // a second visit may come only in the order that fails
		}
		r.threads |= v.Threads
	}
}

// weigh says how likely a site is to lie in a race's window.
func (c *Census) weigh(v Visit) float64 {
	site, ok := c.Site(v.Site)
	if !ok {
		return stallWeight(v.Site)
	}
	weight := 1.0
	if site.Sync {
		weight *= 4
	}
	if v.Threads > 1 { // not only the first thread came
		weight *= float64(1 + min(2, bits.OnesCount16(v.Threads)))
	}
	return weight
}

// Reached lists the sites that any attempt came to.
func (c *Census) Reached() (sites []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, r := range c.reached {
		sites = append(sites, r.site)
	}
	return sites
}

// CostlyCPU is the time of an attempt from which a search must be frugal with attempts, and not with pauses.
const CostlyCPU = 50 * time.Millisecond

// Costly reports whether an attempt takes far more than its pauses do.
func (c *Census) Costly() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.cpu > CostlyCPU
}

// least is the shortest pause worth drawing. A runtime that starts slowly also hands over slowly.
func (c *Census) least() time.Duration {
	if c.Table == nil {
		return min(max(c.cpu/100, 500*time.Microsecond), 2*time.Millisecond)
	}
	return min(max(c.cpu/200, 50*time.Microsecond), time.Millisecond)
}

// times is how often a pause is made in one test.
func (c *Census) times(p profiles.Pause) int {
	last := p.From
	if r := c.index[p.Site]; r != nil {
		last = max(last, r.count)
	}
	if p.To > 0 {
		last = min(last, p.To)
	}
	return last - p.From + 1
}

func (c *Census) total(plan profiles.Plan) (sum time.Duration) {
	for _, p := range plan {
		sum += p.Length * time.Duration(c.times(p))
	}
	return sum
}

// Total is how long a plan's pauses take in one test.
func (c *Census) Total(plan profiles.Plan) time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.total(plan)
}

// Made returns the part of a plan that an attempt carried out.
func Made(plan profiles.Plan, visits []Visit) profiles.Plan {
	return slices.DeleteFunc(slices.Clone(plan), func(p profiles.Pause) bool {
		return !slices.ContainsFunc(visits, func(v Visit) bool { return v.Site == p.Site && v.Paused > 0 && v.Count >= p.From })
	})
}

// Scale multiplies a plan's lengths, and rounds each down to two digits.
func Scale(plan profiles.Plan, by float64) profiles.Plan {
	plan = slices.Clone(plan)
	for i := range plan {
		length, unit := max(time.Microsecond, time.Duration(float64(plan[i].Length)*by)), time.Microsecond
		for length >= 100*unit {
			unit *= 10
		}
		plan[i].Length = length.Truncate(unit)
	}
	return plan
}

// Longest returns the length of a plan's longest pause.
func Longest(plan profiles.Plan) (longest time.Duration) {
	for _, p := range plan {
		longest = max(longest, p.Length)
	}
	return longest
}
