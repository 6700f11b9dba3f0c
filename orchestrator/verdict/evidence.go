package verdict

import (
	"maps"
	"slices"

	"repro/orchestrator/record"
	"repro/orchestrator/stats"
	"repro/profiles"
)

// A side is the evidence under one profile: an arm and the attempts that confirm it.
type side struct {
	*record.Arm
	all      []*record.Arm
	variants variants
}

// variants maps a signature to all those that it stands for, where there are several.
type variants map[string][]string

func (v variants) of(c record.Case) []string {
	if ids := v[c.Signature]; ids != nil {
		return ids
	}
	return []string{c.Signature}
}

// tally counts the attempts of an arm that had c's failure.
func (v variants) tally(a *record.Arm, c record.Case) (sum record.SignatureTally) {
	for _, id := range v.of(c) {
		t := a.Signature(id)
		sum.Failed, sum.Alone = sum.Failed+t.Failed, sum.Alone+t.Alone
	}
	// A test that is repeated may have several variants in one attempt.
	sum.Failed = min(sum.Failed, a.Test(c.Test).Failed)
	sum.Alone = min(sum.Alone, sum.Failed, a.Alone)
	return sum
}

func (s side) test(name string) (rate stats.Rate) {
	for _, a := range s.all {
		t := a.Test(name)
		rate.Failed, rate.Of = rate.Failed+t.Failed, rate.Of+t.Ran
	}
	return rate
}

func (s side) signature(c record.Case) stats.Rate {
	rate := stats.Rate{Of: s.test(c.Test).Of}
	for _, a := range s.all {
		rate.Failed += s.variants.tally(a, c).Failed
	}
	return rate
}

func (s side) unbuilt(c record.Case) bool {
	return slices.ContainsFunc(s.Unbuilt, func(u record.Case) bool { return u.Unit == c.Unit })
}

// neverPassed is true of a test that failed whenever it ran, however rarely that was.
func (s side) neverPassed(c record.Case) bool {
	rate := s.test(c.Test)
	return s.unbuilt(c) || rate.Of > 0 && rate.Failed == rate.Of
}

func (s side) alwaysFails(c record.Case) bool {
	return s.unbuilt(c) || s.neverPassed(c) && s.test(c.Test).Of >= Always
}

func (s side) neverFailed(c record.Case) bool {
	rate := s.test(c.Test)
	return !s.unbuilt(c) && rate.Of > 0 && rate.Failed == 0
}

// timing lists the factors of the side's profile that change timing or order.
// A quota that its cores cannot use up changes nothing.
func (s side) timing() (names []string) {
	for _, f := range s.Profile.Diff(profiles.Base()) {
		if idle := f.Name == "cpus" && s.Observed.Cores > 0 && s.Profile.CPUs >= float64(s.Observed.Cores); f.Timing && !idle {
			names = append(names, f.Name)
		}
	}
	return names
}

// A project is the evidence on one project of a run.
type project struct {
	run      *record.Run
	index    int
	host     *side
	workers  []side
	controls []side
	variants variants
}

func newProject(run *record.Run, index int) *project {
	p := &project{run: run, index: index, variants: variants{}}
	for _, a := range run.Main(index) {
		s := side{a, append(run.Checks(a, record.Confirm), a), p.variants}
		if a.Host {
			p.host = &s
		} else {
			p.workers = append(p.workers, s)
		}
		for _, control := range run.Checks(a, record.Control) {
			p.controls = append(p.controls, side{control, []*record.Arm{control}, p.variants})
		}
	}
	return p
}

// main returns the sides that the user asked for, the host's first.
func (p *project) main() []side {
	if p.host == nil {
		return p.workers
	}
	return append([]side{*p.host}, p.workers...)
}

// A sighting is the first time that a failure was seen.
type sighting struct {
	record.Case
	attempt int
}

// scattered is how many signatures one place must have before its message is taken to hold something random.
const scattered = 4

// sightings returns each distinct failure, those of builds included.
func (p *project) sightings() (list []sighting) {
	first, counts := map[string]sighting{}, map[string]int{}
	for _, a := range p.run.Arms {
		if a.Project != p.index || a.Check == record.Search || a.Check == record.Proof || a.Check == record.Before {
			continue
		}
		for _, c := range a.Unbuilt {
			first[c.Signature] = sighting{Case: c}
		}
		for id, s := range a.Signatures {
			counts[id] += s.Failed
			if known, ok := first[id]; !ok || s.Attempt < known.attempt {
				first[id] = sighting{s.First, s.Attempt}
			}
		}
	}
	places := map[string][]string{}
	for _, id := range slices.Sorted(maps.Keys(first)) {
		c := first[id]
		place := c.Place()
		places[place] = append(places[place], id)
	}
	for _, place := range slices.Sorted(maps.Keys(places)) {
		// Many messages from one place that each came once are one failure, whose signature leaves the message out.
		rare := slices.DeleteFunc(slices.Clone(places[place]), func(id string) bool { return counts[id] != 1 })
		if len(rare) >= scattered {
			merged := first[rare[0]]
			merged.Signature, p.variants[place] = place, rare
			list = append(list, merged)
		}
		for _, id := range places[place] {
			if len(rare) < scattered || counts[id] != 1 {
				list = append(list, first[id])
			}
		}
	}
	return list
}

func all(sides []side, holds func(side) bool) bool {
	return !slices.ContainsFunc(sides, func(s side) bool { return !holds(s) })
}

func filter(sides []side, holds func(side) bool) []side {
	return slices.DeleteFunc(slices.Clone(sides), func(s side) bool { return !holds(s) })
}
