// Package stats holds the exact statistics behind repro's claims.
package stats

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"
)

// Alpha is the chance of a false claim that one command allows itself.
const Alpha = 0.05

// A Rate is a count of failures among attempts.
type Rate struct{ Failed, Of int }

// Interval returns the Clopper–Pearson interval of the rate at a confidence such as 0.95.
func (r Rate) Interval(confidence float64) (low, high float64) {
	tail, k, n := (1-confidence)/2, float64(r.Failed), float64(r.Of)
	low, high = 0, 1
	if r.Failed > 0 {
		low = mathext.InvRegIncBeta(k, n-k+1, tail)
	}
	if r.Failed < r.Of {
		high = mathext.InvRegIncBeta(k+1, n-k, 1-tail)
	}
	return low, high
}

// Add pools two counts.
func (r Rate) Add(other Rate) Rate { return Rate{r.Failed + other.Failed, r.Of + other.Of} }

func (r Rate) String() string { return fmt.Sprintf("%d of %d", r.Failed, r.Of) }

// Above reports whether r is the higher of two rates.
func (r Rate) Above(other Rate) bool { return r.Failed*other.Of > other.Failed*r.Of }

// Fisher returns the p-value of Fisher's exact test that two rates differ. It
// doubles the smaller tail, since which is higher is not known beforehand.
func Fisher(a, b Rate) float64 {
	if b.Above(a) {
		a, b = b, a
	}
	failed := a.Failed + b.Failed
	all := logChoose(a.Of+b.Of, failed)
	tail := 0.0
	for k := a.Failed; k <= min(a.Of, failed); k++ {
		tail += math.Exp(logChoose(a.Of, k) + logChoose(b.Of, failed-k) - all)
	}
	return min(1, 2*tail)
}

func logChoose(n, k int) float64 {
	logFactorial := func(n int) float64 {
		v, _ := math.Lgamma(float64(n + 1))
		return v
	}
	return logFactorial(n) - logFactorial(k) - logFactorial(n-k)
}

// Holm returns p-values adjusted for having looked at all of them, in their order.
func Holm(ps []float64) []float64 {
	order := make([]int, len(ps))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(ps[i], ps[j]) })
	adjusted, floor := make([]float64, len(ps)), 0.0
	for rank, i := range order {
		floor = max(floor, min(1, float64(len(ps)-rank)*ps[i]))
		adjusted[i] = floor
	}
	return adjusted
}

// PassesToExclude is how many passes in a row come less than once in a thousand, at the low end of a rate's 95% interval.
func PassesToExclude(r Rate) int {
	low, _ := r.Interval(1 - Alpha)
	return int(min(math.MaxInt32, math.Ceil(math.Log(0.001)/math.Log1p(-low))))
}
