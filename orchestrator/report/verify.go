package report

import (
	"fmt"

	"repro/orchestrator/record"
	"repro/orchestrator/verdict"
)

// verificationFacts words the two sides of a verification.
func verificationFacts(v *record.Verification) []fact {
	now := "passed " + verdict.Plural(v.Passed, "time") + " on the working tree"
	if v.Needed > 0 {
		now += fmt.Sprintf("; a fix needs %d and no failure", v.Needed)
	}
	facts := []fact{{"failure", oneLine(caseName(v.Test, v.Signature))}}
	if v.Control.Attempts > 0 {
		facts = append(facts, fact{"before", fmt.Sprintf("failed in %d of %s on its own code", v.Control.Failed, verdict.Plural(v.Control.Attempts, "attempt"))})
	}
	facts = append(facts, fact{"now", now})
	for _, site := range v.Gone {
		facts = append(facts, fact{"gone", oneLine("the pause in " + site)})
	}
	return facts
}
