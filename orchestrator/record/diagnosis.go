package record

import (
	"slices"

	"repro/orchestrator/signature"
)

// The checks of a hunt.
const (
	// Search holds the attempts that look for a failure, or steer the search for its cause. Their rates mean nothing.
	Search Check = "search"
	// Proof is a fresh batch with or without a suspected cause.
	Proof Check = "proof"
)

// A Diagnosis is a failure that a hunt saw, and all that it has learnt of it so far.
type Diagnosis struct {
	// Failure has no signature for a test that did not run.
	Failure Case `json:"failure"`
	Attempt int  `json:"attempt"`
	// Failed and Attempts are the rate under the recipe.
	Failed   int `json:"failed"`
	Attempts int `json:"attempts"`
	// Story completes a sentence that starts with the test's name.
	Story  string  `json:"story"`
	Side   Side    `json:"side"`
	Causes []Cause `json:"causes,omitempty"`
	Recipe string  `json:"recipe,omitempty"`
	// Plain is its rate with nothing injected, if its cause is a pause.
	Plain *Rate `json:"plain,omitempty"`
	// Limit says that the pauses have to outlast a time limit.
	Limit string `json:"limit,omitempty"`
}

// A Rate is a number of failures among attempts.
type Rate struct {
	Failed   int `json:"failed"`
	Attempts int `json:"attempts"`
}

// A Side says where a diagnosed test was seen to fail.
type Side string

// The sides. Each but the first rests on at least five attempts here and five there.
const (
	Sometimes  Side = ""
	Everywhere Side = "everywhere"
	Away       Side = "away" // always under some profile, and never on the host
	AtHome     Side = "host"
)

// A Cause is something without which a failure was significantly rarer, or commoner.
type Cause struct {
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	Detail string `json:"detail"`
	// Source is the line of a delay, and Around that line with its neighbours.
	Source string `json:"source,omitempty" yaml:"source,omitempty"`
	Around []Line `json:"around,omitempty" yaml:"-"`
}

// A Line is one of a source file.
type Line struct {
	Number int    `json:"number"`
	Text   string `json:"text"`
}

// Place is a signature for all failures of one test, kind and function, whatever their messages.
func (c Case) Place() string {
	if c.Unmatched {
		return signature.Of(c.Test, c.Kind, c.Function, "true")
	}
	return signature.Of(c.Test, c.Kind, c.Function, "false")
}

// Has reports whether the attempt had the failure with that signature or Place.
func (a Attempt) Has(id string) bool {
	return slices.ContainsFunc(a.Cases, func(c Case) bool { return c.Signature != "" && (c.Signature == id || c.Place() == id) })
}
