// Package config gathers settings from flags, REPRO_* variables and repro.yaml,
// in that order of precedence. Every error names the key at fault.
package config

import (
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"repro/orchestrator/report"
	"repro/profiles"
)

// A shape is how a key's values are written.
type shape int

const (
	single   shape = iota
	toggle         // true if the flag stands alone
	commas         // a list: a,b or the flag repeated
	verbatim       // a list whose values may hold commas: the flag repeated
)

// A role is a flag's part in the next command that a result suggests.
type role int

const (
	how role = iota
	where
	factor
	dropped
)

// A Key is a setting that is a flag, a variable and a key of repro.yaml.
type Key struct {
	Name string
	// Choices lists its values, if they are few.
	Choices []string
	// Shared marks a flag of every command, and not only of those that run tests.
	Shared bool
	// own marks a flag that only the commands which name it have.
	own bool

	help  string // a word in backquotes names the value
	shape shape
	role  role
}

// Keys lists every setting that has a flag.
var Keys = append([]Key{
	{Name: "format", Shared: true, Choices: report.Formats, role: dropped, help: "output `format`: " + strings.Join(report.Formats, ", ") + " (default table)"},
	{Name: "store", Shared: true, role: where, help: "`folder` that holds the stored runs (default: in your state folder)"},
	{Name: "backend", Shared: true, Choices: []string{"auto", "docker", "sandbox", KubernetesBackend}, help: "`name` of where attempts run: auto, docker, sandbox, kubernetes (default auto)"},
	{Name: "engine", Shared: true, shape: commas, help: "Docker `engines` to spread attempts over, each a URL or a context's name"},
	{Name: "count", role: dropped, help: "`number` of attempts under each profile (default 100 for one test, 3 for more)"},
	{Name: "host-count", help: "`number` of attempts on this machine; 0 for none (default 30 for one test, 1 for more)"},
	{Name: "profile", shape: commas, role: factor, help: "`names` of profiles (default for run: clean,starved)"},
	{Name: "fail-fast", shape: toggle, role: dropped, help: "stop at the first failure"},
	{Name: "driver", help: "use only the driver of this `name`"},
	{Name: "rev", help: "test this `commit` and not the working tree"},
	{Name: "jobs", help: "greatest `number` of attempts at once (default: as many as do not disturb each other)"},
	{Name: "timeout", help: "`time` after which a test process counts as hung (default: from its measured duration)"},
	{Name: "budget", role: dropped, help: "`time` for the whole command"},
	{Name: "max-stall", help: "`time` that the injected pauses of one test process may total (default 100ms)"},
	{Name: "seed", help: "`number` that fixes each attempt's order and offset (default: random)"},
	{Name: "match", help: "count only failures whose message matches this `regexp`"},
	{Name: "build-arg", shape: verbatim, help: "`argument` for the build tool, such as -tags=slow (repeatable)"},
	{Name: "test-arg", shape: verbatim, help: "`argument` for the tests, such as -short (repeatable)"},
	{Name: "junit", shape: verbatim, help: "`pattern` of the JUnit XML reports that the command after -- writes (repeatable)"},
	{Name: "check", shape: toggle, help: "judge the command after -- by its exit status alone, and count no tests"},
	{Name: "kubeconfig", Shared: true, help: "`file` that names the Kubernetes cluster (default: as for kubectl)"},
	{Name: "kube-context", Shared: true, help: "`name` of a context in the kubeconfig"},
	{Name: "namespace", Shared: true, help: "`name` of the Kubernetes namespace for the pods"},
	{Name: "out", own: true, role: dropped, help: "`file` for the recipe (default: beside the stored runs)"},
	{Name: "shard", own: true, help: "`I/N`: do part I of N, for sweeps that run side by side"},
	{Name: "fail-on", own: true, Choices: []string{"any", "new"}, help: "`findings` that make the exit status 1 or 3: any, or new for those that are new or worse (default any)"},
	{Name: "reports", own: true, shape: verbatim, help: "`pattern` or folder of the JUnit XML reports to judge (repeatable)"},
	{Name: "since", own: true, help: "`time` before which a report is too old: a date and time, Unix seconds, or an age such as 20m"},
}, factorKeys()...)

func factorKeys() (keys []Key) {
	for _, f := range profiles.Factors {
		key := Key{Name: f.Name, Choices: f.Choices, help: f.Help, shape: commas, role: factor}
		switch {
		case f.Accumulates:
			key.shape = verbatim
		case f.Get(profiles.Base()) == "false":
			key.shape = toggle
		}
		keys = append(keys, key)
	}
	return keys
}

// AddFlags defines either the shared flags or those of every command that runs attempts.
// Values stay text until Load, which checks them alike wherever they came from.
func AddFlags(flags *pflag.FlagSet, shared bool, except ...string) {
	for _, key := range Keys {
		if key.Shared == shared && !key.own && !slices.Contains(except, key.Name) {
			AddNamed(flags, key.Name)
		}
	}
}

// AddNamed defines the flags of some keys.
func AddNamed(flags *pflag.FlagSet, names ...string) {
	for _, name := range names {
		switch key, _ := keyOf(name); key.shape {
		case commas, verbatim:
			flags.Var(&list{}, name, key.help)
		case toggle:
			flags.Bool(name, false, key.help)
		case single:
			flags.String(name, "", key.help)
		}
	}
}

// A list is a flag that may be repeated. Unlike pflag's own, it passes through viper unsplit and unquoted.
type list struct{ values []string }

// separator cannot occur in an argument.
const separator = "\x00"

func (l *list) Set(value string) error {
	l.values = append(l.values, value)
	return nil
}

func (l *list) String() string { return strings.Join(l.values, separator) }
func (*list) Type() string     { return "list" }

// DirFlag is the long name of -C.
const DirFlag = "directory"
