package cargo

import (
	"path"
	"slices"
	"strings"

	"repro/lazy"
	"repro/plugins"
)

// A template is what a build leaves for Launch.
type template struct {
	Binaries []binary
	Crates   []string // those of the repository, as stack frames spell them
	Sysroot  string
	Dumper   string // the library that prints stacks, if the platform can have one
}

// The steps of a build, in order. The host arm needs none of those that serve a worker.
const (
	doLocate = iota
	doRestore
	doLink
	doCompile
	doUnlink
	doSave
	doRecord
	doDumper
	doFinish
)

// building is the state of the build stage.
type building struct {
	Step     int
	Whole    bool // cargo refused the selection's targets, so all are built
	Compiled compiled
	Template template
	Failures []plugins.BuildFailure

	turn    plugins.Turn
	sel     selection
	fetched fetched
	base    template // that of a rebuild's snapshot
}

func build(turn plugins.Turn, sel selection) (plugins.Step, error) {
	b, err := plugins.Unpack[building](turn.State)
	if err == nil {
		b.fetched, err = plugins.Unpack[fetched](turn.Fetched)
	}
	if err == nil {
		b.base, err = plugins.Unpack[template](turn.Base)
	}
	if err != nil {
		return plugins.Step{}, err
	}
	if b.turn, b.sel = turn, sel; sel.Install && !b.inWorker() {
		return plugins.Step{}, nil
	}
	if turn.Last != nil {
		if fault := b.take(*turn.Last); fault != "" {
			return plugins.Step{Fault: fault}, nil
		}
		b.Step++
	}
	for ; b.Step < doFinish; b.Step++ {
		if run, err := b.command(); run != nil || err != nil {
			return plugins.Step{Run: run, State: plugins.Pack(b)}, err
		}
	}
	if sel.Install { // code that does not compile is for the command itself to meet
		return plugins.Step{Built: plugins.Built{Env: b.env()}}, nil
	}
	return plugins.Step{Built: plugins.Built{Template: plugins.Pack(b.Template), Failures: b.Failures, Rebuilds: !b.Compiled.Generates}}, nil
}

func (b *building) inWorker() bool { return b.turn.Layout.Deps != "" }

func (b *building) out(name string) string { return path.Join(b.turn.Layout.Out, name) }

func (b *building) configFile() string { return b.out("cargo-home/config.toml") }

// targetDir is cargo's usual one, which stays in the snapshot. Paths into it are compiled into the tests.
func (b *building) targetDir() string { return path.Join(workspaceDir(b.turn), "target") }

// env is what cargo needs in a worker, also when a test runs it.
func (b *building) env() []string {
	if !b.inWorker() {
		return nil
	}
	env := []string{onPath(b.Template.Sysroot), "CARGO_HOME=" + path.Dir(b.configFile()), "CARGO_NET_OFFLINE=true"}
	if b.sel.Install { // a user's command would write incremental state in each attempt, and never read it
		env = append(env, "CARGO_INCREMENTAL=0")
	} else if b.incrementalByDefault() { // which cargo turns off where CI is set, as in every worker
		env = append(env, "CARGO_BUILD_INCREMENTAL=true")
	}
	return env
}

// command returns the present step's command, or nil if this build needs none.
func (b *building) command() (*plugins.Command, error) {
	run := &plugins.Command{Dir: workspaceDir(b.turn), Env: b.env()}
	launchable, rebuilding := !b.sel.Install && len(b.Failures) == 0, len(b.turn.Edited) > 0
	switch {
	case b.Step == doLocate && rebuilding:
		b.Template.Sysroot = b.base.Sysroot
	case b.Step == doLocate && b.inWorker():
		// An image's rustup cannot download what a rust-toolchain file asks for, so its default stands in.
		run.Argv = shell(`RUSTUP_AUTO_INSTALL=0 rustc --print sysroot 2>/dev/null || { cd / && rustc --print sysroot; }`)
		run.Dir, run.Env = b.turn.Layout.Root, nil
	case b.Step == doRestore && b.inWorker() && !rebuilding:
		run.Argv = shell(restoreScript, b.cacheDir(), b.targetDir())
		run.Dir = b.turn.Layout.Root
	case b.Step == doCompile && b.recordsAtOnce():
		b.record(run, "--message-format=json")
	case b.Step == doCompile:
		run.Argv = b.cargoTest("--no-run", "--message-format=json")
	case (b.Step == doLink || b.Step == doUnlink) && b.inWorker() && !b.sel.Install:
		run.Argv, run.Dir = b.linkIncremental(b.Step == doLink), b.turn.Layout.Root
	case b.Step == doSave && b.inWorker() && b.Compiled.NewDependencies:
		run.Argv = b.save()
	case b.Step == doRecord && launchable && !b.recordsAtOnce():
		b.record(run)
	case b.Step == doDumper && launchable && rebuilding:
		b.Template.Dumper = b.base.Dumper
	case b.Step == doDumper && launchable:
		run.Argv, run.Write = compileDumper(b.out(dumperName))
	}
	switch {
	case run.Argv == nil:
		return nil, nil
	case b.turn.Last == nil && b.inWorker():
		return run, b.configure(run)
	}
	return run, nil
}

