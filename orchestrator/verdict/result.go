// Package verdict judges a run's record. It runs nothing: where the evidence
// falls short, Wanted says which further attempts would settle the matter.
package verdict

import (
	"math"
	"time"

	"repro/orchestrator/record"
	"repro/orchestrator/stats"
)

// A Verdict is what the evidence says of a test, or of a whole command.
type Verdict string

// The verdicts.
const (
	Broken      Verdict = "broken"
	Borrowed    Verdict = "borrowed"
	HostOnly    Verdict = "host-only"
	Flaky       Verdict = "flaky"
	Hollow      Verdict = "hollow"
	Error       Verdict = "error"
	Interrupted Verdict = "interrupted"
	Stable      Verdict = "stable"

	// Of `repro verify`.
	Fixed        Verdict = "fixed"
	NotFixed     Verdict = "not-fixed"
	Inconclusive Verdict = "inconclusive"

	// Of `repro triage`.
	Reproduced     Verdict = "reproduced"
	NotReproduced  Verdict = "not-reproduced"
	Infrastructure Verdict = "infrastructure"
)

// precedence orders verdicts: a command gets the first that any test has.
var precedence = []Verdict{Broken, Borrowed, HostOnly, Flaky, Hollow, Error, Interrupted, Stable}

// Always is the fewest attempts on which to say that a test always passes or always fails.
const Always = 5

// Confidence is that of every interval.
const Confidence = 0.95

// A Result is the JSON object of a command, and what every other format is made from.
type Result struct {
	Schema      int     `json:"schema"`
	ID          string  `json:"id"`
	Command     string  `json:"command"`
	Verdict     Verdict `json:"verdict"`
	Summary     string  `json:"summary"`
	Error       string  `json:"error,omitempty"`
	Interrupted bool    `json:"interrupted"`
	// Shell marks a replay that only opened a shell, and so has nothing to report.
	Shell bool `json:"shell,omitempty"`

	Target    []string  `json:"target"`
	Commit    string    `json:"commit,omitempty"`
	Modified  bool      `json:"modified"`
	Seed      int64     `json:"seed"`
	Started   time.Time `json:"started"`
	ElapsedMS float64   `json:"elapsed_ms"`

	Arms     []Arm     `json:"arms"`
	Checks   []Arm     `json:"checks"`
	Findings []Finding `json:"findings"`
	// Earlier holds the findings of earlier sweeps that did not come in this one: known, gone or removed.
	Earlier      []record.Tracked     `json:"earlier,omitempty"`
	Triage       *record.Triage       `json:"triage,omitempty"`
	FailOnNew    bool                 `json:"fail_on_new,omitempty"`
	Audit        *Audit               `json:"audit,omitempty"`
	Verification *record.Verification `json:"verification,omitempty"`
	NotVaried    []string             `json:"not_varied"`
	Notes        []string             `json:"notes"`
	Next         string               `json:"next"`
}

// An Arm is the counts of one profile.
type Arm struct {
	Profile string       `json:"profile"`
	Backend string       `json:"backend"`
	Driver  string       `json:"driver"`
	Project string       `json:"project"`
	Check   record.Check `json:"check,omitempty"`
	// Uncounted marks a command whose exit status is all that was judged.
	Uncounted bool `json:"uncounted,omitempty"`

	Planned   int      `json:"planned"`
	Attempts  int      `json:"attempts"`
	Failed    int      `json:"failed"`
	Unmatched int      `json:"unmatched,omitempty"`
	Hollow    int      `json:"hollow"`
	Errors    int      `json:"errors"`
	TestsRun  int      `json:"tests_run"`
	Skipped   int      `json:"skipped"`
	Unbuilt   []string `json:"unbuilt,omitempty"`
	// Interval bounds the failure rate of the attempts that have a receipt; it is absent without any.
	Interval *[2]float64 `json:"interval,omitempty"`

	MedianMS  float64        `json:"median_ms"`
	QueuedMS  float64        `json:"queued_ms"`
	Slots     int            `json:"slots"`
	Machines  map[string]int `json:"machines"`
	Observed  Observed       `json:"observed"`
	NotVaried []string       `json:"not_varied,omitempty"`
}

