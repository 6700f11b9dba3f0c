package record

import "time"

// A State says how a sweep's finding stands to the nights before.
type State string

// The states, in the order of their urgency.
const (
	New   State = "new"
	Worse State = "worse"
	Known State = "known"
	// Gone has passed often enough, since it last failed, to exclude its rate.
	Gone State = "gone"
	// Removed is of a test that no longer exists.
	Removed State = "removed"
	// Sighted is a failure in a CI log, which triage keeps whether or not it came again.
	Sighted State = "sighted"
)

// A Tracked finding is one that later commands recognise. Each run stores those that it looked at.
type Tracked struct {
	// Key is its signature or, for a test that did not run, that test.
	Key     string `json:"key"`
	Test    string `json:"test"`
	State   State  `json:"state"`
	Summary string `json:"summary"`
	// FirstSeen and FirstRun are those of the run that found it.
	FirstSeen time.Time `json:"first_seen"`
	FirstRun  string    `json:"first_run"`
	// Rate is the one under its recipe when it last failed. Passes have come since, of the Needed that make it gone.
	Rate   Rate `json:"rate"`
	Passes int  `json:"passes,omitempty"`
	Needed int  `json:"needed,omitempty"`
	// Side is its diagnosis's, and Owner the outermost test that it is a case of.
	Side  Side   `json:"side,omitempty"`
	Owner string `json:"owner,omitempty"`
	// Audited marks a test that the audit missed, and not one that some profile did.
	Audited bool `json:"audited,omitempty"`
	// Recipe is the text of its recipe, so that it travels with the store.
	Recipe string `json:"recipe,omitempty"`
}

// A History is what a store knows of some tests.
type History struct {
	Tests []TestHistory `json:"tests"`
	// More counts the tests that a limit left out.
	More int `json:"more,omitempty"`
}

// A TestHistory is one test's counts, the oldest night first.
type TestHistory struct {
	Test string `json:"test"`
	// FirstFailed is when it was first seen to fail, or the zero time.
	FirstFailed time.Time `json:"first_failed,omitzero"`
	Nights      []Night   `json:"nights"`
	// Findings holds the latest word on each of its tracked findings, without the recipe's text.
	Findings []Tracked `json:"findings"`
}

// A Night is a test's attempts under one profile, in the runs that started on one day in UTC.
type Night struct {
	Date    string `json:"date"` // as 2006-01-02
	Profile string `json:"profile"`
	Rate
}
