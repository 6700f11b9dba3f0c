// Package plugins is the contract between repro and its build drivers, and the
// go-plugin transport that carries it.
//
// A driver knows one build tool, and executes nothing. It runs on the host,
// may read the repository, and tells repro what to run:
//
//	Detect   which projects and tests does the target mean?
//	Next     given the last command's result, what is the next? (once for each Stage)
//	Launch   which processes make one attempt under this profile?
//	Parse    what does this process's output prove?
//
// So every driver works on every backend. A driver keeps no state between
// calls: whatever it needs again travels in the opaque fields of its messages.
package plugins

import (
	"context"
	"encoding/json"
	"path"
	"slices"
	"time"

	"repro/profiles"
)

// A Driver knows one build tool. Its methods are called concurrently.
type Driver interface {
	Describe(ctx context.Context) (Info, error)
	Detect(ctx context.Context, query Query) (Detection, error)
	Next(ctx context.Context, turn Turn) (Step, error)
	Launch(ctx context.Context, request LaunchRequest) ([]Process, error)
	Parse(ctx context.Context, output Output) (Report, error)
}

// Info describes a driver.
type Info struct {
	Name    string `json:"name"`
	Summary string `json:"summary"`
	// Factors lists those of scope, order, repeat, race, threads and delay that it can apply.
	Factors []string `json:"factors"`
	// Files lists patterns of file names. A repository with none of them has nothing for this driver.
	Files []string `json:"files"`
	// Runtime is the same for drivers that would run the same tests of one folder. Only the first then does.
	Runtime string `json:"runtime,omitempty"`
	// Programs lists the commands of its ecosystem, to choose among drivers for a user's own command.
	Programs []string `json:"programs"`
	// Audits is set if it has the stages Watch and Declare.
	Audits bool `json:"audits,omitempty"`
	// Signs are texts of which one is in a line near each failure that its tool prints. With any, it has the stage Triage.
	Signs []string `json:"signs,omitempty"`
}

// Runs reports whether a program, given by name or path, is one of the driver's ecosystem.
func (i Info) Runs(program string) bool { return slices.Contains(i.Programs, path.Base(program)) }

// A Query asks what a target means.
type Query struct {
	Root    string   `json:"root"`    // the repository, on the host
	Dir     string   `json:"dir"`     // where the user stands, relative to Root
	Files   []string `json:"files"`   // those that git does not ignore, relative to Root
	Targets []string `json:"targets"` // as typed; none means every suite below Dir
	// Generates is set if setup commands may add tests that Root does not have yet.
	Generates bool `json:"generates"`
	// Install asks for the project that holds Dir, with or without tests, so that
	// a user's own command can use its dependencies. There are no Targets. Its
	// build ends with Built.Env, and it is never launched.
	Install bool `json:"install"`
	// Audit is set if the tool itself will run the tests, so that what only repro's launcher leaves out is not.
	Audit bool `json:"audit,omitempty"`
	// Earlier is set when a search turns to some tests of a project, and is that project's Selection.
	// An answer with an equal Selection shares its builds.
	Earlier json.RawMessage `json:"earlier,omitempty"`
	// Command is the user's own, for the command driver alone.
	Command *UserCommand `json:"command,omitempty"`
}

// A UserCommand is what follows -- on the command line.
type UserCommand struct {
	Argv []string `json:"argv"`
	// Reports are patterns of its JUnit XML files. Without any, only its exit status counts.
	Reports []string `json:"reports"`
}

// A Detection answers a Query. It is empty if the repository has nothing for this driver.
type Detection struct {
	Projects []Project `json:"projects"`
	// Unknown lists every target that the projects do not cover. Another driver may know it.
	Unknown []Unknown `json:"unknown"`
	// LeftOut tells the user of each suite that was found and will not run, and why.
	LeftOut []string `json:"left_out"`
}

// Unknown is a target that names nothing, with the names it could have meant.
type Unknown struct {
	Target string   `json:"target"`
	Known  []string `json:"known"`
}

