package wire

import "time"

// Stalls has the agent trace a command, and hold its threads at system calls.
//
// A site is a thread's role, a slash and a moment. Roles are "test" for the
// thread that printed Begins, "new1" and so on for the threads and processes
// that descend from it since, by birth order, "new" for any of those, and
// "old" for any other thread of its process.
type Stalls struct {
	// Begins is the start of what the command prints as a test begins. Without it, stalls begin with the process.
	Begins    string
	Ends      string // likewise ends them
	Holds     []Hold
	Allowance time.Duration
}

// The roles of threads.
const (
	RoleTest = "test"
	RoleNew  = "new"
	RoleOld  = "old"
)

// The moments at which a thread can be held.
const (
	AtStart     = "start"
	AtSpawned   = "spawned"
	AtWait      = "wait"
	AtWoken     = "woken"
	AtSignal    = "signal"
	AtSignalled = "signalled"
	AtSlept     = "slept"
	AtPoll      = "poll"
	AtPolled    = "polled"
	AtWrite     = "write"
	AtWritten   = "written"
)

// A Hold applies to the visits of a site from From to To, or to all further ones if To is 0.
type Hold struct {
	Site     string
	From, To int
	Length   time.Duration
}

// A Visit says how often a site was reached within one test, at most, and how often it paused in all.
type Visit struct {
	Site          string
	Count, Paused int
}