// Observed is what was read back where the tests ran.
type Observed struct {
	record.Observed
	Periods          int64 `json:"periods"`
	ThrottledPeriods int64 `json:"throttled_periods"`
}

// A Finding is one failure, or one missing receipt.
type Finding struct {
	Test    string  `json:"test"`
	Parent  string  `json:"parent,omitempty"` // the test that it is a subtest of
	Where   string  `json:"where,omitempty"`  // where a test that never ran is declared
	Verdict Verdict `json:"verdict"`
	Summary string  `json:"summary"`
	// State and FirstSeen are set by a sweep.
	State     record.State `json:"state,omitempty"`
	FirstSeen time.Time    `json:"first_seen,omitzero"`
	Signature string       `json:"signature"`
	Kind      string       `json:"kind,omitempty"`
	Function  string       `json:"function,omitempty"`
	Message   string       `json:"message"`
	// Failed and Attempts are summed over the arms in which it was seen.
	Failed   int     `json:"failed"`
	Attempts int     `json:"attempts"`
	Rates    []Rate  `json:"rates,omitempty"`
	Causes   []Cause `json:"causes"`
	Recipe   string  `json:"recipe,omitempty"` // the file that replays it
	Mend     string  `json:"mend,omitempty"`   // what usually helps
	// Plain is its rate with nothing injected, if its cause is a pause. Limit says that the pause has to outlast a time limit.
	Plain *record.Rate `json:"nothing_injected,omitempty"`
	Limit string       `json:"time_limit,omitempty"`
	// Machine is the only one of several on which it came.
	Machine string `json:"machine,omitempty"`
	// P is the adjusted p-value of the comparison that Summary makes.
	P          *float64 `json:"p,omitempty"`
	Attempt    int      `json:"attempt,omitempty"` // one whose log shows it
	Log        string   `json:"log,omitempty"`     // the command that prints that log
	Suggestion string   `json:"suggestion,omitempty"`
	Unmatched  bool     `json:"unmatched,omitempty"`

	target []string
}

// A Rate is how often one arm had a finding.
type Rate struct {
	Profile string `json:"profile"`
	record.Rate
}

// A Cause is what a finding blames.
type Cause = record.Cause

// ExitCode is the status that the command ends with.
func (r Result) ExitCode() int {
	switch {
	case r.Interrupted:
		return 130
	case r.Verdict == Stable || r.Verdict == Fixed || r.onlyKnown():
		return 0
	case r.Verdict == Hollow:
		return 3
	case r.Verdict == Error || r.Verdict == Inconclusive || r.Verdict == NotReproduced || r.Verdict == Infrastructure || r.Command == "sweep" && r.Error != "":
		return 4
	}
	return 1
}

func milliseconds(d time.Duration) float64 { return math.Round(float64(d)/1e3) / 1e3 }

func armOf(run *record.Run, a *record.Arm) Arm {
	project := run.Projects[a.Project]
	wall, queued := a.Medians()
	arm := Arm{
		Profile: a.Profile.Name, Backend: a.Backend, Driver: project.Driver, Project: project.Dir, Check: a.Check, Uncounted: project.Uncounted,
		Planned: a.Planned, Attempts: a.Attempts, Failed: a.Failed, Unmatched: a.Unmatched, Hollow: a.Hollow, Errors: a.Errors,
		TestsRun: a.TestsRun, Skipped: a.Skipped, MedianMS: milliseconds(wall), QueuedMS: milliseconds(queued),
		Slots: a.Slots, Machines: a.Machines, Observed: Observed{a.Observed, a.Periods, a.Throttled}, NotVaried: a.NotVaried,
	}
	if arm.Machines == nil {
		arm.Machines = map[string]int{}
	}
	for _, c := range a.Unbuilt {
		arm.Unbuilt = append(arm.Unbuilt, c.Unit)
	}
	if rate := arm.Rate(); rate.Of > 0 {
		low, high := rate.Interval(Confidence)
		arm.Interval = &[2]float64{low, high}
	}
	return arm
}

// Rate counts failures among the attempts that prove something: a hollow one is no pass.
func (a Arm) Rate() stats.Rate {
	return stats.Rate{Failed: a.Failed, Of: max(a.Failed, a.Attempts-a.Hollow)}
}
