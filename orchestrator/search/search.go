// Package search finds the few changes that bring about an effect, among many
// and through noise. It takes "run n attempts" as a function, and knows nothing
// of what a change is.
//
// A change is dropped only after the effect was seen without it, so a miss
// leaves a larger answer that is still right. An answer is confirmed only by
// fresh batches of a fixed size, with it and without each of its changes. The
// chance of confirming a change that does nothing is therefore bounded by those
// tests alone, however the search was misled.
package search

import (
	"context"
	"math"
	"slices"

	"repro/orchestrator/stats"
)

const (
	// alpha is two-sided, so a round confirms an idle change once in 500, and all rounds together less than once in 100.
	alpha  = 0.004
	rounds = 4
	// miss is the chance of overlooking the effect in one step, and slip that of seeing it where it is not.
	miss, slip = 0.01, 0.005
	// maxCauses that are all needed suggest noise, so past that many the rest stay together.
	maxCauses = 6
	// maxBatch bounds the attempts on one set, at one time.
	maxBatch = 1000
)

// A Runner runs n attempts under each set of changes, and counts as Failed those that showed the effect.
type Runner[T any] func(ctx context.Context, sets [][]T, n int) ([]stats.Rate, error)

// A Search looks for the cause of one effect.
type Search[T comparable] struct {
	// Try runs the attempts that steer the search, and Measure those that it reports.
	Try, Measure Runner[T]
	// With and Without are the effect's rates so far, with all the changes and with none.
	With, Without stats.Rate
	// Refine, if set, may put finer changes in the place of a smallest set, before that is confirmed.
	Refine func(context.Context, []T) ([]T, error)

	best []T
}

// A Result is the smallest set that showed the effect.
type Result[T any] struct {
	Set []T
	// Confirmed is set if each change made a significant difference. Then the rates are those of
	// fresh batches: with the whole set, and without each of its changes.
	Confirmed bool
	With      stats.Rate
	Without   []stats.Rate
}

// Find narrows a set that shows the effect. With an error, such as the end of a budget, it still returns its best answer.
func (s *Search[T]) Find(ctx context.Context, all []T) (r Result[T], err error) {
	s.best = all
	set, narrowed, boost := all, false, 1
	for range rounds {
		if !narrowed {
			if set, err = s.narrow(ctx, all); err != nil {
				return Result[T]{Set: s.best}, err
			}
		}
		sets := [][]T{set}
		for i := range set[:min(len(set), 2*maxCauses)] {
			sets = append(sets, without(set, i))
		}
		rates, err := s.Measure(ctx, sets, min(maxBatch, boost*s.size()))
		if err != nil {
			return Result[T]{Set: set}, err
		}
		r = Result[T]{Set: set, With: rates[0], Without: rates[1:]}
		idle := slices.IndexFunc(r.Without, func(rate stats.Rate) bool { return !Differs(r.With, rate) })
		if r.Confirmed = idle < 0 && len(r.Without) == len(set); r.Confirmed || idle < 0 {
			return r, nil
		}
		if len(set) == 1 {
			s.Without = s.Without.Add(r.Without[0])
		}
		switch narrowed = true; {
		case s.weigh(r.With) < 0: // noise led the search astray
			narrowed, s.best = false, all
			if rates, err = s.Try(ctx, [][]T{all, nil}, s.size()); err != nil {
				return Result[T]{Set: all}, err
			}
			s.With, s.Without = s.With.Add(rates[0]), s.Without.Add(rates[1])
		case len(set) > 1 && s.weigh(r.Without[idle]) > 0:
			set = without(set, idle)
		default:
			boost *= 2
		}
	}
	return r, nil
}

// Differs reports whether one rate lies significantly above another.
func Differs(high, low stats.Rate) bool { return high.Above(low) && stats.Fisher(high, low) < alpha }

func without[T any](set []T, i int) []T { return slices.Delete(slices.Clone(set), i, i+1) }

