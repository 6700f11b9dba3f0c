package hunt

import (
	"context"
	"fmt"
	"slices"

	"repro/orchestrator/search"
	"repro/orchestrator/stats"
	"repro/profiles"
)

// amplify looks for a technique under which a failure that comes now and then comes far more often.
func (q *inquiry) amplify(ctx context.Context) error {
	const sample = 12
	list, err := q.portfolio(ctx)
	if err != nil {
		return err
	}
	if err := q.extend(ctx, &q.clean, Order{Condition: q.base, Name: q.base.Profile.Name, Hasty: true}, 2*sample); err != nil {
		return err
	}
	plain := rateOf(q.clean.Attempts, q.fails)
	if plain.Failed > 0 {
		q.recipe, q.Failed, q.Attempts, q.Story = q.base, plain.Failed, plain.Of, fmt.Sprintf("failed in %s attempts with nothing changed", plain)
	}
	found := false
	if err := within(ctx, 0.7, func(ctx context.Context) (err error) { found, err = q.corner(ctx); return err }); found || err != nil {
		return err
	}
	var best *technique
	var highest stats.Rate
	for _, t := range slices.DeleteFunc(list[1:], func(t *technique) bool { return t.late || t.changes[0].name == profiles.PausesRandom }) {
		b, err := q.try(ctx, q.base.with(t.changes...), sample, nil)
		if err != nil {
			return err
		}
		if rate := rateOf(b.Attempts, q.fails); rate.Failed > 0 && (best == nil || rate.Above(highest)) {
			best, highest = t, rate
		}
	}
	if best != nil && search.Differs(highest, plain) {
		if found, err := q.convict(ctx, best.changes, highest); found || err != nil {
			return err
		}
	}
	if q.HostCount == 0 || plain.Failed == 0 {
		return nil
	}
	if err := q.look(ctx, 4*sample); err != nil || !search.Differs(plain, rateOf(q.host.Attempts, q.fails)) {
		return err
	}
	_, err = q.relieve(ctx, q.loans)
	return err
}
