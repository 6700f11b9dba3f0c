package hunt

// sureOf attempts, of which one may pass, make a lead good enough. In a smaller sample, none may.
const sureOf = 30

// sizes says how many attempts a chase can afford.
type sizes struct {
	sample int // to judge a lead
	proof  int // the fewest of a recipe's measure
	// plans enter a contest, and morePlans for each earlier one that found nothing better.
	plans, morePlans int
	heats            func(plans int) []heat
}

// A heat gives each plan some attempts, after which the best stay.
type heat struct{ attempts, stay int }

func (c *chase) sizes() sizes {
	s := sizes{sample: sureOf, proof: 40, plans: 48, morePlans: 32, heats: func(n int) []heat {
		return []heat{{1, n / 2}, {2, n / 6}, {4, 1 + n/24}, {6, 1}}
	}}
	if c.census.Costly() {
		s = sizes{sample: 9, proof: 20, plans: 12, heats: func(int) []heat { return []heat{{1, 4}, {2, 1}} }}
	}
	if c.probing() { // rounds are cheap, but prove nothing
		s = sizes{sample: 18, proof: s.proof, plans: mostProbes, heats: func(n int) []heat { return []heat{{1, max(4, n/2)}, {2, 4}, {3, 1}} }}
	}
	return s
}
