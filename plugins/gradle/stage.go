package gradle

import (
	"embed"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"repro/plugins"
	"repro/plugins/jvm"
)

//go:embed scripts
var scripts embed.FS

func script(name string) string {
	text, err := scripts.ReadFile("scripts/" + name)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// A stage is one turn, with what it is about.
type stage struct {
	plugins.Turn
	selection
}

// A plan is what the init scripts are told.
type plan struct {
	Root       string              `json:"root"`
	Results    string              `json:"results"`
	Tasks      []string            `json:"tasks"`
	Install    bool                `json:"install"`
	Fetching   bool                `json:"fetching"`
	Offline    bool                `json:"offline"`
	Rebuilding bool                `json:"rebuilding"`
	Mirrors    map[string][]string `json:"mirrors"`
}

func ownDir(parent string, names ...string) string {
	return path.Join(append([]string{parent, "gradle"}, names...)...)
}

func (s stage) dir() string { return path.Join(s.Layout.Root, s.Project.Dir) }

// step calls a function of steps.sh.
func (s stage) step(env []string, args ...string) *plugins.Command {
	steps := ownDir(s.Layout.Out, "steps.sh")
	return &plugins.Command{Argv: append([]string{"sh", steps}, args...), Dir: s.dir(), Env: env, Write: map[string]string{steps: script("steps.sh")}}
}

// usersGradle is the command that the user would type.
func (s stage) usersGradle() []string {
	if s.Wrapper == "" {
		return []string{"gradle"}
	}
	return []string{"sh", path.Join(s.Layout.Root, s.Wrapper)}
}

// initScripts returns the files of the named scripts and of their plan, in a folder.
func (s stage) initScripts(dir string, p plan, names ...string) map[string]string {
	p.Root, p.Results, p.Tasks, p.Install = s.Layout.Root, ownDir(s.Layout.Out, "results"), s.Tasks, s.Install
	files := map[string]string{path.Join(dir, "plan.json"): string(plugins.Pack(p))}
	if len(p.Mirrors) > 0 || p.Fetching && len(s.usersInitScripts()) > 0 {
		names = append(names, "mirrors.gradle")
	}
	for _, name := range names {
		files[path.Join(dir, name)] = script(name)
	}
	return files
}

func (s stage) usersInitScripts() (files []string) {
	for _, pattern := range []string{"init.gradle*", "init.d/*.gradle*"} {
		found, _ := filepath.Glob(path.Join(plugins.Literal(s.Toolchain.Settings[userHomeSetting]), pattern))
		files = append(files, found...)
	}
	return files
}

// plainly configures the whole build, as the init scripts need, and keeps its messages readable.
var plainly = []string{
	"--no-scan", "--console=plain", "--warning-mode=none",
	"--no-configuration-cache", "--no-configure-on-demand", "-Dorg.gradle.unsafe.isolated-projects=false", "-Dorg.gradle.isolated-projects=false",
}

// flags are those of the Gradle commands of a run. Nothing may outlive such a command.
func (s stage) flags() []string {
	return slices.Concat([]string{"--no-daemon", "--no-watch-fs"}, plainly, s.BuildArgs)
}

// read is the command that builds and describes the Test tasks.
func (s stage) read(gradle, env []string, p plan, more ...string) *plugins.Command {
	run := s.describe("read.gradle", p, slices.Concat(gradle, []string{"reproRead", "--continue"}, more))
	if !s.setsJVMArgs() { // these are Gradle's defaults
		run.Argv = append(run.Argv, "-Dorg.gradle.jvmargs=-Xmx512m -XX:MaxMetaspaceSize=384m -XX:+UseSerialGC "+jvm.Brief)
	}
	run.Argv, run.Env = append(run.Argv, s.flags()...), append(jvm.JavaEnv(s.Turn), env...)
	return run
}

// describe adds to a command a script that describes Test tasks. Its result is for readingOf.
func (s stage) describe(name string, p plan, argv []string) *plugins.Command {
	dir := ownDir(s.Layout.Out, "init")
	files := s.initScripts(dir, p, name)
	files[path.Join(dir, name)] += "\n" + script("selects.gradle")
	for _, file := range slices.Sorted(maps.Keys(files)) {
		if path.Ext(file) == ".gradle" {
			argv = append(argv, "--init-script", file)
		}
	}
	return &plugins.Command{Argv: argv, Dir: s.dir(), Write: files, Collect: []string{plugins.Literal(ownDir(s.Layout.Out, "results")) + "/*"}}
}

func (s stage) setsJVMArgs() bool {
	return strings.Contains(os.Getenv("GRADLE_OPTS"), "org.gradle.jvmargs") ||
		slices.ContainsFunc([]string{filepath.Join(s.Source, s.Project.Dir), s.Toolchain.Settings[userHomeSetting]}, func(dir string) bool {
			text, _ := os.ReadFile(filepath.Join(dir, "gradle.properties"))
			return strings.Contains(string(text), "org.gradle.jvmargs")
		})
}

// A reading is what the init scripts reported.
type reading struct {
	Distribution string
	Tasks        []task
	Mirrors      map[string][]string
	Strays       []string // files of tests that no source set holds
	Plain        bool     // no task would leave anything stale in a rebuild
	// Complete is set if every Test task was reached. Gradle may still have failed, in a task that follows tests.
	Complete bool
}

func readingOf(result plugins.Result) (r reading, err error) {
	projects, done := -1, 0
	for name, data := range result.Files {
		switch path.Ext(name) {
		case ".distribution":
			err = json.Unmarshal(data, &r.Distribution)
		case ".mirrors":
			err = json.Unmarshal(data, &r.Mirrors)
		case ".plain":
			err = json.Unmarshal(data, &r.Plain)
		case ".projects":
			err = json.Unmarshal(data, &projects)
		case ".stray":
			r.Strays = append(r.Strays, "")
			err = json.Unmarshal(data, &r.Strays[len(r.Strays)-1])
		case ".done":
			done++
		case ".fork":
			r.Tasks = append(r.Tasks, task{})
			err = json.Unmarshal(data, &r.Tasks[len(r.Tasks)-1])
		}
		if err != nil {
			return r, fmt.Errorf("read %s from Gradle: %w", name, err)
		}
	}
	slices.SortFunc(r.Tasks, func(a, b task) int { return strings.Compare(a.Unit, b.Unit) })
	r.Complete = done == projects
	return r, nil
}
