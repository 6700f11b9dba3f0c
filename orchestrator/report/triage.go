package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/docker/go-units"

	"repro/orchestrator/record"
	"repro/orchestrator/signature"
	"repro/orchestrator/verdict"
)

const othersHeading = "Other failures, which are not the log's"

func isOther(r verdict.Result, f verdict.Finding) bool {
	return r.Triage != nil && f.Unmatched && f.Verdict != verdict.Reproduced
}

// splitOthers sets apart the failures that triage met on its way.
func splitOthers(r verdict.Result) (own, others []verdict.Finding) {
	for _, f := range r.Findings {
		list := &own
		if isOther(r, f) {
			list = &others
		}
		f.Unmatched = f.Unmatched && r.Triage == nil // triage has no --match
		*list = append(*list, f)
	}
	return own, others
}

// logFacts words what triage read.
func logFacts(t *record.Triage) (facts []fact) {
	add := func(name, value string) {
		if value = oneLine(value); value != "" {
			facts = append(facts, fact{name, value})
		}
	}
	runner := []string{t.Runner}
	if t.CPUs > 0 {
		runner = append(runner, verdict.Plural(t.CPUs, "CPU"))
	}
	if t.Memory > 0 {
		runner = append(runner, units.BytesSize(float64(t.Memory)))
	}
	add("system", cmp.Or(t.System, "not named"))
	add("commit", cmp.Or(t.Commit, "not named"))
	add("runner", cmp.Or(strings.TrimPrefix(strings.Join(runner, ", "), ", "), "not named"))
	for _, program := range slices.Sorted(maps.Keys(t.Toolchains)) {
		add("toolchain", program+" "+t.Toolchains[program])
	}
	if t.Trouble != "" {
		add("trouble", t.Why+": "+t.Trouble)
	}
	for _, s := range t.Sightings[:min(len(t.Sightings), shownFindings)] {
		add("failure", caseName(s.Test, s.Signature)+": "+outcomeOf(s))
		add("message", signature.FirstLine(excerpt(s.Message)))
		if s.Seed != 0 {
			add("seed", fmt.Sprint(s.Seed))
		}
	}
	if more := len(t.Sightings) - shownFindings; more > 0 {
		add("failure", fmt.Sprintf("and %d more, which --format json lists", more))
	}
	return facts
}

func outcomeOf(s *record.Sighting) string {
	switch {
	case s.Matched != "":
		return "came again"
	case s.Attempts > 0:
		return "did not come in " + verdict.Plural(s.Attempts, "attempt")
	}
	return "not run"
}
