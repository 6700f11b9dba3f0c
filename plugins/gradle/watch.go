package gradle

import (
	"encoding/json"
	"html"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"repro/lazy"
	"repro/plugins"
	"repro/plugins/jvm"
)

const taskOperation = "org.gradle.api.internal.tasks.execution.ExecuteTaskBuildOperation"

// watch has Gradle trace how each task ends. Unlike an init script, that needs no argument
// and no other Gradle home, and it works when the configuration cache is reused.
func (s stage) watch() (plugins.Step, error) {
	filter, err := plugins.Unpack[jvm.Filter](s.Project.Filter)
	if err != nil || s.session(filter).Elsewhere { // the variable is left to that build
		return plugins.Step{}, err
	}
	const trace = "-Dorg.gradle.internal.operations.trace"
	options := []string{trace + "=" + s.tracePrefix(), trace + ".tree=false", trace + ".filter=" + taskOperation + "Details;" + taskOperation + "Result"}
	if _, direct := argumentsIn(s.Subject.Argv); !direct && len(s.Subject.Argv) > 0 {
		// Only Gradle's own JVM can tell what a script passed to it.
		options = append(options, "-XX:+IgnoreUnrecognizedVMOptions", "-XX:+UnlockDiagnosticVMOptions", "-XX:+LogVMOutput", "-XX:LogFile="+path.Join(s.Layout.Out, "gradle-client-%p.log"))
	}
	quoted := each(options, func(option string) string { return "'" + strings.ReplaceAll(option, "'", `'"'"'`) + "'" })
	return plugins.Step{Watching: plugins.Watching{
		Usual: []plugins.Command{s.usual(filter)},
		Env:   []string{"GRADLE_OPTS=" + strings.TrimSpace(os.Getenv("GRADLE_OPTS")+" "+strings.Join(quoted, " "))},
	}}, nil
}

func (s stage) tracePrefix() string { return path.Join(s.Layout.Out, "gradle-tasks") }

// usual is `gradle test`, in the subproject if the target is one.
func (s stage) usual(filter jvm.Filter) plugins.Command {
	run := plugins.Command{Argv: slices.Concat(s.usersGradle(), s.Tasks, s.BuildArgs), Dir: s.dir()}
	if len(s.Tasks) == 0 {
		run.Argv = append(run.Argv, "test")
	}
	if len(filter.Folders) == 1 && plugins.Within(s.Project.Dir, filter.Folders[0]) {
		dir := path.Join(s.Layout.Root, filter.Folders[0])
		if own, _ := filepath.Glob(plugins.Literal(dir) + "/build.gradle*"); len(own) > 0 {
			run.Dir = dir
		}
	}
	return run
}

// executed is the outcome of a task whose actions ran. The others are Gradle's words, such as UP-TO-DATE.
const executed = "executed"

// outcomesIn reads a trace, and returns how each task of the root build ended.
func outcomesIn(trace string) map[string]string {
	started, outcomes := map[int64]string{}, map[string]string{}
	for line := range strings.Lines(trace) {
		var record struct {
			ID               int64
			DetailsClassName string
			Details          struct{ BuildPath, TaskPath string }
			Result           *struct{ SkipMessage string }
		}
		if json.Unmarshal([]byte(line), &record) != nil {
			continue
		}
		if record.DetailsClassName == taskOperation+"Details" && record.Details.BuildPath == ":" {
			started[record.ID], outcomes[record.Details.TaskPath] = record.Details.TaskPath, executed
		} else if task, ok := started[record.ID]; ok && record.Result != nil && record.Result.SkipMessage != "" {
			outcomes[task] = record.Result.SkipMessage
		}
	}
	return outcomes
}

// A session is what is known of the Gradle commands that an audit judges.
type session struct {
	invocation // its Dir is absolute
	// Program starts the Gradle that the command used. Another version would disturb its record of what is up to date.
	Program []string
	// Outcomes is nil if Gradle left no trace.
	Outcomes map[string]string
	// Several is set if a script started Gradle more than once. The trace is then that of the last start.
	Several bool
	// Elsewhere is set if the command is for another build.
	Elsewhere, Failed bool

	From    string   // the path of the project in Dir
	Reached []string // the Test tasks that have an outcome
}

var clientCommand = lazy.MustCompile(`<command>\n.*?(?:\.jar|Main) (.*)\n`)

// session reads the command, and what watch had Gradle leave.
func (s stage) session(filter jvm.Filter) session {
	found := session{Program: s.usersGradle(), Failed: s.Subject.Failed}
	if s.Subject.Existing {
		return found
	}
	run := plugins.Command{Argv: s.Subject.Argv, Dir: path.Join(s.Layout.Root, s.Subject.Dir)}
	if len(run.Argv) == 0 {
		run = s.usual(filter)
	}
	args, direct := argumentsIn(run.Argv)
	if direct && len(s.Subject.Argv) > 0 {
		found.Program = run.Argv[:len(run.Argv)-len(args)]
	} else if !direct {
		logs, _ := filepath.Glob(plugins.Literal(s.Layout.Out) + "/gradle-client-*.log")
		for _, log := range logs {
			data, _ := os.ReadFile(log)
			if _, err := exec.LookPath("gradle"); err == nil && !strings.Contains(string(data), "gradle-wrapper.jar") {
				found.Program = []string{"gradle"}
			}
			args = append(args, strings.Fields(html.UnescapeString(group(clientCommand(), string(data))))...)
		}
		found.Several = len(logs) > 1
	}
	found.invocation = parseInvocation(args)
	moved := found.Dir != ""
	if !path.IsAbs(found.Dir) {
		found.Dir = path.Join(run.Dir, found.Dir)
	}
	found.Elsewhere = direct && moved && !plugins.Within(realPath(s.dir()), realPath(found.Dir))
	if trace, err := os.ReadFile(s.tracePrefix() + "-log.txt"); err == nil {
		found.Outcomes = outcomesIn(string(trace))
	}
	return found
}
