package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"repro/orchestrator/audit"
	"repro/orchestrator/record"
	"repro/orchestrator/signature"
	"repro/plugins"
	"repro/profiles"
)

// The kinds of cause that an audit finds.
const (
	Undiscovered = "undiscovered"
	Cached       = "cached"
	Retried      = "retried"
)

// An Audit is the counts behind the question whether every declared test ran.
type Audit struct {
	record.Count
	// Proved is set if no test is missing, and every result is known to be fresh.
	Proved bool           `json:"proved"`
	Units  []record.Count `json:"units"`
	// Reasons lists the tests that are left out on purpose or excused.
	Reasons []record.Absence `json:"reasons"`
}

func auditOf(run *record.Run) *Audit {
	if len(run.Audits) == 0 {
		return nil
	}
	a, unread := &Audit{Units: []record.Count{}, Reasons: []record.Absence{}}, false
	for _, found := range run.Audits {
		p := run.Projects[found.Project]
		for _, count := range found.Units {
			if count.Unit == "" {
				count.Unit = p.Dir + " (" + p.Driver + ")"
			}
			a.Units = append(a.Units, count)
		}
		a.Reasons, unread = append(a.Reasons, found.LeftOut...), unread || len(found.Unread) > 0
	}
	a.Count = record.Total(a.Units)
	a.Proved = a.TestsRun > 0 && a.Missing+a.Unproved == 0 && !unread
	return a
}

// Summary gives the counts in words.
func (a Audit) Summary() string {
	verb := "ran"
	if a.Unproved > 0 {
		verb = "have a result"
	}
	parts := []string{fmt.Sprintf("%d of %s %s", a.Ran, Plural(a.Declared, "declared test"), verb), Plural(a.Cases, "case")}
	if a.Declared == 0 {
		parts = []string{Plural(a.Cases, "case") + " in the reports, with no declared tests to compare"}
	}
	for _, part := range []struct {
		n    int
		word string
	}{{a.Failed, "failed"}, {a.Retried, "retried"}, {a.Skipped, "skipped"}, {a.Disabled, "disabled"}, {a.LeftOut, "left out on purpose"}, {a.Excused, "excused"}, {a.Missing, "missing"}} {
		if part.n > 0 {
			parts = append(parts, fmt.Sprint(part.n, " ", part.word))
		}
	}
	summary := strings.Join(parts, ", ")
	if a.Unproved > 0 {
		summary += "; freshness could not be shown for " + Plural(a.Unproved, "result")
	}
	return summary
}

// auditArms presents each audited run of a project as one attempt on the host.
func auditArms(run *record.Run) (arms []Arm) {
	for _, found := range run.Audits {
		p, sum := run.Projects[found.Project], record.Total(found.Units)
		arms = append(arms, Arm{
			Profile: profiles.HostName, Backend: profiles.HostName, Driver: p.Driver, Project: p.Dir, Planned: 1, Attempts: 1,
			Failed: min(1, len(found.Failures)), Hollow: min(1, sum.Missing+len(found.Unread)), TestsRun: sum.TestsRun,
			Skipped: sum.Skipped + sum.Disabled, Machines: map[string]int{"local": 1},
		})
	}
	return arms
}

// addAudits adds the audits' findings to those of the attempts. A test that has one already only gains its cause.
func addAudits(run *record.Run, findings []Finding) []Finding {
	known := map[string]int{}
	for i, f := range findings {
		if f.Verdict == Hollow {
			known[f.Test] = i
		}
	}
	for _, found := range run.Audits {
		for _, absence := range found.Missing {
			for _, t := range absence.Tests {
				f := missing(t, absence.Reason)
				if i, ok := known[t.Test]; ok {
					findings[i].Causes, findings[i].Mend, findings[i].Where = f.Causes, f.Mend, f.Where
				} else {
					findings = append(findings, f)
				}
			}
		}
		for _, why := range found.Unread {
			findings = append(findings, hollow(run, run.Projects[found.Project].Dir, why, ""))
		}
		for _, failure := range found.Failures {
			findings = append(findings, failed(failure))
		}
		if f, ok := idle(run, found); ok {
			findings = append(findings, f)
		}
	}
	if len(findings) == 0 && len(run.Audits) > 0 {
		for _, exit := range run.Exits {
			findings = append(findings, Finding{Test: "the command", Verdict: Broken, Kind: plugins.KindExit, Summary: exit + ", though no test did", Message: exit})
		}
	}
	return findings
}

func missing(t record.Place, why plugins.Reason) Finding {
	cause := Cause{Kind: Undiscovered, Name: why.Name, Detail: why.Detail}
	if why.Cached {
		cause.Kind = Cached
	}
	summary := t.Test + " never ran: " + why.Detail
	return Finding{Test: t.Test, Where: t.Where, Verdict: Hollow, Summary: summary, Message: summary, Causes: []Cause{cause}, Mend: why.Mend}
}

func failed(failure record.Failure) Finding {
	f := Finding{
		Test: failure.Test, Verdict: Broken, Summary: failure.Test + " failed", Message: failure.Message, Failed: failure.Failed, Attempts: failure.Tries,
		Kind: plugins.KindAssertion, Signature: signature.Of(failure.Test, plugins.KindAssertion, "", failure.Message),
	}
	if failure.Retried {
		f.Verdict, f.Summary = Flaky, failure.Test+" failed, and a retry hid that"
		f.Causes = []Cause{{Kind: Retried, Name: failure.Test, Detail: fmt.Sprintf("it failed in %d of %d tries", failure.Failed, failure.Tries)}}
		f.Mend = "Find out why it fails, and then switch the retry off."
	}
	return f
}

// idle returns a finding for an audited project in which nothing ran, although no test counts as missing.
func idle(run *record.Run, found record.Audit) (Finding, bool) {
	sum := record.Total(found.Units)
	elsewhere := slices.ContainsFunc(run.Audits, func(a record.Audit) bool { return record.Total(a.Units).TestsRun > 0 })
	// A filter that leaves nothing is a mistake, where skips and excuses are somebody's decision.
	filtered := slices.ContainsFunc(found.LeftOut, func(a record.Absence) bool { return a.Name != audit.Excused }) && sum.Skipped+sum.Disabled == 0
	ran := sum.Ran > 0 || sum.TestsRun > 0 && (sum.Declared == 0 || sum.Unproved == 0)
	if len(run.Arms) > 0 || ran || sum.Missing+len(found.Unread) > 0 || elsewhere && sum.TestsRun == 0 && !filtered {
		return Finding{}, false
	}
	name := run.Projects[found.Project].Dir
	why := plugins.Reason{Name: "no receipt", Detail: "there is no result of a test that passed or failed"}
	var names []string
	if len(found.LeftOut) > 0 {
		why = found.LeftOut[0].Reason
		for _, t := range found.LeftOut[0].Tests {
			names = append(names, t.Test)
		}
	}
	f := missing(record.Place{Test: name}, why)
	f.Summary = "no test ran in " + name + ": " + cmp.Or(why.Detail, "every one was "+why.Name)
	f.Message, f.Mend = cmp.Or(Some(names), f.Summary), cmp.Or(why.Mend, "Check the filter, and the markers that skip tests.")
	return f, true
}
