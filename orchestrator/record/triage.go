package record

import "repro/orchestrator/cilog"

// A Triage is what `repro triage` read in a log.
type Triage struct {
	cilog.Facts
	Sightings []*Sighting `json:"sightings"`
}

// A Sighting is one failure of the log, and what came of the search for it.
type Sighting struct {
	Test     string `json:"test"`
	Kind     string `json:"kind,omitempty"`
	Function string `json:"function,omitempty"`
	Message  string `json:"message,omitempty"`
	// Signature is made of the fields that the log has.
	Signature string `json:"signature"`
	Seed      int64  `json:"seed,omitempty"`
	// Matched is the signature of the failure that is the same in those fields, if one came.
	Matched string `json:"matched,omitempty"`
	// Attempts ran the test, and Plain of them with nothing injected.
	Attempts int `json:"attempts"`
	Plain    int `json:"plain"`
	// Before is set if an earlier triage had the same sighting.
	Before *Tracked `json:"before,omitempty"`
}