// A Project is what one toolchain builds in one go.
type Project struct {
	Dir string `json:"dir"` // relative to the repository
	// Tests lists the tests that the user named, as reports will. It is empty for a path or a suite.
	Tests []string `json:"tests"`
	// Parts maps each path, file or class that the user typed to its units or groups.
	// Where there are several targets, each needs a receipt of its own. An entry
	// that ends in * stands for every test whose name begins so.
	Parts map[string][]string `json:"parts,omitempty"`
	// Selection is the driver's own account of what to build.
	Selection json.RawMessage `json:"selection"`
	// Filter is the part of the target that only Launch needs. Neither it nor
	// Tests may affect the build, which is then shared by every test.
	Filter json.RawMessage `json:"filter,omitempty"`
	// Uncounted marks a check whose exit status is all that there is to know.
	Uncounted bool `json:"uncounted,omitempty"`
}

// A Stage is one sequence of commands.
type Stage string

// The stages, in the order they run.
const (
	// Probe runs on the host, in the real tree, and ends with a Toolchain.
	Probe Stage = "probe"
	// Fetch runs with a network, in a throwaway copy of the clean checkout, and
	// fills Layout.Deps with published artifacts. See Toolchain.FetchInImage for where.
	Fetch Stage = "fetch"
	// Build runs once in each image, offline, and once for the host arm. It ends with a Built.
	Build Stage = "build"
)

// A Layout says where things are for the commands of a stage.
type Layout struct {
	Root string `json:"root"` // the repository
	Out  string `json:"out"`  // an empty folder for the stage's own files; a build's stays for the attempts
	// Deps holds fetched dependencies; attempts can only read it. Cache holds
	// compile caches, during a build only. Both are shared with other drivers,
	// and are empty for the host arm, which uses the user's own.
	Deps  string `json:"deps"`
	Cache string `json:"cache"`
}

// A Turn asks for the next step of a stage.
type Turn struct {
	Stage   Stage   `json:"stage"`
	Project Project `json:"project"`
	Layout  Layout  `json:"layout"`
	// InImage is set if the commands run in a container, which has the image's toolchain and not the host's.
	InImage bool `json:"in_image"`
	// Helpers is a folder that outlasts the command, for what the driver builds of its own. A fetch in an image has none.
	Helpers string `json:"helpers"`
	// Source is the repository on the host, for the driver to read.
	Source    string    `json:"source"`
	Toolchain Toolchain `json:"toolchain"`
	Race      bool      `json:"race"`
	// Delay asks a build for pause sites, and Files then lists those of Source that the worker has.
	Delay     bool     `json:"delay,omitempty"`
	Files     []string `json:"files,omitempty"`
	BuildArgs []string `json:"build_args"`
	// Fetched is the State that the fetch stage ended with.
	Fetched json.RawMessage `json:"fetched,omitempty"`
	// Edited and Base are set for a build that starts from an earlier one; see Built.Rebuilds.
	// They are the files that were written anew, and that build's Template.
	Edited []string        `json:"edited,omitempty"`
	Base   json.RawMessage `json:"base,omitempty"`
	// Subject is set for the stages of an audit.
	Subject Subject `json:"subject,omitzero"`
	// Log is set for the stage Triage.
	Log Log `json:"log,omitzero"`
	// State and Last are those of the previous step. Both are absent on a stage's first turn.
	State json.RawMessage `json:"state,omitempty"`
	Last  *Result         `json:"last,omitempty"`
}

// A Step is a command to run or, without one, the end of the stage.
type Step struct {
	Run       *Command        `json:"run,omitempty"`
	State     json.RawMessage `json:"state,omitempty"`
	Toolchain Toolchain       `json:"toolchain"`
	Built     Built           `json:"built"`
	Watching  Watching        `json:"watching,omitzero"`
	Inventory Inventory       `json:"inventory,omitzero"`
	Sightings []Sighting      `json:"sightings,omitempty"`
	// Code may end a fetch that got everything. For a day, a change to those files alone then needs no other.
	Code Code `json:"code,omitzero"`
	// Fault says why the work cannot be done, and what would mend it. It is for
	// a missing tool or download. Code that does not compile is Built.Failures.
	Fault string `json:"fault,omitempty"`
}

