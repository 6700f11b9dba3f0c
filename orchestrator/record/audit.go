package record

import "repro/plugins"

// An Audit compares the tests that one project declares with its receipts.
type Audit struct {
	Project int     `json:"project"`
	Units   []Count `json:"units"`
	// Missing lists the tests that lack a receipt, and LeftOut those that may.
	Missing []Absence `json:"missing,omitempty"`
	LeftOut []Absence `json:"left_out,omitempty"`
	// Failures is empty for `repro run`, whose attempts have them.
	Failures []Failure `json:"failures,omitempty"`
	// Unread says why each report or source file was no evidence.
	Unread []string `json:"unread,omitempty"`
}

// A Count sums up one module, package or report.
type Count struct {
	Unit string `json:"unit"`
	// Declared is the sum of the next four.
	Declared int `json:"declared"`
	Ran      int `json:"ran"`
	LeftOut  int `json:"left_out"`
	Excused  int `json:"excused"`
	Missing  int `json:"missing"`

	// Cases counts results, of which a test with parameters has several.
	Cases int `json:"cases"`
	// TestsRun counts the cases that passed or failed, and Unproved those of them whose age is unknown.
	TestsRun int `json:"tests_run"`
	Unproved int `json:"unproved"`
	Failed   int `json:"failed"`
	Retried  int `json:"retried"`
	// Skipped counts the cases with a skip, also beside a failure, and Disabled those that only their status excuses.
	Skipped  int `json:"skipped"`
	Disabled int `json:"disabled"`
}

// Total adds up the units.
func Total(units []Count) (sum Count) {
	for _, c := range units {
		sum = Count{
			Declared: sum.Declared + c.Declared, Ran: sum.Ran + c.Ran, LeftOut: sum.LeftOut + c.LeftOut, Excused: sum.Excused + c.Excused,
			Missing: sum.Missing + c.Missing, Cases: sum.Cases + c.Cases, TestsRun: sum.TestsRun + c.TestsRun, Unproved: sum.Unproved + c.Unproved,
			Failed: sum.Failed + c.Failed, Retried: sum.Retried + c.Retried, Skipped: sum.Skipped + c.Skipped, Disabled: sum.Disabled + c.Disabled,
		}
	}
	return sum
}

// An Absence is the tests that did not run for one reason.
type Absence struct {
	plugins.Reason
	Tests []Place `json:"tests"`
}

// A Place is a test and where it is declared.
type Place struct {
	Test  string `json:"test"`
	Where string `json:"where,omitempty"`
}

// A Failure is a test that failed in the one run that an audit saw.
type Failure struct {
	Test    string `json:"test"`
	Message string `json:"message"`
	Failed  int    `json:"failed"`
	Tries   int    `json:"tries"`
	Retried bool   `json:"retried"` // it passed in the end
}
