package verdict

import (
	"slices"

	"repro/orchestrator/record"
	"repro/orchestrator/stats"
	"repro/profiles"
)

// A Want is further attempts that a verdict is waiting for.
type Want struct {
	Arm   *record.Arm // the main arm to follow up
	Count int
	Units []string // those with the failures in question
	// Without lists the factors that a control leaves out.
	Without []string
	// Until lists signatures. Once all have been seen, the question is settled.
	Until []string
}

// unpackedTries is for a failure so rare that no affordable number of passes would prove anything.
const unpackedTries = 30

// Wanted returns the checks of one kind that the evidence so far calls for.
func Wanted(run *record.Run, check record.Check) (wants []Want) {
	for i := range run.Projects {
		p := newProject(run, i)
		for _, seen := range p.sightings() {
			for _, w := range p.wanted(seen.Case, check) {
				at := slices.IndexFunc(wants, func(known Want) bool { return known.Arm == w.Arm })
				if at < 0 {
					at, wants = len(wants), append(wants, Want{Arm: w.Arm, Without: w.Without})
				}
				merged := &wants[at]
				merged.Count, merged.Until = max(merged.Count, w.Count), append(merged.Until, w.Until...)
				if !slices.Contains(merged.Units, seen.Unit) {
					merged.Units = append(merged.Units, seen.Unit)
				}
			}
		}
	}
	return wants
}

func (p *project) wanted(c record.Case, check record.Check) (wants []Want) {
	switch check {
	case record.Confirm:
		if !slices.ContainsFunc(p.main(), func(s side) bool { return s.neverPassed(c) }) {
			return nil
		}
		for _, s := range p.main() {
			unmixed := s.neverPassed(c) || s.neverFailed(c) || s.Attempts == 0 // --fail-fast may not have reached an arm
			if short := Always - s.test(c.Test).Of; short > 0 && !s.unbuilt(c) && unmixed {
				wants = append(wants, Want{Arm: s.Arm, Count: short})
			}
		}
	case record.Control:
		if p.host == nil || !p.host.neverFailed(c) || len(p.borrowers(c)) > 0 {
			return nil
		}
		// A profile that the user chose may already be the control of another.
		for _, s := range filter(p.workers, func(s side) bool { return s.alwaysFails(c) && len(s.timing()) > 0 }) {
			if !slices.ContainsFunc(p.workers, func(other side) bool { return other.controls(s) }) {
				wants = append(wants, Want{Arm: s.Arm, Count: Always, Without: s.timing()})
			}
		}
	case record.Unpacked:
		packed, alone, seen := p.packing(c)
		if packed.Failed == 0 || alone.Failed > 0 {
			return nil
		}
		worst := slices.MaxFunc(seen, func(a, b side) int { return a.signature(c).Failed - b.signature(c).Failed })
		if more := passesNeeded(packed, alone.Of, worst.Planned) - alone.Of; more > 0 {
			wants = append(wants, Want{Arm: worst.Arm, Count: more, Until: []string{c.Signature}})
		}
	}
	return wants
}

// controls reports whether s differs from other in timing alone, and has no timing factor itself.
func (s side) controls(other side) bool {
	c := contrast{high: other, low: s}
	return len(s.timing()) == 0 && !slices.ContainsFunc(c.differences(), func(f profiles.Factor) bool { return !f.Timing })
}

// passesNeeded is how many attempts without the failure would differ significantly from rate.
func passesNeeded(rate stats.Rate, have, most int) int {
	for n := max(have, 1); n <= have+most; n += 1 + n/16 {
		if stats.Fisher(rate, stats.Rate{Of: n}) < stats.Alpha {
			return n
		}
	}
	return min(most, unpackedTries)
}

// WantsHost reports whether taking a project's host arm to count attempts would,
// at its rate so far, settle a comparison that is now open.
func WantsHost(run *record.Run, index, count int) bool {
	p := newProject(run, index)
	settled := func(c contrast) bool { return c.withHost() && c.significant() }
	return p.host != nil && slices.ContainsFunc(p.sightings(), func(seen sighting) bool {
		now := func(s side) stats.Rate { return s.signature(seen.Case) }
		then := func(s side) stats.Rate {
			if rate := now(s); s.Host && rate.Of > 0 {
				return stats.Rate{Failed: rate.Failed * count / rate.Of, Of: count}
			}
			return now(s)
		}
		return !slices.ContainsFunc(p.contrasts(now), settled) && slices.ContainsFunc(p.contrasts(then), settled)
	})
}
