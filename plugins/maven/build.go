package maven

import (
	_ "embed" // for the extension
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"repro/plugins"
	"repro/plugins/jvm"
)

var (
	//go:embed extension/Recorder.java
	recorderSource string
	//go:embed extension/components.xml
	recorderComponents string
)

// compileScript compiles the extension in the folder $1 against the Maven $2, unless the helper $3 has it. Any JDK from 8 on can load it.
const compileScript = jvm.Keeping + `dir=$1 helper=$3 mvn=$(command -v "$2") || { echo "repro: found no $2" >&2; exit 127; }
shift 3
lib=$(dirname "$(readlink -f "$mvn" 2>/dev/null || echo "$mvn")")/../lib
mkdir -p "$dir/records"
kept "$helper" "$dir/classes" "${JAVA_HOME:+$JAVA_HOME/bin/}javac" -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC -proc:none -nowarn -Xlint:-options \
  -source 8 -target 8 -cp "$lib/*" -d "$dir/classes" "$dir"/*.java || { echo "repro: the extension does not compile" >&2; exit 127; }
`

// extendedScript runs $mvn with the extension and the script's arguments.
const extendedScript = `MAVEN_OPTS="` + jvm.Brief + ` $MAVEN_OPTS" "$mvn" "-Dmaven.ext.class.path=$dir/classes" "$@"`

const recordScript = compileScript + `REPRO_MAVEN_RECORDS=$dir/records ` + extendedScript

const componentsFile = "/classes/META-INF/plexus/components.xml"

// noLockFiles is for attempts, whose repository is read-only. Since 3.10, Maven would write locks there even offline.
const noLockFiles = "-Daether.syncContext.named.factory=rwlock-local -Daether.syncContext.named.nameMapper=gav"

// common returns the arguments of every Maven command in a stage.
func common(turn plugins.Turn) []string {
	args := []string{"-B", "-Dstyle.color=never"}
	if turn.Layout.Deps != "" {
		args = append(args, "-Dmaven.repo.local="+repository(turn.Layout))
		if turn.Stage == plugins.Build {
			args = slices.Concat(args, []string{"-o"}, strings.Fields(noLockFiles))
		}
	}
	return append(args, turn.BuildArgs...)
}

// projectList limits a command to some modules and what they need. No modules means all.
func projectList(modules []string) []string {
	if len(modules) == 0 {
		return nil
	}
	return []string{"-pl", strings.Join(modules, ","), "-am"}
}

// record builds the selection, and collects its test executions in place of running them.
func record(turn plugins.Turn, sel selection) *plugins.Command {
	dir := path.Join(turn.Layout.Out, "maven")
	helper := jvm.Helper(turn, recorderSource, recorderComponents)
	// A build cache would skip the executions that are to be recorded.
	argv := slices.Concat([]string{"sh", "-c", recordScript, "sh", dir, program(turn, sel), helper, "-q", "-fae", "-Dmaven.build.cache.enabled=false"}, common(turn))
	argv = append(argv, projectList(sel.Modules)...)
	phase := "test"
	if sel.Failsafe {
		phase = "post-integration-test"                  // which stops what the set-up started
		argv = append(argv, "-Dmaven.javadoc.skip=true") // which no test needs, and which often fails on a newer JDK
	}
	return &plugins.Command{
		Argv: append(argv, phase), Dir: path.Join(turn.Layout.Root, turn.Project.Dir), Env: jvm.JavaEnv(turn),
		Write:   map[string]string{dir + "/Recorder.java": recorderSource, dir + componentsFile: recorderComponents},
		Collect: []string{plugins.Literal(dir) + "/records/*"},
	}
}

// building is the state of the build stage, once Maven has run.
type building struct {
	Preparation *jvm.Preparation
	Failures    []plugins.BuildFailure
	Reading     reading
	Outputs     []output
	Unusual     bool // it has a step or a folder that may not survive a rebuild
}

// A template is what a build leaves for Launch and Declare.
type template struct {
	Forks   []jvm.Fork
	Suite   json.RawMessage // which Launch need not decode
	Outputs []output
}

func build(turn plugins.Turn, sel selection) (plugins.Step, error) {
	if sel.Install {
		return install(turn), nil
	}
	if turn.Last == nil {
		run, err := withoutStale(turn, record(turn, sel))
		return plugins.Step{Run: run}, err
	}
	b, err := plugins.Unpack[building](turn.State)
	if err != nil {
		return plugins.Step{}, err
	}
	if b.Preparation == nil {
		if fault := faultIn(*turn.Last); fault != "" {
			return plugins.Step{Fault: fault}, nil
		}
		b.Preparation = &jvm.Preparation{}
		for _, file := range slices.Sorted(maps.Keys(turn.Last.Files)) {
			if path.Base(file) == "unusual" {
				b.Unusual = true
				continue
			}
			var e execution
			if err := json.Unmarshal(turn.Last.Files[file], &e); err != nil {
				return plugins.Step{}, fmt.Errorf("read Surefire's settings: %w", err)
			}
			b.Unusual = b.Unusual || !e.contained()
			b.Reading.Executions, b.Outputs = append(b.Reading.Executions, e), append(b.Outputs, output{e.Basedir, e.Target, e.TestClassesDirectory})
			if fork, ok := e.fork(turn, sel); ok {
				b.Preparation.Forks = append(b.Preparation.Forks, fork)
			}
		}
		if turn.Last.Failed() {
			b.Failures = []plugins.BuildFailure{failure(turn)}
		}
	}
	if run := b.Reading.next(turn, sel); run != nil {
		return plugins.Step{Run: run, State: plugins.Pack(b)}, nil
	}
	run, fault := b.Preparation.Next(turn)
	if run != nil || fault != "" {
		return plugins.Step{Run: run, State: plugins.Pack(b), Fault: fault}, nil
	}
	return plugins.Step{Built: plugins.Built{
		Template: plugins.Pack(template{b.Preparation.Forks, b.Reading.Suite, b.Outputs}), Failures: b.Failures, Rebuilds: !turn.Delay && !b.Unusual,
		LeftOut: append(b.Reading.LeftOut, b.Preparation.Delay.LeftOut...), Sites: b.Preparation.Delay.Sites,
	}}, nil
}

// install points a user's own mvn at what was fetched. Before 3.9 it ignores MAVEN_ARGS, but needs no network for releases that it has.
func install(turn plugins.Turn) plugins.Step {
	built := plugins.Built{Program: "java"}
	if turn.Layout.Deps != "" {
		built.Env = append(jvm.JavaEnv(turn), "MAVEN_ARGS=-o", "MAVEN_OPTS="+noLockFiles+" -Dmaven.repo.local="+repository(turn.Layout))
	}
	return plugins.Step{Built: built}
}
