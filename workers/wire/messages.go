package wire

import (
	"net/netip"
	"time"
)

// Period is the length of a CPU quota's period, as Docker and Kubernetes set it.
const Period = 100 * time.Millisecond

// Jail asks an agent that was started in new namespaces to build its own root
// file system. All paths are the host's.
type Jail struct {
	Dir      string            // an empty folder for the slot's writes
	Snapshot string            // becomes SnapshotDir
	Base     string            // if set, what lies below Snapshot, which holds only the changes to it
	Building bool              // writes go to Snapshot itself
	Mounts   []Mount           // further folders to show
	Hidden   []string          // folders that must not show through a mount
	Cgroups  map[string]string // controller ("" for cgroup v2) to the slot's group
	OwnNet   bool              // the agent has a network namespace of its own
	Rootless bool              // the agent is root only within a user namespace
}

// A Mount shows a host folder inside a jail.
type Mount struct {
	From, To string
	Writable bool
}

// Setup tells the agent how to launch commands from now on, and asks what a
// command launched that way observes.
type Setup struct {
	// Isolated is set in containers and sandboxes. Without it the agent leaves
	// the machine as it is, and only Env and Programs apply.
	Isolated bool
	Restore  bool // undo each attempt's writes
	Rebuild  bool // note what is written, so that a Seal need not look at the rest
	// Copy gives the slot its own copy of the snapshot. On an overlay, only such folders can be renamed.
	Copy     bool
	CPUs     float64
	Cores    int
	Umask    int
	Root     bool
	HostNet  bool
	Env      []string
	Forward  []int    // loopback ports to carry to the host
	Programs []string // test programs whose C library to name; with none, only the limits are observed
}

// Observed is what a process launched like a test finds around it.
type Observed struct {
	CPUs     float64 // 0 without a quota
	Pausing  bool    // the agent enforces the quota itself, for want of a cgroup
	Cores    int
	Memory   int64 // 0 without a limit
	Libc     string
	Timezone string // empty if the zone is not installed
	Locale   string // empty if the locale is not installed
	Umask    int
	UID      int
	Loopback bool     // there is no other network interface
	Env      []string // names only
	Machine  Machine
}

// Machine is the room that the worker's machine has for slots.
type Machine struct {
	Cores      int
	FreeMemory int64
	FreeDisk   int64
}

// An Attempt is a list of commands to run one after another.
type Attempt struct {
	Commands []Command
	// Sweep kills whatever the commands left running. A build leaves it unset,
	// so that its tool's daemon lives on.
	Sweep bool
	// Offset, from 0 to 1, is how much of the quota is spent when the attempt starts.
	Offset float64
	// Need is the most CPU time the attempt is expected to use; 0 if unknown.
	Need time.Duration
	// Early is the part of that which it uses within a period of its start.
	Early time.Duration
	// Lane numbers the attempts that run at once, so that they get different cores.
	Lane int

	// Files are put into the slot first.
	Files []File
	// Borrow has the agent send an Ask for each path that the commands look for in vain.
	Borrow bool
	// Keep asks for the files that the commands leave.
	Keep bool
}

// A Command is one process to run.
type Command struct {
	Argv    []string // if empty, only Write and Collect apply
	Dir     string
	Env     []string      // added to the slot's; $PATH in a value of PATH is expanded, and a bare NAME is unset
	Timeout time.Duration // 0 for none
	// Write maps paths to the text that they get first.
	Write map[string]string
	// Collect lists patterns of files to send back, if the process wrote them.
	Collect []string
	// DumpSignal is sent at the timeout, some seconds before the kill.
	DumpSignal int
	// Marker starts each line that must survive when long output is cut.
	Marker string
	// Stdout keeps standard output whole, and apart from standard error.
	Stdout bool
	// Required ends the attempt if this command fails.
	Required bool
	// Prepares marks a command that runs before the quota's offset is applied.
	Prepares bool
	// Stalls, if set, applies in a worker only.
	Stalls *Stalls
}

// An Outcome is what came of an Attempt.
type Outcome struct {
	Results []Result // one for each command that was reached
	// Spent says why the slot could not be put back, and so must be replaced.
	Spent string

	Left []File // for Keep
	// For Borrow: the lent paths that were seen only in a folder's listing, and the addresses that nothing in the slot served.
	Listed []string
	Dialed []netip.AddrPort
}

// A Result is what came of a Command.
type Result struct {
	StartErr string // the process never started
	ExitCode int
	Signal   string // the signal that ended it
	TimedOut bool
	OOM      bool
	DiskFull bool

	Stdout []byte
	Log    []byte // the first and last 64 KiB of output
	// Digest is set if Log was cut: every marked line, and both ends of the text between.
	Digest []byte
	Files  map[string][]byte
	// Overflow is set if even Stdout, Files or the marked lines were too much to keep.
	Overflow bool
	Visits   []Visit // for Stalls

	Started   time.Time
	Wall      time.Duration
	CPU       time.Duration
	Early     time.Duration // what its slot used within a period of its start, if it lasted that long under a quota
	Queued    time.Duration // the main thread's wait for a core
	Rest      Span          // its longest time without work
	MaxRSS    int64
	Periods   int64
	Throttled int64
}

// Failed reports whether the process did anything but exit with status 0.
func (r Result) Failed() bool {
	return r.StartErr != "" || r.ExitCode != 0 || r.Signal != "" || r.TimedOut
}

// Seal ends a build: it hands SnapshotDir to the test user.
type Seal struct {
	// Image also readies the whole file system to be committed as an image.
	Image bool
	// CacheLimit is the size past which CacheDir is emptied.
	CacheLimit int64
}

// List asks for the stamp of each file below Dir.
type List struct{ Dir string }

// A Stamp tells two versions of a file apart, also after a copy.
type Stamp struct{ Size, Seconds int64 }

// A Span is a part of a process's life.
type Span struct{ From, To time.Duration }

// Length is how long it lasts.
func (s Span) Length() time.Duration { return s.To - s.From }
