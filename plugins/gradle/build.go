package gradle

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"repro/plugins"
	"repro/plugins/jvm"
)

// A template is what a build leaves for Launch.
type template struct {
	Forks   []jvm.Fork
	Gradle  plugins.Command // how an attempt runs Gradle, without a task
	Listing listing
}

// building is the state of the build stage: read the tasks, make a Gradle home
// for attempts if any will run Gradle, prepare the launcher, and list the tests.
type building struct {
	Read, Settling, Weighing, Listing bool
	Rebuilds                          bool
	Preparation                       jvm.Preparation
	Failures                          []plugins.BuildFailure
}

func (s stage) build() (plugins.Step, error) {
	b, err := plugins.Unpack[building](s.State)
	if err != nil {
		return plugins.Step{}, err
	}
	deps, err := plugins.Unpack[fetched](s.Fetched)
	if err != nil {
		return plugins.Step{}, err
	}
	w := workplace{s, deps}
	switch {
	case b.Listing:
		return w.built(b, s.list(b.Preparation.Forks, s.Last.Files)), nil
	case b.Weighing:
		run := jvm.CollectClasses(s.Layout, b.Preparation.Forks, *s.Last)
		if b.Listing = true; run != nil {
			return plugins.Step{Run: run, State: plugins.Pack(b)}, nil
		}
		step := w.built(b, listing{})
		step.Built.LeftOut = append(step.Built.LeftOut, jvm.TooManyClasses)
		return step, nil
	case b.Settling:
		if b.Settling = false; s.Last.Failed() {
			return plugins.Step{Fault: "could not make a Gradle home for attempts: " + s.Last.StartErr + s.Last.Ending(string(s.Last.Log))}, nil
		}
	case s.Install && w.onHost(): // the user's command builds for itself
		return plugins.Step{Run: w.settle(), State: plugins.Pack(building{Read: true, Settling: true})}, nil
	case s.Last == nil:
		return plugins.Step{Run: w.compile()}, nil
	case !b.Read:
		if fault, err := w.take(&b); fault != "" || err != nil {
			return plugins.Step{Fault: fault}, err
		}
		if b.Settling {
			return plugins.Step{Run: w.settle(), State: plugins.Pack(b)}, nil
		}
	}
	if s.Install { // code that does not compile is for the command itself to meet
		return plugins.Step{Built: plugins.Built{Env: w.attemptEnv(), Program: "java"}}, nil
	}
	if run, fault := b.Preparation.Next(s.Turn); run != nil || fault != "" {
		return plugins.Step{Run: run, Fault: fault, State: plugins.Pack(b)}, nil
	}
	if b.Weighing = len(b.Preparation.Forks) > 0; b.Weighing {
		return plugins.Step{Run: jvm.WeighClasses(s.Layout, b.Preparation.Forks), State: plugins.Pack(b)}, nil
	}
	return w.built(b, listing{}), nil
}

func (w workplace) built(b building, tests listing) plugins.Step {
	gradle := plugins.Command{Argv: append(w.gradle(), w.flags()...), Dir: w.dir(), Env: w.attemptEnv()}
	return plugins.Step{Built: plugins.Built{
		Template: plugins.Pack(template{b.Preparation.Forks, gradle, tests}), Failures: b.Failures,
		Rebuilds: b.Rebuilds,
		LeftOut:  b.Preparation.Delay.LeftOut, Sites: b.Preparation.Delay.Sites,
	}}
}

// A workplace is where a build runs: a worker with what was fetched, or the host with the user's own.
type workplace struct {
	stage
	deps fetched
}

func (w workplace) onHost() bool { return w.Layout.Deps == "" }

func (w workplace) distribution() string { return ownDir(w.Layout.Deps, "dists", w.deps.Distribution) }

func (w workplace) gradle() []string {
	if w.onHost() || w.Wrapper == "" {
		return w.usersGradle()
	}
	return []string{"sh", path.Join(w.distribution(), "bin/gradle")}
}

// buildHome holds the compile cache. Gradle cannot share a home between
// containers, and repro builds one repository in one container at a time.
func (w workplace) buildHome() string {
	return ownDir(w.Layout.Cache, fmt.Sprintf("%.8x", sha256.Sum256([]byte(w.Source))))
}

func (w workplace) attemptHome() string { return ownDir(w.Layout.Out, "home") }

