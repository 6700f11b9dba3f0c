// Package orchestrator runs repro's commands. Each is a policy over one
// operation, in batch.go: run n attempts of this target under this profile.
//
// It knows backends and drivers only by their contracts.
package orchestrator

import (
	"context"
	"errors"
	"os"
	"regexp"
	"slices"
	"time"

	"repro/orchestrator/audit"
	"repro/orchestrator/checkout"
	"repro/orchestrator/record"
	"repro/orchestrator/secrets"
	"repro/orchestrator/store"
	"repro/plugins"
	"repro/profiles"
	"repro/workers"
)

// Options are what the user asked for. Paths are relative to the repository's root.
type Options struct {
	Invocation record.Invocation
	Targets    []string
	Command    *plugins.UserCommand // in place of Targets
	TargetDir  string               // where the targets' paths start
	Profiles   []profiles.Profile
	Given      []string // the factors that the user set one by one, in any place
	Driver     string   // the only one to use, if the user named one
	Rev        string

	Count     int // 0 for the default
	HostCount int // negative for the default
	Jobs      int
	Timeout   time.Duration
	Budget    time.Duration
	MaxStall  time.Duration // 0 for the default
	Seed      int64
	FailFast  bool
	Match     *regexp.Regexp
	BuildArgs []string
	TestArgs  []string

	Images     map[string]ImageChoice
	ScriptDir  string // where Setup and BeforeEach run
	Setup      []string
	BeforeEach []string
	Include    []string
	PassEnv    []string
	Forward    []int
	Excuses    []audit.Excuse

	// mayFindNothing is set for a command that has work to do without any project.
	mayFindNothing bool
	foreign        *foreignCode         // set for a recipe
	verification   *record.Verification // set for `repro verify`, which has an answer however early the budget ends
	presentOnly    bool                 // no image may be pulled
}

// flagged reports whether a factor's own flag is on the command line.
func (o Options) flagged(factor string) bool {
	return slices.Contains(o.Invocation.Factors, "--"+factor)
}

// Masker hides secrets. A command line may set variables too, as in `env TOKEN=… make test` and `--env TOKEN=…`.
func (o Options) Masker() secrets.Masker {
	return secrets.NewMasker(slices.Concat(os.Environ(), o.Invocation.Command, o.Invocation.Factors), o.PassEnv)
}

// signingMasker leaves out --env, so that a failure has one signature whether a flag or a recipe sets a variable.
func (o Options) signingMasker() secrets.Masker {
	o.Invocation.Factors = nil
	return o.Masker()
}

// MaskedInvocation is the command line as a result may show it.
func (o Options) MaskedInvocation() record.Invocation {
	in, masker := o.Invocation, o.Masker()
	for _, words := range []*[]string{&in.Targets, &in.How, &in.Factors, &in.Command} {
		*words = slices.Clone(*words)
		for i, word := range *words {
			(*words)[i] = masker.MaskName(word)
		}
	}
	return in
}

// An ImageChoice is an entry under images in repro.yaml: a name, or a Dockerfile.
type ImageChoice struct{ Name, Dockerfile, Context string }

// Services are what a command works with.
type Services struct {
	Repo    checkout.Repo
	Drivers []DriverSource
	Host    workers.Backend
	// Backends are tried in order.
	Backends []BackendChoice
	// HostSystem opens a backend whose workers have the host's libraries.
	HostSystem func(context.Context) (workers.Backend, error)
	Store      *store.Store
	Deps       string // the repository's folder of fetched dependencies
	Helpers    string // for what drivers build of their own on the host, and for records of fetches
	Scratch    string // a folder that the caller removes
	Progress   Progress
	// Version changes with the code of the agent or of any driver, and so retires snapshots.
	Version string
}

// A DriverSource is a driver that can be started.
type DriverSource struct {
	// Known, if it has a name, is what the driver would describe. That spares starting it in vain.
	Known plugins.Info
	// Version changes with the driver's code, unless Services.Version does.
	Version string
	// RunsCommands marks the driver that takes Options.Command.
	RunsCommands bool
	// Start returns the driver, and a function that ends it.
	Start func() (plugins.Driver, func(), error)
}

// A BackendChoice is a backend that may be there.
type BackendChoice struct {
	// Early lets it open before the target is known to exist. One that may ask for a login must not.
	Early bool
	Open  func(context.Context) (workers.Backend, error)
	// Required makes a failure to open it the command's error.
	Required bool
}

// Progress hears what a command is doing. It must be safe for concurrent use.
type Progress interface {
	workers.Reporter
	// Batch announces attempts under the named arms, and Advance one that ended.
	Batch(names []string, counts []int)
	Advance(arm int, failed bool)
	EndBatch()
	// Echo shows a line that a command of the user's printed.
	Echo(line string)
}

// A UsageError is a mistake in the command line or the configuration.
type UsageError struct{ error }

// Usage marks err as the user's mistake.
func Usage(err error) error { return UsageError{err} }

func (e UsageError) Unwrap() error { return e.error }

// IsUsage reports whether err is the user's mistake, wherever that was noticed.
func IsUsage(err error) bool {
	_, input := errors.AsType[checkout.InputError](err)
	_, target := errors.AsType[plugins.TargetError](err)
	_, usage := errors.AsType[UsageError](err)
	return input || target || usage
}
