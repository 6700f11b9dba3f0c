package plugins

import (
	"encoding/json"
	"runtime/debug"
	"time"
)

// The stages of an audit, for drivers with Info.Audits. Their commands run on the
// host, in the real tree, and they share one Layout.Out, in which the driver may read and write.
const (
	// Watch comes before `repro audit` runs tests, and ends with a Watching.
	Watch Stage = "watch"
	// Declare comes after those tests, or after the build of `repro run` on a whole suite. It ends with an Inventory.
	Declare Stage = "declare"
)

// SpareMemory keeps the heap near the size of what is in use, which in an audit is long lists of tests.
func SpareMemory() { debug.SetGCPercent(30) }

// A Subject is the run of tests that an audit judges.
type Subject struct {
	// Launch is set for `repro run`, and nothing else is. The receipts will be those of Parse.
	Launch *LaunchRequest `json:"launch,omitempty"`
	// Existing is set if nothing is run, and reports that are there already are judged.
	Existing bool `json:"existing,omitempty"`
	// Argv is the user's own command, if there is one. It runs in Dir, which is relative to the repository.
	Argv []string `json:"argv,omitempty"`
	Dir  string   `json:"dir,omitempty"`

	// The rest is set for Declare, once tests have run.

	// Watched is the State that the watch stage ended with.
	Watched json.RawMessage `json:"watched,omitempty"`
	Started time.Time       `json:"started,omitzero"`
	Failed  bool            `json:"failed,omitempty"` // a command's exit status was not 0
	// Log is the path of a file with all that the commands printed.
	Log string `json:"log,omitempty"`
}

// Watching says how to run a project's tests so that they leave receipts.
type Watching struct {
	// Usual lists the tool's usual test commands. They run if the user gave none.
	Usual []Command `json:"usual"`
	// Env is added to the variables of whatever runs. It may make the tool leave receipts, and must not change which tests run.
	// In a value, $NAME stands for what that same variable held, so that several projects can each add to it.
	Env []string `json:"env"`
}

// An Inventory is the tests that a project's source declares, and where their receipts are.
type Inventory struct {
	Tests []Declared `json:"tests"`
	// Reports lists absolute patterns of the JUnit XML files that the tool writes. repro reads them, and judges their age.
	Reports []string `json:"reports,omitempty"`
	// Cases holds receipts of another kind, from this run alone and in order. Each try of a retried test is one.
	Cases []Case `json:"cases,omitempty"`
	// UniqueNames is set if a report holds a name twice only where the test was retried.
	UniqueNames bool `json:"unique_names,omitempty"`
	// Unread says, of each source file whose tests could not be listed, why. That is never a pass.
	Unread []string `json:"unread,omitempty"`
}

// A Declared is one test of the source, in one concrete class. One receipt stands
// for one of them at most, so two tests of one name need two.
type Declared struct {
	// Test is its name as a Case has it. A group of that name stands for it too, as with parameters.
	Test string `json:"test"`
	// Unit is its module or package. Counts are given for each.
	Unit  string `json:"unit,omitempty"`
	Where string `json:"where,omitempty"` // its file from the repository's root, with :line if known
	// Spellings lists the other names that a receipt may have.
	Spellings []Spelling `json:"spellings,omitempty"`
	// Within, if set, is the absolute folder below which its reports lie. It tells apart modules with classes of one name.
	Within string `json:"within,omitempty"`
	// Shadowed marks a test that another has replaced, so that no receipt is its own.
	Shadowed bool `json:"shadowed,omitempty"`
	// Why explains its absence, should it have no receipt.
	Why Reason `json:"why,omitzero"`
}

// AnyClass is the Class of a Spelling that matches in every class of a report, for a class whose name is computed.
const AnyClass = "*"

// A Spelling matches a testcase of a JUnit report by its classname and name. With no Class, it matches a Case by its Test.
type Spelling struct {
	Class string `json:"class,omitempty"`
	Name  string `json:"name,omitempty"`
	// Prefix also matches whatever goes on after Name. Exact names are given out first, then the longest prefixes.
	Prefix bool `json:"prefix,omitempty"`
	// Pattern, if set, is a regular expression that the name must match too. It goes with Prefix, whose Name may be empty.
	Pattern string `json:"pattern,omitempty"`
}

// A Reason says why a test did not run. Tests with equal reasons are reported together, so none names a test.
type Reason struct {
	// Name is the thing at fault, in a word or two: ":app:test UP-TO-DATE", "skipTests", "it.only".
	Name string `json:"name,omitempty"`
	// Detail completes "… never ran: ". Mend is a sentence that says what to do.
	Detail string `json:"detail,omitempty"`
	Mend   string `json:"mend,omitempty"`
	// Cached is set if the tool reused an earlier result.
	Cached bool `json:"cached,omitempty"`
	// OnPurpose marks a disabled marker, a filter or a build constraint. The test is listed, and passes the gate.
	OnPurpose bool `json:"on_purpose,omitempty"`
	// ShowsAsSkip is set if the tool reports the test as skipped, which then is no deliberate skip.
	ShowsAsSkip bool `json:"shows_as_skip,omitempty"`
}

// OnPurpose is a Reason that the project chose, and that needs no mending.
func OnPurpose(name, detail string) Reason {
	return Reason{Name: name, Detail: detail, OnPurpose: true}
}
