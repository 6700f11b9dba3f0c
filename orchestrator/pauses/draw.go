package pauses

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"time"

	"repro/profiles"
)

// mostSites bounds the pauses of one draw.
const mostSites = 40

// logUniform favours no order of magnitude.
func logUniform(random *rand.Rand, low, high float64) float64 {
	return low * math.Pow(max(high, low)/low, random.Float64())
}

// Draw returns a random plan among the sites reached so far, which keeps within the allowance.
//
// Pauses of one size cancel out where two threads both meet some. So lengths
// spread widely, and most draws have one pause that outlasts all others. Each
// site gets its turn at that.
func (c *Census) Draw(random *rand.Rand, allowance time.Duration) profiles.Plan {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.reached) == 0 {
		return nil
	}
	least := float64(c.least())
	most := min(float64(min(len(c.reached), mostSites)), float64(allowance)/least/4)
	count, total := logUniform(random, 1, most+1), float64(allowance)
	if c.cpu > CostlyCPU {
		count = max(count, logUniform(random, 1, most+1))
	} else if random.IntN(5) > 0 {
		total = logUniform(random, 4*count*least, total)
	}
	lead := pick(random, c.reached, func(r *reach) float64 { return r.weight / float64((1+r.led)*(1+r.led)) })
	suspect := len(c.suspects) > 0 && random.IntN(2) == 0
	if suspect {
		lead, c.suspects = c.suspects[0], c.suspects[1:]
	}
	// A thread's moment stands for many places in the code, and its first visit is the nearest to the test's own doing.
	if lead.led++; suspect || c.Table == nil && lead.led == 1 {
		return c.fit(c.oppose(random, profiles.Pause{Site: lead.site, From: 1, To: 1, Length: allowance * 3 / 4}, 3), allowance)
	}
	if random.IntN(2) == 0 {
		if plan := c.oppose(random, c.place(random, lead, time.Duration(total*2/3)), 2); len(plan) > 1 {
			return c.fit(plan, allowance)
		}
	}
	sites, near := []*reach{lead}, random.IntN(3) == 0
	for len(sites) < min(int(count), len(c.reached)) {
		sites = append(sites, pick(random, c.reached, func(r *reach) float64 {
			switch {
			case slices.Contains(sites, r):
				return 0
			case near && profiles.Group(r.site) == profiles.Group(lead.site):
				return 30 * r.weight
			}
			return r.weight
		}))
	}
	shares, sum := make([]float64, len(sites)), 0.0
	for i := range shares {
		shares[i] = logUniform(random, 1, 30)
		sum += shares[i]
	}
	if random.IntN(4) > 0 {
		shares[0], sum = shares[0]+sum, 2*sum
	}
	var plan profiles.Plan
	for i, r := range sites {
		plan = append(plan, c.place(random, r, time.Duration(total*shares[i]/sum)))
	}
	return c.fit(plan, allowance)
}

// Suspect gives an early turn to the last sites of a function that fails. A test that is held
// just before it looks gives late work the time to be seen.
func (c *Census) Suspect(function string) {
	const most = 4
	c.mu.Lock()
	defer c.mu.Unlock()
	c.suspects = nil
	for _, r := range slices.Backward(c.reached) {
		if r.threads != 0 && profiles.Group(r.site) == function && len(c.suspects) < most {
			c.suspects = append(c.suspects, r)
		}
	}
}

// oppose adds, to a pause, some that its thread does not meet, which total so many times shorter.
// The other threads then come late enough for that one to reach its pause, and go on while it still waits there.
func (c *Census) oppose(random *rand.Rand, p profiles.Pause, shorter time.Duration) profiles.Plan {
	const most = 10
	plan, own := profiles.Plan{p}, c.index[p.Site]
	if own == nil || own.threads == 0 {
		return plan
	}
	held := uint16(1) << random.IntN(16)
	for own.threads&held == 0 {
		held = bits.RotateLeft16(held, -1)
	}
	total := c.total(plan) / shorter
	var others []*reach
	for len(others) < min(most, int(total/c.least())) {
		r := pick(random, c.reached, func(r *reach) float64 {
			if r.threads&held != 0 || slices.Contains(others, r) {
				return 0
			}
			return r.beside(own)
		})
		if r == nil {
			break
		}
		others = append(others, r)
	}
	for _, r := range others {
		plan = append(plan, c.place(random, r, total/time.Duration(len(others))))
	}
	return plan
}

// beside is a site's weight as the partner of another. Two threads that race come to their sites at about one time.
func (r *reach) beside(other *reach) float64 {
	const near = 12
	if other != nil && max(r.order-other.order, other.order-r.order) <= near {
		return 8 * r.weight
	}
	return r.weight
}

func pick(random *rand.Rand, sites []*reach, weight func(*reach) float64) (chosen *reach) {
	sum := 0.0
	for _, r := range sites {
		w := weight(r)
		if sum += w; w > 0 && random.Float64()*sum <= w {
			chosen = r
		}
	}
	return chosen
}

