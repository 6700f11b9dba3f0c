package verdict

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"repro/orchestrator/record"
)

func unknownTargets(run *record.Run) (findings []Finding) {
	for _, target := range run.Unknown {
		findings = append(findings, hollow(run, target, "no test was found for "+target, ""))
	}
	return findings
}

func hollow(run *record.Run, test, summary, message string) Finding {
	f := Finding{Test: test, Verdict: Hollow, Summary: summary, Message: cmp.Or(message, summary), Suggestion: run.Suggestions[test]}
	if f.Suggestion != "" {
		f.Summary += "; did you mean " + f.Suggestion + "?"
		f.Message = f.Summary
	}
	return f
}

// hollows returns one finding for each test that lacks a receipt somewhere.
func (p *project) hollows() (findings []Finding) {
	ways := []struct {
		phrase string
		count  func(side, string) int
	}{
		{"%s is not in the build %s", func(s side, name string) int {
			return len(slices.DeleteFunc(slices.Clone(s.Absent), func(test string) bool { return test != name }))
		}},
		{"%s never started %s", func(s side, name string) int { return s.Test(name).Missing }},
		{"%s was only skipped %s", func(s side, name string) int { return s.Test(name).OnlySkipped }},
		{"%s ran on the host and is absent %s", p.absences()},
	}
	if sides := filter(p.main(), func(s side) bool { return s.Unread != nil }); len(sides) > 0 {
		first := sides[0].Unread
		f := hollow(p.run, p.run.Projects[p.index].Dir, fmt.Sprintf("a receipt is missing %s: %s", places(sides), first.Unread[0]), "")
		f.Attempt = first.Number
		findings = append(findings, f)
	}
	names := map[string]bool{}
	for _, s := range p.main() {
		for _, name := range slices.Concat(s.Absent, slices.Collect(maps.Keys(s.Tests))) {
			names[name] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		for _, way := range ways {
			sides := filter(p.main(), func(s side) bool { return way.count(s, name) > 0 })
			if len(sides) == 0 {
				continue
			}
			f := hollow(p.run, name, fmt.Sprintf(way.phrase, name, places(sides)), sides[0].Test(name).Reason)
			lacking, attempts := 0, 0
			for _, s := range sides {
				lacking, attempts = lacking+way.count(s, name), attempts+s.Attempts
			}
			if lacking < attempts {
				f.Summary += fmt.Sprintf(", in %d of %d attempts", lacking, attempts)
			}
			f.Attempts, f.Attempt = attempts, sides[0].Test(name).HollowAt
			findings = append(findings, f)
			break
		}
	}
	return findings
}

// absences counts the attempts of a worker that lack a test which the host always ran.
func (p *project) absences() func(side, string) int {
	children := map[*record.Arm]map[string]int{}
	for _, s := range p.main() {
		children[s.Arm] = map[string]int{}
		for _, t := range s.Tests {
			children[s.Arm][t.Parent] += t.Ran + t.Skipped
		}
	}
	return func(s side, name string) int {
		if p.host == nil || s.Host || s.Attempts == 0 {
			return 0
		}
		there, here := p.host.Test(name), s.Test(name)
		if there.Ran == 0 || there.Ran < p.host.Attempts || here.Ran+here.Skipped > 0 || s.unbuilt(record.Case{Unit: there.Unit}) {
			return 0
		}
		// Only the outermost absence counts, and none that a failure or a skip explains.
		above := cmp.Or(there.Parent, there.Unit)
		if t := s.Test(above); name != there.Unit && (t.Ran == 0 || t.Failed > 0) || s.crashed(there.Unit) {
			return 0
		}
		// Subtests may be named after something that varies. Then the names differ, but not their number.
		if there.Parent != "" && children[s.Arm][above]*p.host.Attempts >= children[p.host.Arm][above]*s.Test(above).Ran {
			return 0
		}
		return s.Attempts
	}
}

// crashed reports whether a process of the unit ever ended early, taking its later tests along.
func (s side) crashed(unit string) bool {
	for _, t := range s.Signatures {
		if t.First.Unit == unit && t.First.EndsProcess() {
			return true
		}
	}
	return false
}
