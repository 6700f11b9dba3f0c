package record

import (
	"slices"
	"time"

	"repro/plugins"
)

// A Tally sums up an arm's attempts. Its zero value is empty and ready.
type Tally struct {
	Attempts  int
	Failed    int
	Unmatched int // attempts whose only failures --match leaves out
	Hollow    int
	Alone     int // attempts that were not packed
	TestsRun  int
	Skipped   int

	Periods, Throttled int64
	Machines           map[string]int
	// Tests also has an entry for each unit, which owns the failures that no test does.
	Tests      map[string]*TestTally
	Signatures map[string]*SignatureTally

	// Unread is the first attempt that had a report which was no evidence.
	Unread *Attempt

	walls, queued []time.Duration
}

// A TestTally counts attempts, however often the test ran within each.
type TestTally struct {
	Unit, Parent string
	Ran, Failed  int
	Skipped      int
	Missing      int
	OnlySkipped  int
	Reason       string // of the last skip
	HollowAt     int    // the first attempt in which it was missing or only skipped
}

// A SignatureTally counts the attempts that had one failure.
type SignatureTally struct {
	First    Case
	Attempt  int
	Failed   int
	Alone    int
	Machines map[string]int
}

// Test returns a test's counts, which are zero if it was never seen.
func (t *Tally) Test(name string) TestTally {
	if found := t.Tests[name]; found != nil {
		return *found
	}
	return TestTally{}
}

// Signature returns a failure's counts, which are zero if it was never seen.
func (t *Tally) Signature(id string) SignatureTally {
	if found := t.Signatures[id]; found != nil {
		return *found
	}
	return SignatureTally{}
}

// Add counts one attempt.
func (t *Tally) Add(a Attempt) {
	if t.Tests == nil {
		t.Tests, t.Signatures, t.Machines = map[string]*TestTally{}, map[string]*SignatureTally{}, map[string]int{}
	}
	some, matched := a.Failures()
	t.Attempts++
	t.Failed += one(matched)
	t.Unmatched += one(some && !matched)
	t.Hollow += one(a.Hollow())
	t.Alone += one(!a.Packed)
	t.Machines[a.Machine]++
	if t.Unread == nil && len(a.Unread) > 0 {
		t.Unread = &Attempt{Number: a.Number, Unread: a.Unread}
	}
	t.Periods, t.Throttled = t.Periods+a.Periods, t.Throttled+a.Throttled
	t.walls, t.queued = append(t.walls, a.Wall), append(t.queued, a.Queued)

	counted := map[*int]bool{}
	once := func(n *int) {
		*n += one(!counted[n])
		counted[n] = true
	}
	for _, unit := range a.Units {
		test := t.entry(unit)
		test.Unit = unit
		once(&test.Ran)
	}
	for _, c := range a.Cases {
		test := t.entry(c.Test)
		test.Unit, test.Parent = c.Unit, c.Parent
		t.TestsRun += one(c.Counts())
		if c.Status == plugins.Skipped {
			t.Skipped += one(!c.Group)
			test.Reason = c.Message
			once(&test.Skipped)
			continue
		}
		once(&test.Ran)
		if c.Signature == "" {
			continue
		}
		if t.Signatures[c.Signature] == nil {
			t.Signatures[c.Signature] = &SignatureTally{First: c, Attempt: a.Number, Machines: map[string]int{}}
		}
		s := t.Signatures[c.Signature]
		once(&test.Failed)
		s.Machines[a.Machine] += one(!counted[&s.Failed])
		once(&s.Failed)
		if !a.Packed {
			once(&s.Alone)
		}
	}
	for _, name := range slices.Concat(a.Missing, a.OnlySkipped) {
		if test := t.entry(name); test.HollowAt == 0 {
			test.HollowAt = a.Number
		}
	}
	for _, name := range a.Missing {
		once(&t.entry(name).Missing)
	}
	for _, name := range a.OnlySkipped {
		once(&t.entry(name).OnlySkipped)
	}
}

func (t *Tally) entry(name string) *TestTally {
	if t.Tests[name] == nil {
		t.Tests[name] = &TestTally{}
	}
	return t.Tests[name]
}

// Medians returns the middle attempt's duration, and the middle wait for a core.
func (t *Tally) Medians() (wall, queued time.Duration) {
	if t.Attempts == 0 {
		return 0, 0
	}
	slices.Sort(t.walls)
	slices.Sort(t.queued)
	return t.walls[t.Attempts/2], t.queued[t.Attempts/2]
}

func one(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