// place spends a time on some visits of a site, so that a loop cannot use up more.
func (c *Census) place(random *rand.Rand, r *reach, share time.Duration) profiles.Pause {
	p := profiles.Pause{Site: r.site, From: 1, Length: share}
	affordable := max(1, int(share/c.least()))
	switch choice := random.IntN(10); {
	case r.count == 1:
	case choice < 4 && r.count <= affordable:
		p.Length /= time.Duration(r.count)
	case choice < 4:
		p.From = 1 + random.IntN(r.count-affordable+1)
		p.To, p.Length = p.From+affordable-1, share/time.Duration(affordable)
	case choice < 6:
		p.To = 1
	case choice < 7:
		p.From, p.To = r.count, r.count
	default:
		p.From = 1 + random.IntN(r.count)
		p.To = p.From
	}
	return p
}

func (c *Census) fit(plan profiles.Plan, allowance time.Duration) profiles.Plan {
	return Scale(plan, min(1, float64(allowance)/float64(max(1, c.total(plan)))))
}

// Vary returns a plan that differs a little from the given one, which must have a pause.
func (c *Census) Vary(random *rand.Rand, plan profiles.Plan, allowance time.Duration) profiles.Plan {
	c.mu.Lock()
	defer c.mu.Unlock()
	plan = slices.Clone(plan)
	p := &plan[random.IntN(len(plan))]
	free := func(r *reach) bool {
		return !slices.ContainsFunc(plan, func(p profiles.Pause) bool { return p.Site == r.site })
	}
	own := c.index[p.Site]
	switch choice := random.IntN(13); {
	case choice >= 10 && own != nil: // all the time there is, for one pause
		if choice > 10 {
			p = &plan[longestIn(plan)]
		}
		if alone := c.index[p.Site]; alone != nil && random.IntN(2) == 0 {
			return c.fit(profiles.Plan{c.place(random, alone, allowance)}, allowance)
		}
		plan = Scale(profiles.Plan{*p}, float64(allowance)/float64(p.Length))
	case choice >= 8 && own != nil:
		if random.IntN(3) > 0 {
			p = &plan[longestIn(plan)]
		}
		plan = c.oppose(random, c.fill(profiles.Plan{*p}, allowance)[0], 2)
	case choice == 0:
		plan = Scale(plan, logUniform(random, 2, 30))
	case choice == 1:
		p.Length = time.Duration(float64(p.Length) * logUniform(random, 0.1, 10))
	case choice < 4 && own != nil && own.count > 1:
		length := p.Length
		*p = c.place(random, own, max(length*time.Duration(own.count), c.least()))
		p.Length = length
	case choice == 4 && own != nil:
		at := own.order + random.IntN(7) - 3
		if next := c.reached[min(max(at, 0), len(c.reached)-1)]; free(next) {
			p.Site = next.site
		}
	default:
		// Another thread may have to come later, too: by less, or by more.
		plan = Scale(plan, max(1, float64(8*c.least())/float64(Longest(plan))))
		longest := float64(Longest(plan))
		for range int(logUniform(random, 1, 2+float64(len(c.reached))/8)) {
			r := pick(random, c.reached, func(r *reach) float64 {
				if free(r) {
					return r.beside(own)
				}
				return 0
			})
			if r != nil && len(plan) < mostSites {
				plan = append(plan, c.place(random, r, time.Duration(longest*logUniform(random, 0.1, 3))))
			}
		}
	}
	return c.fit(plan, allowance)
}

// Fill scales a plan to the whole allowance.
func (c *Census) Fill(plan profiles.Plan, allowance time.Duration) profiles.Plan {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.fill(plan, allowance)
}

func (c *Census) fill(plan profiles.Plan, allowance time.Duration) profiles.Plan {
	return Scale(plan, float64(allowance)/float64(max(1, c.total(plan))))
}

// Lengthen multiplies a plan's total. Its longest pause gets most of that, as it has to outlast the others.
func (c *Census) Lengthen(plan profiles.Plan, by float64) profiles.Plan {
	i := longestIn(plan)
	longer := Scale(plan, math.Sqrt(by))
	rest := time.Duration(float64(c.Total(plan))*by) - c.Total(longer) + c.Total(longer[i:i+1])
	longer[i] = c.Fill(plan[i:i+1], rest)[0]
	return longer
}

func longestIn(plan profiles.Plan) int {
	longest := Longest(plan)
	return slices.IndexFunc(plan, func(p profiles.Pause) bool { return p.Length == longest })
}

// Fewer returns some of a plan's pauses, at new lengths.
func (c *Census) Fewer(random *rand.Rand, plan profiles.Plan, allowance time.Duration) profiles.Plan {
	c.mu.Lock()
	defer c.mu.Unlock()
	plan = slices.Clone(plan)
	random.Shuffle(len(plan), func(i, j int) { plan[i], plan[j] = plan[j], plan[i] })
	plan = plan[:int(logUniform(random, 1.7, float64(len(plan))))]
	for i := range plan {
		plan[i].Length = time.Duration(float64(c.least()) * logUniform(random, 20, 400))
	}
	return c.fit(plan, allowance)
}
