package search

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"repro/orchestrator/stats"
)

// A flake fails at one rate when all its causes are present, and at another otherwise.
type flake struct {
	random     *rand.Rand
	causes     []int
	with, base float64
	budget     int
}

var errSpent = errors.New("spent")

func (f *flake) run(_ context.Context, sets [][]int, n int) (rates []stats.Rate, err error) {
	for _, set := range sets {
		if f.budget -= n; f.budget < 0 {
			return nil, errSpent
		}
		rate, p := stats.Rate{Of: n}, f.with
		if slices.ContainsFunc(f.causes, func(c int) bool { return !slices.Contains(set, c) }) {
			p = f.base
		}
		for range n {
			if f.random.Float64() < p {
				rate.Failed++
			}
		}
		rates = append(rates, rate)
	}
	return rates, nil
}

// find searches as a hunt would: from a sample that happened to hold a failure, and a short look at the base.
func (f *flake) find(candidates int) (Result[int], error) {
	all := make([]int, candidates)
	for i := range all {
		all[i] = i
	}
	s := Search[int]{Try: f.run, Measure: f.run}
	for s.With.Failed < 3 {
		rates, err := f.run(context.Background(), [][]int{all, nil}, 6)
		if err != nil {
			return Result[int]{Set: all}, err
		}
		s.With, s.Without = s.With.Add(rates[0]), s.Without.Add(rates[1])
	}
	return s.Find(context.Background(), all)
}

func TestSimulatedFlakes(t *testing.T) {
	const searches = 400
	for _, c := range []struct {
		causes     int
		with, base float64
		found      float64 // the least share of searches that must confirm exactly the causes
		attempts   int     // the most that one may take on average
	}{
		{1, 1, 0, 1, 60}, {2, 1, 0, 1, 130}, {3, 1, 0, 1, 220}, {1, 0.5, 0, 0.97, 160}, {2, 0.5, 0, 0.95, 450},
		{1, 0.1, 0, 0.9, 1200}, {1, 0.9, 0.05, 0.93, 200}, {1, 0.6, 0.2, 0.7, 2000}, {0, 0.3, 0.3, 0, 50_000}, {0, 0.05, 0.05, 0, 50_000},
	} {
		right, wrong, spent := 0, 0, 0
		for seed := range uint64(searches) {
			random := rand.New(rand.NewPCG(seed, 1))
			f := &flake{random: random, causes: random.Perm(500)[:c.causes], with: c.with, base: c.base, budget: 50_000}
			r, _ := f.find(500)
			spent += 50_000 - max(0, f.budget)
			switch {
			case !r.Confirmed:
			case slices.ContainsFunc(r.Set, func(named int) bool { return !slices.Contains(f.causes, named) }):
				wrong++
			case len(r.Set) == c.causes:
				right++
			}
		}
		t.Logf("%+v: %d right, %d wrong, %d attempts each", c, right, wrong, spent/searches)
		if wrong*100 >= searches || float64(right) < c.found*searches || spent/searches > c.attempts {
			t.Errorf("%+v: %d right and %d wrong of %d, at %d attempts each", c, right, wrong, searches, spent/searches)
		}
	}
}

func TestASpentBudgetLeavesAnAnswerThatHoldsTheCause(t *testing.T) {
	for budget := 12; budget < 30; budget++ {
		f := &flake{random: rand.New(rand.NewPCG(1, 1)), causes: []int{77, 301}, with: 1, budget: budget}
		r, err := f.find(500)
		if !errors.Is(err, errSpent) || r.Confirmed || !slices.Contains(r.Set, 77) || !slices.Contains(r.Set, 301) || budget > 20 && len(r.Set) == 500 {
			t.Fatalf("with %d attempts: %d changes, %v", budget, len(r.Set), err)
		}
	}
}
