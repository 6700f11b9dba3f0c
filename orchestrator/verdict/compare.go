package verdict

import (
	"cmp"
	"fmt"
	"slices"

	"repro/orchestrator/record"
	"repro/orchestrator/stats"
	"repro/profiles"
)

// A contrast is two sides' rates of one signature, the higher first.
type contrast struct {
	high, low         side
	highRate, lowRate stats.Rate
	p                 float64
}

func (c contrast) significant() bool { return c.p < stats.Alpha }
func (c contrast) withHost() bool    { return c.high.Host || c.low.Host }

// contrasts compares every pair of sides, since which pair matters was not
// known beforehand. rateOf gives a side's rate. The strongest comes first.
func (p *project) contrasts(rateOf func(side) stats.Rate) (list []contrast) {
	if p.run.FailFast {
		return nil
	}
	sides := filter(slices.Concat(p.main(), p.controls), func(s side) bool { return rateOf(s).Of > 0 })
	var ps []float64
	for i, a := range sides {
		for _, b := range sides[:i] {
			c := contrast{high: a, low: b, highRate: rateOf(a), lowRate: rateOf(b)}
			if c.lowRate.Above(c.highRate) {
				c = contrast{high: b, low: a, highRate: c.lowRate, lowRate: c.highRate}
			}
			c.p = stats.Fisher(c.highRate, c.lowRate)
			if c.withHost() {
				c.p = p.afterLooks(c.p)
			}
			list, ps = append(list, c), append(ps, c.p)
		}
	}
	for i, adjusted := range stats.Holm(ps) {
		list[i].p = adjusted
	}
	slices.SortStableFunc(list, func(a, b contrast) int { return cmp.Compare(a.p, b.p) })
	return slices.DeleteFunc(list, func(c contrast) bool { return !c.highRate.Above(c.lowRate) })
}

// afterLooks makes the host's two looks share one α.
func (p *project) afterLooks(value float64) float64 {
	return min(1, value*float64(max(1, p.run.HostLooks)))
}

// differences returns the factors in which two workers really differed.
func (c contrast) differences() []profiles.Factor {
	return slices.DeleteFunc(c.high.Profile.Diff(c.low.Profile), func(f profiles.Factor) bool {
		return f.Name == "cores" && c.high.Observed.Cores == c.low.Observed.Cores
	})
}

// causes names each factor that alone sets two significantly different workers apart.
func causes(contrasts []contrast) (list []Cause) {
	for _, c := range contrasts {
		diff := c.differences()
		if c.withHost() || len(diff) != 1 || !c.significant() {
			continue
		}
		if f := diff[0]; !slices.ContainsFunc(list, func(known Cause) bool { return known.Kind == f.Name }) {
			list = append(list, Cause{Kind: f.Name, Name: f.Get(c.high.Profile), Detail: c.counts()})
		}
	}
	return list
}

func (c contrast) counts() string {
	return fmt.Sprintf("%s %s against %s %s", c.highRate, c.high.where(), c.lowRate, c.low.where())
}

func (s side) where() string {
	if s.Host {
		return "on the host"
	}
	return "under " + s.Profile.Name
}

func pValue(p float64) string {
	if p < 0.001 {
		return "p < 0.001"
	}
	return fmt.Sprintf("p = %.2g", p)
}

// packing splits a signature's rate by whether attempts ran alone. It covers
// the workers in which the signature was seen, which it also returns.
func (p *project) packing(c record.Case) (packed, alone stats.Rate, seen []side) {
	seen = filter(p.workers, func(s side) bool { return s.signature(c).Failed > 0 })
	for _, s := range seen {
		for _, a := range slices.Concat(s.all, p.run.Checks(s.Arm, record.Unpacked)) {
			if a.Test(c.Test).Ran == 0 {
				continue
			}
			t := p.variants.tally(a, c)
			packed = stats.Rate{Failed: packed.Failed + t.Failed - t.Alone, Of: packed.Of + a.Attempts - a.Alone}
			alone = stats.Rate{Failed: alone.Failed + t.Alone, Of: alone.Of + a.Alone}
		}
	}
	if p.host != nil { // its attempts always run alone
		alone.Failed += p.host.signature(c).Failed
	}
	return packed, alone, seen
}