// Code is the files that declare no dependency, by regular expressions for their paths in the repository.
// It need not be exact: if a build fails with an earlier fetch, repro fetches and builds again.
type Code struct {
	Match  string `json:"match"`
	Except string `json:"except,omitempty"`
}

// A Command is one process.
type Command struct {
	Argv []string `json:"argv"`
	Dir  string   `json:"dir"`
	// Env is added to the worker's variables. A new PATH may refer to the old as $PATH.
	Env []string `json:"env"`
	// Write maps absolute paths to the text that they get before a stage's command
	// runs. A command with no Argv only writes and collects.
	Write map[string]string `json:"write,omitempty"`
	// Collect lists absolute patterns, which may hold **. The matching files that
	// the command wrote come back in Result.Files; with no Argv, all that match.
	Collect []string `json:"collect,omitempty"`
}

// A Result is how a command ended.
type Result struct {
	StartErr string `json:"start_err,omitempty"` // it never started
	ExitCode int    `json:"exit_code"`
	Signal   string `json:"signal,omitempty"`
	// Stdout is kept whole, for the commands of a stage only.
	Stdout []byte `json:"stdout,omitempty"`
	// Log is a stage's standard error, or both streams of a test process. Long
	// output loses parts of its middle, but no line that has the Marker.
	Log []byte `json:"log,omitempty"`
	// Files holds what Collect asked for, by absolute path.
	Files map[string][]byte `json:"files,omitempty"`
	// Started is by the worker's clock.
	Started time.Time `json:"started"`
}

// Failed reports whether the command did anything but exit with status 0.
func (r Result) Failed() bool { return r.StartErr != "" || r.ExitCode != 0 || r.Signal != "" }

// A Toolchain is the build tool as the host has it.
type Toolchain struct {
	Version string   `json:"version"`
	Dirs    []string `json:"dirs"` // host folders that a sandbox must show
	Bin     []string `json:"bin"`  // host folders for a sandbox's PATH
	// Images lists the official images of this version for each setting of libc, best first.
	Images map[string][]string `json:"images"`
	// FetchInImage is for tools whose downloads depend on the platform. Where there
	// are images, they fetch in a container of each. All others fetch on the host.
	FetchInImage bool `json:"fetch_in_image"`
	// FetchReads, if set, names the only files that a fetch on the host needs, in any folder. It spares a copy of all others.
	FetchReads []string `json:"fetch_reads,omitempty"`
	// Settings are the driver's own. They are never stored, and may hold credentials.
	Settings map[string]string `json:"settings"`
}

// Built is the outcome of a build.
type Built struct {
	// Template is the driver's own account of what can be launched.
	Template json.RawMessage `json:"template"`
	Failures []BuildFailure  `json:"failures"`
	// LeftOut tells the user of tests that the build does not hold, and why.
	LeftOut []string `json:"left_out,omitempty"`
	// Rebuilds says that, after edits to the fetch's Code, the stage may run again on top of
	// this build, and then gives what it would give from a clean checkout.
	Rebuilds bool `json:"rebuilds,omitempty"`
	// Sites answers Turn.Delay: the path of a file, within Layout.Out, that holds a JSON list of Site.
	Sites string `json:"sites,omitempty"`
	// Env and Program answer Query.Install: the variables with which a command finds
	// the project's tools and dependencies offline, and the ecosystem's runtime.
	Env     []string `json:"env,omitempty"`
	Program string   `json:"program,omitempty"`
}

// A BuildFailure is code that did not compile.
type BuildFailure struct {
	Unit    string `json:"unit"`
	Test    string `json:"test"` // the selected test, or else the unit
	Message string `json:"message"`
}

