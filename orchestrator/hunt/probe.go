package hunt

import (
	"context"
	"slices"
	"strconv"

	"repro/orchestrator/record"
)

// mostProbes share one process. What a round leaves behind may blur the next.
const mostProbes = 24

// probing reports whether a later round of one process can stand for a whole attempt,
// as it can if that attempt's own chance lies in its second round. Failures that take long are better met side by side.
func (c *chase) probing() bool {
	return c.canProbe && c.slow == nil && len(c.around) == 1 && c.base.with(c.around...).Profile.Repeat == 2
}

// probe gives each lead n rounds.
func (c *chase) probe(ctx context.Context, condition Condition, n int, leads []*lead) error {
	attempts := (n*len(leads) + mostProbes - 1) / mostProbes
	each := (n*len(leads) + attempts - 1) / attempts
	condition = condition.with(setting("repeat", strconv.Itoa(1+each)))
	condition.Probing = true
	b, err := c.try(ctx, condition, attempts, nil)
	for _, a := range b.Attempts {
		rounds := slices.DeleteFunc(slices.Clone(a.Cases), func(round record.Case) bool { return round.Test != c.Failure.Test })
		for i := 1; i < min(len(rounds), 1+each); i++ {
			l := leads[(a.Index*each+i-1)%len(leads)]
			if l.Of++; c.fails(Attempt{Cases: rounds[i : i+1]}) {
				l.Failed++
			}
		}
	}
	return err
}
