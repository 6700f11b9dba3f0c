package record

// Before is the check that runs a recipe on its own code, as the control of a verification.
const Before Check = "before"

// A Verification is what `repro verify` found.
type Verification struct {
	Test      string `json:"test"`
	Signature string `json:"signature"`
	// Control counts the recipe's failure on its own code.
	Control Rate `json:"control"`
	// Needed is the number of passes that prove a fix, and Passed those that the working tree had.
	Needed int `json:"needed"`
	Passed int `json:"passed"`
	// Gone names the pauses that have no place in the working tree.
	Gone []string `json:"gone,omitempty"`
}