// A LaunchRequest asks for the processes of one attempt.
type LaunchRequest struct {
	Project  Project          `json:"project"`
	Layout   Layout           `json:"layout"`
	Built    Built            `json:"built"`
	Profile  profiles.Profile `json:"profile"`
	TestArgs []string         `json:"test_args"`
	// Timeout is how long repro lets a process run at first. Set no shorter limit.
	Timeout time.Duration `json:"timeout"`
}

// SeedPlaceholder in a Process's Argv or Env stands for the attempt's seed, from 1 to 2^31-1.
const SeedPlaceholder = "{{seed}}"

// A Process is one process of an attempt.
type Process struct {
	Command
	// Unit names what it tests, such as a package. It differs from every test's name.
	Unit string `json:"unit"`
	// Program is the executable whose C library the tests use.
	Program string `json:"program"`
	// Marker starts each line of output that Parse cannot do without.
	Marker string `json:"marker"`
	// Begins starts what it prints, in one call, as a test begins. Stalls wait for that.
	Begins string `json:"begins,omitempty"`
	// Ends likewise starts what it prints after its last test, when no more stalls are needed.
	Ends string `json:"ends,omitempty"`
	// HideMarked leaves those lines out of the log that people read.
	HideMarked bool `json:"hide_marked"`
	// Markup maps any other codes in its output to what people should read in their place.
	Markup map[string]string `json:"markup,omitempty"`
	// DumpSignal, if not 0, makes a hung process print its stacks.
	DumpSignal int `json:"dump_signal"`
	// Expect names the tests that it must start. One that it does not makes the run hollow.
	Expect []string `json:"expect"`
	// Survey, if set, is an Argv that runs the tests around the expected ones,
	// so that a misspelt name can be given a suggestion.
	Survey []string `json:"survey"`
	// Context is handed back to Parse.
	Context json.RawMessage `json:"context"`
}

// Output is what one Process left.
type Output struct {
	Context json.RawMessage `json:"context"`
	Result
	// Stopped is KindHang or KindOOM if the process was ended from outside.
	Stopped string `json:"stopped,omitempty"`
	// All asks for every case, also those outside the target.
	All bool `json:"all,omitempty"`
}

// A Report is what one Process's output proves.
type Report struct {
	Cases []Case `json:"cases"`
	// Observed holds the settings that the output shows for the driver's factors, in their written form.
	Observed map[string]string `json:"observed"`
	// Unread says why each report that should have been evidence was none. Unless a test failed, that is hollow.
	Unread []string `json:"unread,omitempty"`
}

// A Status is how one run of one test ended.
type Status string

// The statuses. A test that started and did not end has failed.
const (
	Passed  Status = "pass"
	Failed  Status = "fail"
	Skipped Status = "skip"
)

// The kinds of failure.
const (
	KindAssertion = "assertion"
	KindPanic     = "panic"
	KindRace      = "race"
	KindHang      = "hang"
	KindOOM       = "oom"
	KindExit      = "exit"  // the process ended badly, and no test says why
	KindLoad      = "load"  // it ended before any test started
	KindBuild     = "build" // it did not compile
)

// A Case is a receipt: one test was seen to start, and how it ended. A failure
// that belongs to no test is a Case named after its unit.
type Case struct {
	Test   string `json:"test"`
	Parent string `json:"parent,omitempty"` // the test that this is a subtest of
	Status Status `json:"status"`
	// Group marks a test that has subtests, which are counted in its place.
	Group bool `json:"group,omitempty"`
	// Kind is empty for a group that failed only because a subtest did.
	Kind     string `json:"kind,omitempty"`
	Function string `json:"function,omitempty"` // the project's first function in the stack
	Message  string `json:"message,omitempty"`  // why it failed, or was skipped
	// Stack, which is optional and not stored, tells its Sighting.Place from that of another failure in the same output.
	Stack string `json:"stack,omitempty"`
	// Target spells the test as `repro run` takes it. It is needed for failures only.
	Target []string `json:"target,omitempty"`
}

// EndsProcess reports whether the failure may have kept later tests from starting.
func (c Case) EndsProcess() bool {
	return c.Kind != "" && c.Kind != KindAssertion && c.Kind != KindRace
}