func (s *Search[T]) narrow(ctx context.Context, all []T) ([]T, error) {
	set, err := s.Shrink(ctx, nil, all)
	if err != nil || s.Refine == nil {
		return set, err
	}
	s.best = set
	return s.Refine(ctx, set)
}

// Shrink returns a smallest part of set that still shows the effect beside the fixed changes.
func (s *Search[T]) Shrink(ctx context.Context, fixed, set []T) ([]T, error) {
	needed := 1
	return s.shrink(ctx, fixed, set, &needed)
}

func (s *Search[T]) shrink(ctx context.Context, fixed, set []T, needed *int) ([]T, error) {
	for len(set) > 1 && *needed <= maxCauses {
		left, right := set[:len(set)/2], set[len(set)/2:]
		half, err := s.First(ctx, slices.Concat(fixed, left), slices.Concat(fixed, right))
		if err != nil {
			return set, err
		}
		if half >= 0 {
			set = [][]T{left, right}[half]
			continue
		}
		// Each half holds a part of the cause.
		*needed++
		if left, err = s.shrink(ctx, slices.Concat(fixed, right), left, needed); err == nil {
			right, err = s.shrink(ctx, slices.Concat(fixed, left), right, needed)
		}
		return slices.Concat(left, right), err
	}
	return set, nil
}

// First returns the index of a set that shows the effect, or -1. The sets take
// turns, so that a hit on one spares the wait for enough misses on the others.
func (s *Search[T]) First(ctx context.Context, sets ...[]T) (int, error) {
	seen, open := make([]stats.Rate, len(sets)), make([]int, len(sets))
	for i := range open {
		open[i] = i
	}
	with, base := s.rates()
	for n := int(math.Ceil(0.8 / (with - base))); len(open) > 0; {
		var next [][]T
		for _, i := range open {
			next = append(next, sets[i])
		}
		rates, err := s.Try(ctx, next, min(n, maxBatch))
		if err != nil {
			return -1, err
		}
		for j, i := range open {
			seen[i] = seen[i].Add(rates[j])
			if s.Without.Failed == 0 && seen[i].Failed > 0 || s.weigh(seen[i]) > -math.Log(slip) {
				if len(sets[i]) < len(s.best) {
					s.best = sets[i]
				}
				return i, nil
			}
		}
		open = slices.DeleteFunc(open, func(i int) bool {
			return seen[i].Of == 0 || seen[i].Of >= maxBatch || s.weigh(seen[i]) < math.Log(miss)
		})
	}
	return -1, nil
}

// rates estimates the effect's chance with the cause and without. The first errs low, since it was chosen for being high.
func (s *Search[T]) rates() (with, base float64) {
	with = min(0.9, (float64(s.With.Failed)+0.25)/(float64(s.With.Of)+1))
	base = max(float64(s.Without.Failed)/float64(max(1, s.Without.Of)), with/500)
	if base > with*0.75 {
		with = min(0.995, max(with, base+(1-base)/2))
		base = min(base, with*0.9)
	}
	return with, base
}

// weigh returns the log of how much likelier a count is with the cause than without.
func (s *Search[T]) weigh(r stats.Rate) float64 {
	with, base := s.rates()
	return float64(r.Failed)*math.Log(with/base) + float64(r.Of-r.Failed)*math.Log((1-with)/(1-base))
}

// size returns the batch at which the rates so far would differ significantly, with some bad luck.
func (s *Search[T]) size() int {
	with, base := s.rates()
	if s.With.Failed == s.With.Of && s.Without.Failed == 0 {
		with = 1
	}
	for n := 6; ; n += n / 3 {
		count := func(p, sigmas float64) stats.Rate {
			k := math.Round(float64(n)*p + sigmas*math.Sqrt(float64(n)*p*(1-p)))
			return stats.Rate{Failed: min(n, max(0, int(k))), Of: n}
		}
		if n >= maxBatch || Differs(count(with, -1.3), count(base, 1)) {
			return n
		}
	}
}