func (w workplace) homeEnv(home string) []string {
	if w.onHost() {
		return []string{"GRADLE_USER_HOME=" + home}
	}
	return []string{"GRADLE_USER_HOME=" + home, "GRADLE_RO_DEP_CACHE=" + ownDir(w.Layout.Deps)}
}

// properties is a worker's gradle.properties.
func (w workplace) properties() string {
	text := "org.gradle.daemon=false\norg.gradle.welcome=never\norg.gradle.java.installations.auto-download=false\n"
	if jdks := w.Toolchain.Settings[jdksSetting]; jdks != "" && !w.InImage {
		text += "org.gradle.java.installations.paths=" + jdks + "\n"
	}
	return text
}

func (w workplace) compile() *plugins.Command {
	if w.onHost() {
		return w.read(w.gradle(), nil, plan{})
	}
	run := w.read(w.gradle(), w.homeEnv(w.buildHome()), plan{Offline: true, Rebuilding: len(w.Edited) > 0, Mirrors: w.deps.Mirrors}, "--offline", "--build-cache")
	run.Write[path.Join(w.buildHome(), "gradle.properties")] = w.properties()
	return run
}

// take records what compile gave, and returns a fault if there is one.
func (w workplace) take(b *building) (fault string, err error) {
	r, err := readingOf(*w.Last)
	if err != nil {
		return "", err
	}
	b.Read, b.Settling = true, w.Install
	root := w.Layout.Root
	if w.onHost() {
		root = realPath(root)
	}
	for _, t := range r.Tasks {
		b.Preparation.Forks, b.Settling = append(b.Preparation.Forks, t.fork(root)), b.Settling || t.Reason != ""
	}
	if b.Rebuilds = r.Plain && !b.Settling && !w.Delay; r.Complete {
		return "", nil
	}
	log := string(w.Last.Log)
	if w.deps.Borrowed == "" || !unresolved().MatchString(log) {
		if fault := faultIn(*w.Last, r); fault != "" {
			return fault, nil
		}
	}
	b.Failures = failuresIn(log, "Gradle build "+w.Project.Dir)
	filter, err := plugins.Unpack[jvm.Filter](w.Project.Filter)
	for i := range b.Failures {
		f := &b.Failures[i]
		if unresolved().MatchString(f.Message) { // offline, Gradle only says that it may not download
			f.Message = w.deps.Borrowed
		}
		// A build with failures is never kept, so it may depend on the test.
		if len(w.Project.Tests) == 1 && !slices.ContainsFunc(b.Preparation.Forks, func(fork jvm.Fork) bool {
			return fork.Home == moduleOf(filter.Picks[0].File)
		}) {
			f.Test = w.Project.Tests[0]
		}
	}
	return "", err
}

func moduleOf(file string) string {
	module, _, _ := strings.Cut("./"+file, "/src/")
	return path.Clean(module)
}

// settle makes the home for attempts that run Gradle. Only a home can bring an init script to a user's own command.
func (w workplace) settle() *plugins.Command {
	args := []string{"settle", w.buildHome()}
	if w.onHost() {
		args = []string{"overlay", w.Toolchain.Settings[userHomeSetting]}
	} else if w.Wrapper != "" {
		args = append(args, w.distribution(), path.Dir(w.deps.Distribution))
	}
	run := w.step(w.homeEnv(w.attemptHome()), args...)
	maps.Copy(run.Write, w.initScripts(path.Join(w.attemptHome(), "init.d"), plan{Offline: !w.onHost(), Mirrors: w.deps.Mirrors}, "attempt.gradle"))
	if !w.onHost() {
		run.Write[path.Join(w.attemptHome(), "gradle.properties")] = w.properties()
	}
	return run
}

func (w workplace) attemptEnv() []string {
	env := append(jvm.JavaEnv(w.Turn), w.homeEnv(w.attemptHome())...)
	if w.onHost() {
		// The configuration cache cannot open its key store through the home's links.
		return append(env, "GRADLE_OPTS="+os.Getenv("GRADLE_OPTS")+" -Dorg.gradle.daemon=false -Dorg.gradle.configuration-cache=false")
	} else if w.Wrapper != "" {
		env = append(env, "PATH="+path.Join(w.distribution(), "bin")+":$PATH")
	}
	return env
}
