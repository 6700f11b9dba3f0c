package verdict

import (
	"slices"
	"strings"

	"repro/orchestrator/record"
	"repro/plugins"
)

// The kinds of cause that a hunt finds, beside the factors.
const (
	File     = "file"
	Tool     = "tool"
	Leftover = "leftover"
	Platform = "platform"
)

// mends holds the usual remedy for each kind of cause.
var mends = map[string]string{
	File:       "Commit the file, have the test make it, or declare the dependency that holds it. If CI has it too, list it under include in repro.yaml.",
	Tool:       "Install the program in CI and in the image, or have the test do without it.",
	Leftover:   "Have the test work in a fresh temporary folder, and set up there all that it reads.",
	Platform:   "Compare the kernel, hardware and system libraries, or name an image like this machine with --image.",
	"env":      "Have the test set the variable itself. If CI sets it too, list it under pass_env in repro.yaml.",
	"network":  "Have the test start the service or a fake of it. If CI has it too, list its port under forward in repro.yaml.",
	"timezone": "Name the zone wherever a time is parsed, formatted or compared.",
	"locale":   "Name the locale wherever text is formatted, parsed, sorted or changed in case.",
	"umask":    "Set modes with chmod, or compare only the bits that matter.",
	"user":     "Do not rest a test on what root may or may not do, or skip it for that user.",
	"cores":    "Set the degree of parallelism in the test, and wait for other threads and not for time.",
	"cpus":     "Wait for the event itself, with a generous limit, and not for a fixed time.",
	"memory":   "Have the test use less, or state what it needs.",
	"libc":     "Keep to what both C libraries offer, or pin the image.",
	"image":    "Pin the image, or add to it what the test needs.",
	"order":    "Have each test set up the state that it needs, and put back what it changes.",
	"delay":    "Another thread can act at that line. Hold one lock across the steps around it, or wait for the event itself and not for time.",
	"stall":    "Another thread can act at that moment. Hold one lock across the steps around it, or wait for the event itself and not for time.",
	"threads":  "Wait for other threads themselves, and assume no order among them.",
	"race":     "Guard both accesses with one lock, or hand the value over.",
	"repeat":   "Reset the package's state at the start of the test, so that it can run twice.",
}

var sideVerdicts = map[record.Side]Verdict{record.Sometimes: Flaky, record.Everywhere: Broken, record.Away: Borrowed, record.AtHome: HostOnly}

// diagnosed returns a hunt's findings: its diagnoses, and whatever else the main arms show of other tests.
func diagnosed(run *record.Run, plain []Finding) []Finding {
	findings := []Finding{}
	for _, d := range run.Diagnoses {
		c := d.Failure
		f := Finding{
			Test: c.Test, Parent: c.Parent, Verdict: sideVerdicts[d.Side], Summary: c.Test + " " + d.Story, Signature: c.Signature, Kind: c.Kind,
			Function: c.Function, Message: c.Message, Failed: d.Failed, Attempts: d.Attempts, Attempt: d.Attempt, Causes: d.Causes, Recipe: d.Recipe,
			Plain: d.Plain, Limit: d.Limit, target: c.Target,
		}
		if c.Signature == "" {
			f.Verdict, f.Summary = Hollow, strings.Replace(f.Summary, " passes only ", " runs only ", 1)
		} else if f.Verdict == Flaky && len(d.Causes) == 0 && failsThroughout(run, c) { // the budget ended the search for its side
			f.Verdict = Broken
		}
		for _, cause := range d.Causes {
			mend := mends[cause.Kind]
			if cause.Kind == "repeat" && cause.Name != "2" {
				mend = "It takes many rounds, so look for a race that needs a warm runtime, or for state that grows."
			}
			if !strings.Contains(f.Mend, mend) {
				f.Mend = strings.TrimSpace(f.Mend + " " + mend)
			}
		}
		findings = append(findings, f)
	}
	return append(findings, slices.DeleteFunc(plain, func(f Finding) bool {
		known := slices.ContainsFunc(findings, func(other Finding) bool { return other.Signature == f.Signature })
		if run.Command == "sweep" { // each failure that is the shard's has a diagnosis, unless --match leaves it out; a round ends attempts early
			return f.Signature != "" && (!f.Unmatched || known || f.Kind == plugins.KindHang)
		}
		return len(findings) > 0 && (run.Triage == nil || f.Signature != "") && (!f.Unmatched || known)
	})...)
}

// failsThroughout reports whether a test passed in no arm, and failed often enough in workers to call that always.
func failsThroughout(run *record.Run, c record.Case) bool {
	inWorkers := side{all: slices.DeleteFunc(slices.Clone(run.Arms), func(a *record.Arm) bool { return a.Host })}
	everywhere := side{all: run.Arms}.test(c.Test)
	return everywhere.Failed == everywhere.Of && inWorkers.test(c.Test).Of >= Always
}
