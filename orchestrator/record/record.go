// Package record holds what happened in a command, before any judgement: its
// arms and their attempts. These types are also the store's format.
package record

import (
	"slices"
	"time"

	"repro/plugins"
	"repro/profiles"
)

// A Run is one command.
type Run struct {
	ID      string    `json:"id"`
	Command string    `json:"command"`
	Started time.Time `json:"started"`
	// Elapsed is 0 until the command ends.
	Elapsed    time.Duration `json:"elapsed"`
	Invocation Invocation    `json:"invocation"`
	Commit     string        `json:"commit"`
	Modified   bool          `json:"modified"`
	Seed       int64         `json:"seed"`

	Projects []Project `json:"projects"`
	Arms     []*Arm    `json:"arms"`
	// Unknown lists the targets that name no test.
	Unknown []string `json:"unknown"`
	// Suggestions maps a test or target that was not found to the name that was probably meant.
	Suggestions map[string]string `json:"suggestions"`
	Notes       []string          `json:"notes"`

	Diagnoses []*Diagnosis `json:"diagnoses,omitempty"`
	Shell     bool         `json:"shell,omitempty"` // a shell stood in for its attempts

	Verification *Verification `json:"verification,omitempty"`
	Triage       *Triage       `json:"triage,omitempty"`
	Tracked      []*Tracked    `json:"tracked,omitempty"`
	// FailOnNew lets known findings exit 0.
	FailOnNew bool `json:"fail_on_new,omitempty"`

	Audits []Audit `json:"audits,omitempty"`
	// Exits words each audited command that failed.
	Exits []string `json:"exits,omitempty"`

	// HostLooks is 2 if the host arm could be extended after a first look at its results.
	HostLooks   int    `json:"host_looks"`
	FailFast    bool   `json:"fail_fast"` // it stopped at a failure, so its rates prove nothing
	Interrupted bool   `json:"interrupted"`
	OutOfBudget bool   `json:"out_of_budget,omitempty"`
	Error       string `json:"error"`
}

// An Invocation is a command line in parts, from which the next one is made.
type Invocation struct {
	Targets []string `json:"targets"`
	Where   []string `json:"where"`             // flags that find the repository and the store
	How     []string `json:"how"`               // other flags, but for the next two kinds
	Factors []string `json:"factors"`           // flags that choose profiles
	Command []string `json:"command,omitempty"` // what followed --
	Count   int      `json:"count"`             // 0 if none was given
}

// Note adds a remark for the reader, once.
func (r *Run) Note(text string) {
	if text != "" && !slices.Contains(r.Notes, text) {
		r.Notes = append(r.Notes, text)
	}
}

// Main returns a project's arms, less its checks.
func (r *Run) Main(project int) []*Arm {
	return slices.DeleteFunc(slices.Clone(r.Arms), func(a *Arm) bool { return a.Project != project || a.Check != "" })
}

// Checks returns the arms that follow up on a main one in the given way.
func (r *Run) Checks(of *Arm, check Check) []*Arm {
	return slices.DeleteFunc(slices.Clone(r.Arms), func(a *Arm) bool { return a.Check != check || a.Of != of.Index })
}

// A Project is one driver's part of the target.
type Project struct {
	Driver string   `json:"driver"`
	Dir    string   `json:"dir"`
	Tests  []string `json:"tests"` // those that the user named
	// Uncounted marks a check that has an exit status and no tests.
	Uncounted bool `json:"uncounted,omitempty"`
}

// A Check is the reason for an arm that the user did not ask for.
type Check string

// The checks.
const (
	// Confirm runs failing tests again until there are enough attempts to say "always".
	Confirm Check = "confirm"
	// Control runs a profile without its timing factors.
	Control Check = "control"
	// Unpacked runs one attempt at a time.
	Unpacked Check = "unpacked"
)

