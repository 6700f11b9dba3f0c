package pauses

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"repro/plugins"
	"repro/profiles"
	"repro/workers/wire"
)

// moments holds the words for each moment of a stall, and how often a window opens there.
var moments = map[string]struct {
	words  string
	weight float64
}{
	wire.AtStart: {"as it starts", 2}, wire.AtSpawned: {"after it starts a thread", 2},
	wire.AtWait: {"before it waits", 1}, wire.AtWoken: {"as it wakes", 3},
	wire.AtSignal: {"before it wakes another", 1}, wire.AtSignalled: {"after it wakes another", 3},
	wire.AtSlept: {"after a sleep", 2}, wire.AtPoll: {"before it polls", 1}, wire.AtPolled: {"after it polls", 2},
	wire.AtWrite: {"before it writes", 2}, wire.AtWritten: {"after it writes", 2},
}

func stallWeight(site string) float64 {
	role, moment, _ := strings.Cut(site, "/")
	weight := cmp.Or(moments[moment].weight, 1)
	if strings.HasPrefix(role, wire.RoleNew) {
		return 2 * weight
	}
	return weight
}

// stallThreads gives a bit to each kind of thread. It is 0 for a site that is no stall's.
func stallThreads(site string) uint16 {
	role, _, _ := strings.Cut(site, "/")
	return map[string]uint16{wire.RoleTest: 1, wire.RoleNew: 2, wire.RoleOld: 4}[strings.TrimRight(role, "0123456789")]
}

// Name says where a pause is: as file:line, or as a thread and a moment.
func (c *Census) Name(p profiles.Pause) string {
	if site, ok := c.Site(p.Site); ok {
		return fmt.Sprintf("%s:%d", site.File, site.Line)
	}
	role, moment, _ := strings.Cut(p.Site, "/")
	thread, ok := map[string]string{wire.RoleTest: "the test's thread", wire.RoleNew: "a thread that the test starts", wire.RoleOld: "another thread"}[role]
	if !ok {
		thread = "thread " + strings.TrimPrefix(role, wire.RoleNew) + " that the test starts"
	}
	return thread + " " + moments[moment].words
}

// When says which visits pause, and on which side of the line. It is empty for all, and before.
func (c *Census) When(p profiles.Pause) (words string) {
	if site, _ := c.Site(p.Site); site.After {
		words = " after that line"
	}
	switch {
	case p.To == 0 && p.From == 1:
		return words
	case p.To == p.From:
		return fmt.Sprintf("%s on visit %d", words, p.From)
	case p.To == 0:
		return fmt.Sprintf("%s from visit %d on", words, p.From)
	}
	return fmt.Sprintf("%s on visits %d to %d", words, p.From, p.To)
}

// Words writes a length for people.
func Words(d time.Duration) string {
	if d < time.Millisecond {
		return fmt.Sprint(d.Microseconds(), " µs")
	}
	return fmt.Sprintf("%.4g ms", d.Seconds()*1000)
}

// TimeLimit returns a line that the target reaches whose time is no longer than
// the given pauses, and not far shorter either. Failing that, it returns one
// that waits for, or reads, a time that the source does not give.
func (c *Census) TimeLimit(paused time.Duration) (best plugins.Site, ok bool) {
	for _, id := range c.Reached() {
		site, _ := c.Site(id)
		fits := site.Limit == 0 || site.Limit <= paused+paused/4 && site.Limit >= paused/8
		if site.Clock && fits && (!ok || site.Limit > best.Limit) {
			best, ok = site, true
		}
	}
	return best, ok
}
