package verdict

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"

	"repro/orchestrator/record"
)

// varies lists the built-in profiles that need no image, by a factor that each varies.
var varies = [][2]string{{"cpus", "starved"}, {"cores", "one-core"}, {"timezone", "foreign"}, {"order", "shuffled"}}

func showCommand(run *record.Run, args ...string) string {
	return shellquote.Join(slices.Concat([]string{"repro", "show", run.ID}, args, run.Invocation.Where)...)
}

func runCommand(in record.Invocation) string { return commandLine("run", in) }

func commandLine(name string, in record.Invocation) string {
	words := slices.Concat([]string{"repro", name}, in.Targets, in.Factors)
	if in.Count > 0 {
		words = append(words, "--count", strconv.Itoa(in.Count))
	}
	if words = slices.Concat(words, in.How, in.Where); len(in.Command) > 0 {
		words = append(append(words, "--"), in.Command...)
	}
	return shellquote.Join(words...)
}

// withMoreTime repeats a run's command with a larger budget.
func withMoreTime(run *record.Run) string {
	in := run.Invocation
	in.How = append(slices.Clip(in.How), "--budget", fmt.Sprintf("%.0fm", max(30, 3*run.Elapsed.Minutes())))
	return commandLine(run.Command, in)
}

// next returns the command most worth typing after this result.
func next(run *record.Run, r Result) string {
	in := run.Invocation
	planned := 0
	for _, a := range r.Arms {
		planned = max(planned, a.Planned)
	}
	switch {
	case run.Command == "audit" && r.Verdict != Error:
		return nextForAudit(run, r)
	case len(r.Findings) > 0 && r.Findings[0].Recipe != "":
		return commandLine("replay", record.Invocation{Targets: []string{r.Findings[0].Recipe}, Where: in.Where})
	case run.Command == "sweep" && r.Verdict != Error && len(r.Findings) == 0:
		return commandLine("history", record.Invocation{Where: in.Where})
	case r.Verdict == Infrastructure:
		return showCommand(run, "--format", "json")
	case r.Verdict == NotReproduced:
		return withMoreTime(run)
	case run.Triage != nil && r.Verdict == Hollow:
		return runCommand(record.Invocation{Where: in.Where})
	case run.Verification != nil && r.Verdict != Error:
		return nextForVerification(run, r)
	case run.Command == "replay" && r.Verdict != Error:
		in.Count, in.How = 0, append(slices.Clip(in.How), "--shell")
		return commandLine("replay", in)
	case run.Command == "hunt" && r.Verdict == Stable, run.OutOfBudget && r.Verdict == Error && len(r.Findings) == 0:
		return withMoreTime(run)
	case len(r.Findings) > 0:
		return nextForFinding(run, r.Findings[0])
	case r.Verdict == Error:
		return shellquote.Join(append([]string{"repro", "doctor"}, in.Where...)...)
	case r.Verdict == Stable:
		var untried []string
		for _, pair := range varies {
			if slices.Contains(r.NotVaried, pair[0]) {
				untried = append(untried, pair[1])
			}
		}
		if len(untried) > 0 {
			in.Factors = []string{"--profile", strings.Join(untried, ",")}
		} else {
			in.Count = 10 * planned
		}
	}
	return runCommand(in)
}

func nextForFinding(run *record.Run, f Finding) string {
	in := run.Invocation
	inSuite := !slices.ContainsFunc(run.Projects, func(p record.Project) bool { return len(p.Tests) > 0 })
	switch {
	case f.Suggestion != "":
		in.Targets = slices.Clone(in.Targets)
		if i := slices.Index(in.Targets, f.Test); i >= 0 {
			in.Targets[i] = f.Suggestion
		} else {
			in.Targets = []string{f.Suggestion}
		}
	case slices.Contains(run.Unknown, f.Test):
		in.Targets = nil
		if len(run.Invocation.Targets) == 0 {
			return "repro drivers"
		}
	case f.Signature != "" && run.Command == "run":
		if in.Count = 0; inSuite && len(f.target) > 0 {
			in.Targets = f.target
		}
		return commandLine("hunt", in)
	case f.Log != "":
		return f.Log
	default:
		return showCommand(run, "--format", "json")
	}
	return runCommand(in)
}

// nextForVerification sends a fix to a new hunt, which may find another way to break it.
func nextForVerification(run *record.Run, r Result) string {
	in, v := run.Invocation, run.Verification
	switch {
	case r.Verdict == NotFixed && r.Findings[0].Log != "":
		return r.Findings[0].Log
	case r.Verdict == Inconclusive && v.Passed < v.Needed && len(v.Gone) == 0 && (v.Control.Failed > 0 || v.Passed == 0):
		return commandLine("verify", in)
	case r.Verdict == Hollow && r.Findings[0].Suggestion != "":
		in.Targets = []string{r.Findings[0].Suggestion}
	default:
		in.Targets = []string{v.Test}
	}
	return commandLine("hunt", record.Invocation{Targets: in.Targets, Where: in.Where})
}

// nextForAudit sends a failure to `repro run`, and anything else back to the audit.
func nextForAudit(run *record.Run, r Result) string {
	in := run.Invocation
	switch {
	case r.Verdict == Stable:
		return runCommand(record.Invocation{Targets: in.Targets, Where: in.Where})
	case len(r.Findings) > 0 && r.Findings[0].Failed > 0 && r.Audit.Declared > 0:
		return commandLine("hunt", record.Invocation{Targets: []string{r.Findings[0].Test}, Where: in.Where})
	}
	return commandLine("audit", in)
}
