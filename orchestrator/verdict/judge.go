package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"repro/orchestrator/record"
	"repro/plugins"
	"repro/profiles"
)

// Judge gives the verdict on everything that run has recorded so far.
func Judge(run *record.Run) Result {
	r := Result{
		Schema: 1, ID: run.ID, Command: run.Command, Error: run.Error, Interrupted: run.Interrupted, Shell: run.Shell,
		Target: append([]string{}, run.Invocation.Targets...), Commit: run.Commit, Modified: run.Modified, Seed: run.Seed,
		Started: run.Started, ElapsedMS: milliseconds(run.Elapsed),
		Arms: []Arm{}, Checks: []Arm{}, Findings: []Finding{}, NotVaried: notVaried(run), Notes: append([]string{}, run.Notes...),
	}
	attempts := 0
	for _, a := range run.Arms {
		if attempts += a.Attempts; a.Check == "" {
			r.Arms = append(r.Arms, armOf(run, a))
		} else {
			r.Checks = append(r.Checks, armOf(run, a))
		}
	}
	// What a build showed before the harness gave up has nothing to be compared with.
	if attempts > 0 || run.Error == "" && !run.Interrupted {
		r.Findings = append(r.Findings, unknownTargets(run)...)
		for i := range run.Projects {
			p := newProject(run, i)
			r.Findings = append(append(r.Findings, p.failures()...), p.hollows()...)
		}
	}
	r.Findings = diagnosed(run, r.Findings)
	if r.Triage = run.Triage; r.Triage != nil {
		r.Findings = otherFailures(run, r.Findings)
	}
	r.Findings, r.Audit = addAudits(run, r.Findings), auditOf(run)
	if len(run.Arms) == 0 {
		r.Arms = append(r.Arms, auditArms(run)...)
	}
	if len(r.Findings) > 0 && r.Findings[0].Kind != plugins.KindExit {
		r.Notes = append(r.Notes, run.Exits...)
	}
	for i := range r.Findings {
		f := &r.Findings[i]
		f.Causes = append([]Cause{}, f.Causes...)
		describeMachines(run, f)
		if f.Attempt > 0 {
			f.Log = showCommand(run, "--attempt", strconv.Itoa(f.Attempt))
		}
	}
	slices.SortStableFunc(r.Findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Test, b.Test), cmp.Compare(b.Failed, a.Failed))
	})
	if run.Command == "sweep" {
		swept(run, &r)
	}
	switch r.Verification = run.Verification; {
	case r.Verification != nil:
		r.Verdict, r.Summary = verified(r.Verification, &r)
	case r.Triage != nil:
		r.Verdict, r.Summary = triaged(r.Triage, &r)
	default:
		r.Verdict, r.Summary = conclude(&r)
	}
	if r.Verdict == Stable {
		r.Notes = append(r.Notes, crowded(run)...)
	}
	r.Next = next(run, r)
	return r
}

func rank(f Finding) int {
	order := 2 * slices.Index(precedence, f.Verdict)
	if f.Unmatched {
		order++
	}
	return order
}

func conclude(r *Result) (Verdict, string) {
	switch idle := slices.IndexFunc(r.Arms, func(a Arm) bool { return a.Attempts == 0 || a.TestsRun == 0 && !a.Uncounted }); {
	case len(r.Findings) > 0:
		return r.Findings[0].Verdict, r.Findings[0].Summary
	case r.Interrupted:
		return Interrupted, "no failure in the attempts so far"
	case r.Error != "":
	case len(r.Arms) == 0:
		r.Error = "nothing was run"
	case r.Command == "audit":
		return Stable, r.Audit.Summary()
	case idle >= 0 && (r.Command != "sweep" || idle == 0): // its last round may have had no time
		r.Error = fmt.Sprintf("no attempt under %s ended within the budget; raise --budget", r.Arms[idle].Profile)
	default:
		return Stable, stableSummary(*r)
	}
	summary, _, _ := strings.Cut(r.Error, "\n")
	return Error, summary
}

func stableSummary(r Result) string {
	var tests, attempts, skipped int
	var hidden float64
	for _, a := range slices.Concat(r.Arms, r.Checks) {
		if a.Check == "" || a.Check == record.Search {
			tests, attempts, skipped = tests+a.TestsRun, attempts+a.Attempts, skipped+a.Skipped
		}
		if a.Check == "" && a.Interval != nil && (a.Profile != profiles.HostName || len(r.Arms) == 1) {
			hidden = max(hidden, a.Interval[1])
		}
	}
	summary := fmt.Sprintf("%s passed in %s", Plural(tests, "test run"), Plural(attempts, "attempt"))
	if r.Arms[0].Uncounted {
		summary = fmt.Sprintf("the command exited 0 in %s, with no tests counted", Plural(attempts, "attempt"))
	}
	if skipped > 0 {
		summary += fmt.Sprintf(", %d skipped", skipped)
	}
	if r.Command == "sweep" {
		return fmt.Sprintf("%s under %s; `repro history TEST` gives each test's counts", summary, Plural(len(r.Arms), "profile"))
	}
	if r.Command == "hunt" {
		return fmt.Sprintf("%s; in a clean worker, a failure rate of up to %s%% could still hide", summary, Percent(hidden))
	}
	return fmt.Sprintf("%s; under any one profile, a failure rate of up to %s%% could still hide", summary, Percent(hidden))
}

// crowded names the arms whose quota had little effect: a test that seldom gets a core cannot use its quota up.
func crowded(run *record.Run) (notes []string) {
	const noticeable = 10 * time.Millisecond
	for _, a := range run.Arms {
		wall, queued := a.Medians()
		// Some kernels count time spent throttled as a wait for a core.
		if a.Check == "" && a.Profile.CPUs > 0 && a.Profile.CPUs < 1 && queued > max(noticeable, wall/3) && 2*a.Throttled < int64(a.Attempts) {
			notes = append(notes, fmt.Sprintf("Under %s, attempts spent %.0f%% of their time waiting for a core, and seldom met the quota. "+
				"If the machine was busy, run again when it is idle.", a.Profile.Name, 100*queued.Seconds()/wall.Seconds()))
		}
	}
	return notes
}

// notVaried lists the factors that every worker arm left at their base setting.
func notVaried(run *record.Run) []string {
	names := profiles.Names()
	for _, a := range run.Arms {
		for _, f := range a.Profile.Diff(profiles.Base()) {
			names = slices.DeleteFunc(names, func(name string) bool { return name == f.Name && !a.Host && (a.Attempts > 0 || a.Check == "") })
		}
	}
	return names
}
