package hunt

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"strings"
	"time"

	"repro/orchestrator/pauses"
	"repro/orchestrator/record"
	"repro/profiles"
	"repro/workers"
	"repro/workers/wire"
)

// A Lab runs attempts of one project's target.
type Lab interface {
	// Run runs the orders side by side. If time ends first, it returns what it has with ErrBudget.
	Run(ctx context.Context, orders ...Order) ([]Batch, error)
	// Focus narrows the target, which is given as `repro run` takes it. Without one, it is whole again.
	Focus(ctx context.Context, target []string) error
	// Save stores a diagnosis, which may be given again as it grows. With a condition, it also writes its recipe.
	Save(d *record.Diagnosis, recipe *Condition) error
	// Say tells the user what the hunt is doing, and Note adds a remark to the result.
	Say(text string)
	Note(text string)
}

// ErrBudget says that the time is up.
var ErrBudget = errors.New("the budget ran out")

// A Condition is all that sets one attempt apart from another.
type Condition struct {
	Profile profiles.Profile
	// Host runs on the developer's machine as it is, and HostSystem in a worker with its libraries.
	Host, HostSystem bool
	// Peers are tests that run in the target's process, and Seed, if set, is that of every attempt.
	Peers []string
	Seed  int64
	// Only, if set, names the tests that run in the target's place.
	Only []string
	// Left holds what an earlier attempt left.
	Left []wire.File

	// Plans take turns in the place of random pauses.
	Plans []profiles.Plan
	// Probing gives Plans to the rounds of each attempt, but for the first, which makes no pause.
	Probing bool
	// Patience, if set, ends an attempt as hung. It is for steering only, as the test might still have passed.
	Patience time.Duration

	// These are lent by the host.
	Env     []string
	Files   []wire.File
	Ports   []int
	Include []string // untracked files that the build gets
	Lender  workers.Lender

	// Keep asks for what attempts leave, and All for the receipts of tests around the target.
	Keep, All bool
}

// Borrows reports whether the attempts get any of the user's files or variables.
func (c Condition) Borrows() bool {
	return len(c.Env)+len(c.Files)+len(c.Ports)+len(c.Include) > 0 || c.Lender != nil
}

// An Order is a number of attempts under one condition. Orders of one name and check are counted together.
type Order struct {
	Condition
	Count int
	Name  string
	Check record.Check
	// Hasty runs it like a search, packed and with no progress shown, whatever its Check.
	Hasty bool
	// Like, if set, is an attempt that cost what these will.
	Like *record.Attempt
	// Until, if set, ends the order after an attempt for which it is true.
	Until func(Attempt) bool
}

// A Batch is what came of an Order.
type Batch struct {
	Attempts []Attempt
	// Unusable says why the condition could not be brought about.
	Unusable string
	Observed record.Observed
	Census   *pauses.Census // for a condition that pauses
	// CanProbe is set if its runtime can change its pauses from round to round.
	CanProbe bool
}

// An Attempt is a result, with what its condition asked to be told. Code that does not build gives one, with no number.
type Attempt struct {
	record.Attempt
	Left   []wire.File
	Listed []string
	Dialed []netip.AddrPort
	// Pauses are those that it made, and Index is the number by which it took its turn at the condition's Plans.
	Pauses profiles.Plan
	Index  int
}

// A change is one difference between two conditions.
type change struct {
	kind, name string
	// phrase follows "fails" or "passes only", as in "with the file x".
	phrase string
	apply  func(*Condition)
	// parts, if set, returns finer changes that together stand for it under the given condition.
	parts func(context.Context, Condition) ([]*change, error)
	// simpler lists changes that say less, best first, any of which may do in its place.
	simpler []*change
	// seeded, if set, returns what it amounts to in the attempt with a given seed.
	seeded func(int64) *change
}

// with returns the condition after some changes.
func (c Condition) with(changes ...*change) Condition {
	c.Peers, c.Left, c.Env, c.Files = slices.Clip(c.Peers), slices.Clip(c.Left), slices.Clip(c.Env), slices.Clip(c.Files)
	c.Ports, c.Include = slices.Clip(c.Ports), slices.Clip(c.Include)
	for _, ch := range changes {
		ch.apply(&c)
	}
	return c
}

// setting is the change of one factor to a value that is known to be valid.
func setting(factor, value string) *change {
	return &change{kind: factor, name: value, phrase: "with " + factor + "=" + value, apply: func(c *Condition) {
		c.Profile, _ = c.Profile.With(factor, value)
	}}
}

func phrases(changes []*change) string {
	const shown = 6
	var parts []string
	for _, ch := range changes[:min(len(changes), shown)] {
		parts = append(parts, ch.phrase)
	}
	if len(changes) > shown {
		parts = append(parts, "more")
	}
	return strings.Join(parts, " and ")
}