// An Arm is all attempts of one project under one profile.
type Arm struct {
	Index   int              `json:"index"`
	Project int              `json:"project"`
	Profile profiles.Profile `json:"profile"`
	Host    bool             `json:"host"`
	Backend string           `json:"backend"`
	Check   Check            `json:"check"`
	Of      int              `json:"of"` // for a check, the arm that it follows up

	Observed  Observed `json:"observed"`
	NotVaried []string `json:"not_varied"` // the profile's factors that could not be applied
	// Unbuilt lists what did not compile, and Absent the named tests that the build left out.
	Unbuilt []Case   `json:"unbuilt"`
	Absent  []string `json:"absent"`

	Planned int `json:"planned"`
	Errors  int `json:"errors"` // attempts that the harness lost and ran again
	Slots   int `json:"slots"`  // the most attempts that ran at once

	Tally `json:"-"`
}

// Observed is each factor as it was read back where the tests ran.
type Observed struct {
	CPUs     float64  `json:"cpus"`
	Throttle string   `json:"throttle,omitempty"` // "cgroup" or "pausing"
	Cores    int      `json:"cores"`
	Memory   int64    `json:"memory"`
	Image    string   `json:"image,omitempty"`
	ImageID  string   `json:"image_id,omitempty"`
	Libc     string   `json:"libc"`
	Timezone string   `json:"timezone"`
	Locale   string   `json:"locale"`
	Umask    string   `json:"umask"`
	User     string   `json:"user"`
	Network  string   `json:"network"`
	Env      []string `json:"env,omitempty"` // names; not kept for the host
	Scope    string   `json:"scope,omitempty"`
	Order    string   `json:"order,omitempty"`
	Repeat   int      `json:"repeat,omitempty"`
	Race     bool     `json:"race"`
}

// An Attempt is one execution of a target.
type Attempt struct {
	Number  int    `json:"number"` // from 1, across the run
	Arm     int    `json:"arm"`
	Seed    int64  `json:"seed"`
	Machine string `json:"machine"`
	// Packed is set if other work of repro's ran at the same time.
	Packed bool `json:"packed"`

	Wall   time.Duration `json:"wall"`
	CPU    time.Duration `json:"cpu"`
	Queued time.Duration `json:"queued"`
	// RestFrom and RestTo bound its longest time without work, which only the scheduler needs.
	RestFrom  time.Duration `json:"-"`
	RestTo    time.Duration `json:"-"`
	MaxRSS    int64         `json:"max_rss"`
	Periods   int64         `json:"periods"`
	Throttled int64         `json:"throttled"`

	// Pauses are those that it made, as the factors stall and delay take them.
	Pauses string `json:"pauses,omitempty"`

	Units []string `json:"units"`
	Cases []Case   `json:"cases"`
	// Missing lists the tests that should have started and did not.
	Missing []string `json:"missing,omitempty"`
	// OnlySkipped lists the named tests, or else the project, of which nothing ran.
	OnlySkipped []string `json:"only_skipped,omitempty"`
	// Unread says why reports were no evidence.
	Unread []string `json:"unread,omitempty"`
	// Log is kept for attempts that did not pass.
	Log string `json:"-"`
}

// A Case is one receipt.
type Case struct {
	plugins.Case
	Unit      string `json:"unit"`
	Signature string `json:"signature,omitempty"` // set for each failure with a reason of its own
	Unmatched bool   `json:"unmatched,omitempty"` // it is not the failure that --match asks for
}

// Counts reports whether the case stands for a test that ran.
func (c Case) Counts() bool {
	return c.Status != plugins.Skipped && c.Test != c.Unit && c.Kind != plugins.KindLoad && (!c.Group || c.Kind != "")
}

// Failures reports whether the attempt has a failure, and one that --match accepts.
func (a Attempt) Failures() (some, matched bool) {
	for _, c := range a.Cases {
		some, matched = some || c.Signature != "", matched || c.Signature != "" && !c.Unmatched
	}
	return some, matched
}

// Hollow reports whether the attempt lacks a receipt.
func (a Attempt) Hollow() bool { return len(a.Missing)+len(a.OnlySkipped)+len(a.Unread) > 0 }