// configure has a worker's first command write what cargo needs to do without a network.
func (b *building) configure(run *plugins.Command) error {
	config, err := b.fetched.config(vendorDir(b.turn))
	run.Write = map[string]string{b.configFile(): config}
	if b.fetched.Lock != "" {
		run.Write[lockFile(b.turn)] = b.fetched.Lock
	}
	return err
}

func shell(script string, args ...string) []string {
	return append([]string{"sh", "-c", script, "sh"}, args...)
}

var (
	picksTargets  = lazy.MustCompile(`^--(?:lib|bins?|tests?|examples?|bench|benches|all-targets)(?:=|$)`)
	picksPackages = lazy.MustCompile(`^(?:-p|--(?:package|workspace|all)(?:=|$))`)
	// A target's file may be untracked, or the manifest may hide it, rename it or ask for features.
	refusesTarget = lazy.MustCompile(`(?m)^error: (?:no (?:test|library) targets?|target .* requires the features)`)
	setsVerbosity = lazy.MustCompile(`^(?:-v+|-q|--verbose|--quiet)$`)
)

// buildArgs leaves out verbosity, which record.sh depends on. Unless the user picks what to build, the selection does.
func (b *building) buildArgs() (args []string) {
	for _, arg := range plugins.SplitFlags(b.turn.BuildArgs...) {
		if !setsVerbosity().MatchString(arg) {
			args = append(args, arg)
		}
	}
	if b.Whole || slices.ContainsFunc(args, picksTargets().MatchString) || slices.ContainsFunc(args, picksPackages().MatchString) {
		return args
	}
	return slices.Concat(b.sel.Targets, args)
}

func (b *building) cargoTest(args ...string) []string {
	argv := []string{"cargo", "test", "--color=never"}
	if b.inWorker() { // as a flag, it outranks a mirror in the project's own configuration
		argv = append(argv, "--config", b.configFile())
	}
	if !slices.ContainsFunc(b.buildArgs(), picksPackages().MatchString) {
		argv = append(argv, "--workspace")
		for _, name := range b.sel.Exclude {
			argv = append(argv, "--exclude", name)
		}
	}
	return slices.Concat(argv, args, b.buildArgs())
}

// take records the result of the present step, and returns a fault if there is one.
// A compile cache that cannot be used only costs time.
func (b *building) take(r plugins.Result) (fault string) {
	switch b.Step {
	case doLocate:
		if b.Template.Sysroot = strings.TrimSpace(string(r.Stdout)); r.Failed() {
			return strings.TrimSpace(r.StartErr+string(r.Log)) + "\nUse an image that has Rust"
		}
	case doCompile:
		b.Compiled = readMessages(r.Stdout)
		b.Template.Crates = b.Compiled.Crates
		switch {
		case !r.Failed() && b.recordsAtOnce():
			return b.takeRecords(r)
		case r.Failed() && !b.Whole && len(b.sel.Targets) > 0 && refusesTarget().Match(r.Log):
			b.Whole = true
			b.Step--
		case r.Failed():
			return b.explain(r)
		}
	case doRecord:
		return b.takeRecords(r)
	case doDumper:
		if !r.Failed() {
			b.Template.Dumper = b.out(dumperName)
		}
	}
	return ""
}

func (b *building) relative(file string) string {
	return strings.TrimPrefix(file, b.turn.Layout.Root+"/")
}

func (b *building) fail(unit, message string) {
	b.Failures = append(b.Failures, plugins.BuildFailure{Unit: unit, Test: unit, Message: strings.ReplaceAll(message, b.turn.Layout.Root+"/", "")})
}
