package verdict

import (
	"fmt"
	"slices"
	"strings"

	"repro/orchestrator/record"
)

// verified turns the result on the working tree into the answer of `repro verify`.
func verified(v *record.Verification, r *Result) (Verdict, string) {
	control := fmt.Sprintf("%d of %s", v.Control.Failed, Plural(v.Control.Attempts, "attempt"))
	for i, f := range r.Findings {
		if f.Signature != "" {
			r.Findings[i].Verdict = NotFixed
		}
	}
	switch failure := slices.IndexFunc(r.Findings, func(f Finding) bool { return f.Signature != "" }); {
	case failure >= 0:
		f := &r.Findings[failure]
		if f.Attempts > 0 {
			f.Summary = fmt.Sprintf("%s still fails on the working tree, within %s", f.Test, Plural(f.Attempts, "attempt"))
		}
		if f.Signature != v.Signature {
			f.Summary += ", though not as in the recipe"
		}
		return NotFixed, f.Summary
	case len(r.Findings) > 0:
		return Hollow, r.Findings[0].Summary
	case r.Interrupted:
		return Interrupted, "no failure in the attempts so far"
	case r.Error != "":
		summary, _, _ := strings.Cut(r.Error, "\n")
		return Error, summary
	case v.Control.Failed == 0 && v.Passed > 0:
		return Inconclusive, fmt.Sprintf("%s failed in %s on the recipe's own code, so passes prove nothing here; at the recipe's rate a fix would need %d", v.Test, control, v.Needed)
	case len(v.Gone) > 0:
		return Inconclusive, fmt.Sprintf("the recipe pauses in %s, which the working tree no longer has, or has changed too much; hunt again", strings.Join(v.Gone, " and "))
	case v.Passed < v.Needed || v.Control.Failed == 0:
		return Inconclusive, fmt.Sprintf("only %s of the recipe came on the working tree before the budget or the attempts ran out, and a fix would need %d", Plural(v.Passed, "passing attempt"), v.Needed)
	}
	return Fixed, fmt.Sprintf("%s passed in all %d attempts of the recipe, and failed in %s on the recipe's own code; that excludes its old rate at 99.9%%", v.Test, v.Passed, control)
}
