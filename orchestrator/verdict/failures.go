package verdict

import (
	"fmt"
	"slices"
	"strings"

	"repro/orchestrator/record"
	"repro/orchestrator/stats"
	"repro/plugins"
)

func (p *project) failures() (findings []Finding) {
	for _, seen := range p.sightings() {
		c := seen.Case
		f := Finding{
			Test: c.Test, Parent: c.Parent, Verdict: p.verdictOn(c), Signature: c.Signature, Kind: c.Kind, Function: c.Function, Message: c.Message,
			Attempt: seen.attempt, Unmatched: c.Unmatched, target: c.Target,
		}
		if c.Kind == plugins.KindBuild {
			p.describeBuild(&f, c)
		} else {
			p.describeFailure(&f, c)
		}
		findings = append(findings, f)
	}
	return findings
}

// verdictOn judges the test that c is a failure of, over all its signatures.
func (p *project) verdictOn(c record.Case) Verdict {
	switch {
	case p.buildsOnHostAlone(c):
		return Borrowed
	case len(p.having(c)) > 0 && all(p.having(c), func(s side) bool { return s.alwaysFails(c) }):
		return Broken
	case len(p.borrowers(c)) > 0:
		return Borrowed
	case p.hostOnly(c):
		return HostOnly
	}
	return Flaky
}

// buildsOnHostAlone is for code that has no tests of its own, such as a library
// or a build script. That the host built it is all the evidence there can be.
func (p *project) buildsOnHostAlone(c record.Case) bool {
	return p.host != nil && len(p.host.Unbuilt) == 0 && p.host.test(c.Test).Of == 0 && c.Kind == plugins.KindBuild &&
		slices.ContainsFunc(p.workers, func(s side) bool { return s.unbuilt(c) && !s.Profile.Race })
}

// having returns the main sides, less those whose attempts show that they do not run c's test.
func (p *project) having(c record.Case) []side {
	return filter(p.main(), func(s side) bool {
		return s.Attempts == 0 && len(s.Absent) == 0 || s.unbuilt(c) || s.test(c.Test).Of > 0
	})
}

// borrowers returns the sides that make c's test borrowed.
func (p *project) borrowers(c record.Case) []side {
	if p.host == nil || !p.host.neverFailed(c) || p.host.test(c.Test).Of < Always {
		return nil
	}
	return filter(slices.Concat(p.workers, p.controls), func(s side) bool {
		// Of the timing factors, only the race detector has a say in whether code builds.
		return s.alwaysFails(c) && len(s.timing()) == 0 || s.unbuilt(c) && !s.Profile.Race
	})
}

func (p *project) hostOnly(c record.Case) bool {
	if p.host == nil || !all(p.workers, func(s side) bool { return s.neverFailed(c) }) {
		return false
	}
	var clean stats.Rate
	for _, s := range p.workers {
		clean.Of += s.test(c.Test).Of
	}
	if p.host.unbuilt(c) {
		return clean.Of >= Always
	}
	return p.afterLooks(stats.Fisher(p.host.test(c.Test), clean)) < stats.Alpha
}

func (p *project) describeBuild(f *Finding, c record.Case) {
	unbuilt := filter(p.main(), func(s side) bool { return s.unbuilt(c) })
	f.Summary = fmt.Sprintf("%s does not build %s", c.Unit, places(unbuilt))
	if built := filter(p.main(), func(s side) bool { return !s.unbuilt(c) }); len(built) > 0 {
		f.Summary += ", and does " + places(built)
	}
}

func (p *project) describeFailure(f *Finding, c record.Case) {
	for _, s := range slices.Concat(p.main(), p.controls) {
		rate := s.signature(c)
		if s.Check == "" {
			f.Rates = append(f.Rates, Rate{Profile: s.Profile.Name, Failed: rate.Failed, Attempts: rate.Of})
		}
		if rate.Failed > 0 && (s.Check == "" || f.Failed == 0) {
			f.Failed, f.Attempts = f.Failed+rate.Failed, f.Attempts+rate.Of
		}
	}
	for _, a := range p.run.Arms {
		if t := p.variants.tally(a, c); f.Failed == 0 && t.Failed > 0 { // seen only when run again unpacked
			f.Failed, f.Attempts = t.Failed, a.Test(c.Test).Ran
		}
	}
	contrasts := p.contrasts(func(s side) stats.Rate { return s.signature(c) })
	f.Causes = causes(contrasts)
	switch f.Verdict {
	case Broken:
		f.Summary = c.Test + " fails in every attempt, " + places(p.having(c))
	case Borrowed:
		always := filter(p.workers, func(s side) bool { return s.alwaysFails(c) })
		f.Summary = fmt.Sprintf("%s always passes on the host and always fails %s", c.Test, places(always))
	case HostOnly:
		f.Summary = fmt.Sprintf("%s fails on the host alone, in %s attempts", c.Test, p.host.test(c.Test))
	default:
		p.describeFlake(f, contrasts)
	}
	p.describePacking(f, c)
}

func (p *project) describeFlake(f *Finding, contrasts []contrast) {
	f.Summary = fmt.Sprintf("%s fails in %d of %s", f.Test, f.Failed, Plural(f.Attempts, "attempt"))
	if p.run.FailFast {
		f.Summary += "; the run stopped there, so that is no measure of its rate"
	}
	if len(contrasts) == 0 {
		return
	}
	// Two workers differ in known ways, so their contrast says more than one with the host.
	best := contrasts[max(0, slices.IndexFunc(contrasts, func(c contrast) bool { return c.significant() && !c.withHost() }))]
	f.P = &best.p
	switch {
	case !best.significant():
		f.Summary = fmt.Sprintf("%s fails in %s: that proves a flake but not its cause (%s)", f.Test, best.counts(), pValue(best.p))
	case best.lowRate.Failed == 0:
		f.Summary = fmt.Sprintf("%s fails %s and not %s (%s)", f.Test, best.high.where(), best.low.where(), pValue(best.p))
	default:
		f.Summary = fmt.Sprintf("%s fails more often %s than %s (%s)", f.Test, best.high.where(), best.low.where(), pValue(best.p))
	}
}

func (p *project) describePacking(f *Finding, c record.Case) {
	packed, alone, _ := p.packing(c)
	// The attempts that ran alone may have had another machine.
	if machine, _ := soleMachine(p.run, c.Signature); packed.Failed == 0 || alone.Failed > 0 || p.run.FailFast || machine != "" {
		return
	}
	counts := fmt.Sprintf("%s beside other attempts against %s alone", packed, alone)
	if value := stats.Fisher(packed, alone); value < stats.Alpha {
		f.Causes = append(f.Causes, Cause{Kind: "contention", Name: "other attempts on the machine", Detail: counts + " (" + pValue(value) + ")"})
	} else {
		f.Summary += "; it was seen only while packed, too rarely to blame that (" + counts + ")"
	}
}

func places(sides []side) string {
	var parts, names []string
	for _, s := range sides {
		if s.Host {
			parts = append(parts, s.where())
		} else {
			names = append(names, s.Profile.Name)
		}
	}
	if len(names) > 0 {
		parts = append(parts, "under "+strings.Join(names, " and "))
	}
	return strings.Join(parts, " and ")
}
