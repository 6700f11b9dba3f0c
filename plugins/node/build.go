package node

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"repro/lazy"
	"repro/plugins"
)

// lastLines keeps the end of what a command printed. pnpm and Yarn report errors on standard output.
func lastLines(r plugins.Result) string {
	lines := strings.Split(strings.TrimSpace(r.StartErr+string(r.Stdout)+string(r.Log)), "\n")
	return strings.Join(lines[max(0, len(lines)-30):], "\n")
}

// A template is what a build leaves for Launch.
type template struct {
	Node  string
	Tools []struct{ Program, Version string } // the runner of each suite
	// Loaders are the files of Yarn's Plug'n'Play, which stand in for node_modules.
	Loaders []string
	// Settings holds how the runner starts in each suite's folder. A build on the host leaves that to the audit.
	Settings map[string][]start `json:",omitempty"`
}

// building is the state of the build stage.
type building struct {
	Done     int
	Template template
	Failures []plugins.BuildFailure
}

// A task is one command of a build, and what to make of its result.
type task struct {
	run  *plugins.Command
	take func(plugins.Result) (fault string)
}

// A builder plans a build afresh on each turn, from what its state knows by then.
type builder struct {
	Driver
	*building
	selection
	turn plugins.Turn
}

func (d Driver) build(turn plugins.Turn, sel selection) (plugins.Step, error) {
	state, err := plugins.Unpack[building](turn.State)
	if err != nil {
		return plugins.Step{}, err
	}
	b := builder{d, &state, sel, turn}
	if turn.Last != nil {
		if fault := b.tasks()[b.Done].take(*turn.Last); fault != "" {
			return plugins.Step{Fault: fault}, nil
		}
		b.Done++
	} else if b.onHost() && !sel.Install.Empty && !installed(turn.Source, sel.Install.Dir) {
		return plugins.Step{Fault: b.notInstalled("the dependencies of "+path.Join(sel.Install.Dir, manifestName)+" are", sel.Install.Dir)}, nil
	}
	if tasks := b.tasks(); b.Done < len(tasks) && len(b.Failures) == 0 {
		return plugins.Step{Run: tasks[b.Done].run, State: plugins.Pack(state)}, nil
	}
	built := plugins.Built{Template: plugins.Pack(b.Template), Failures: b.Failures, Rebuilds: !sel.Install.ReadsCode && len(b.scripts()) == 0}
	if sel.Command != "" {
		// npx must not download what the project does not declare.
		built.Program, built.Env = b.Template.Node, append(b.Template.env(turn.Layout, sel.Install, sel.Command, nil), "npm_config_yes=false")
	}
	return plugins.Step{Built: built}, nil
}

func (b builder) onHost() bool { return b.turn.Layout.Deps == "" }

func installed(root, dir string) bool {
	return slices.ContainsFunc([]string{"node_modules", ".pnp.cjs", ".pnp.js"}, func(name string) bool {
		_, err := os.Stat(filepath.Join(root, dir, name))
		return err == nil
	})
}

func (b builder) notInstalled(what, dir string) string {
	if b.onHost() {
		return fmt.Sprintf("%s not installed\nRun `%s install`, or leave the host out with --host-count 0", what, b.Install.program())
	}
	return fmt.Sprintf("%s not installed by a clean install\nAdd it to the devDependencies of %s", what, path.Join(dir, manifestName))
}

// scripts build something of the project's own.
func (b builder) scripts() (tasks []task) {
	for _, name := range b.turn.BuildArgs {
		tasks = append(tasks, b.script(b.Install.Dir, joinWords([]string{b.Install.program(), "run", name})))
	}
	for _, s := range b.Suites {
		for _, line := range s.Before {
			tasks = append(tasks, b.script(s.Dir, line))
		}
	}
	return tasks
}

var onlyTests = lazy.MustCompile(`\.(test|spec)\.\w+$`)

func (b builder) tasks() (tasks []task) {
	if !b.onHost() && len(b.turn.Edited) == 0 {
		for _, line := range b.Install.commands(b.turn.Layout, true) {
			tasks = append(tasks, task{b.Install.command(b.turn, b.Install.Dir, line), b.takeInstall})
		}
		tasks = append(tasks, b.scripts()...)
	}
	// A runner's cache does not see all that a transform depends on, such as the transformer's own code.
	if slices.ContainsFunc(b.turn.Edited, func(file string) bool { return !onlyTests().MatchString(file) }) {
		tasks = append(tasks, task{&plugins.Command{Argv: []string{"rm", "-rf", cacheDir(b.turn.Layout)}}, func(r plugins.Result) string {
			if r.Failed() {
				return "the runner's cache could not be emptied: " + lastLines(r)
			}
			return ""
		}})
	}
	tasks = append(tasks, b.findLoaders(), b.locate())
	for i, tool := range b.Template.Tools {
		if !b.onHost() && tool.Program != "" {
			tasks = append(tasks, b.readSettings(b.Suites[i], tool.Program))
		}
		if (b.Transforms || len(b.turn.Edited) == 0) && !b.onHost() && tool.Program != "" {
			l := launcher{b.Driver, b.Template, b.selection, b.turn.Layout}
			run := l.command(i, plan{Task: "warm"}, nil)
			for j, arg := range run.Argv {
				run.Argv[j] = strings.ReplaceAll(arg, plugins.SeedPlaceholder, "1")
			}
			// Whatever goes wrong here, an attempt will meet and report.
			tasks = append(tasks, task{&run, func(plugins.Result) string { return "" }})
		}
	}
	return tasks
}

var compilerError = lazy.MustCompile(`\berror TS\d+`)

func (b builder) takeInstall(r plugins.Result) (fault string) {
	switch log := lastLines(r); {
	case !r.Failed():
	case compilerError().MatchString(log): // from the project's own prepare script
		b.fail(b.Install.Dir, log)
	default:
		return fmt.Sprintf("`%s install` failed offline:\n%s\nAn install script cannot download anything, and an addon needs python3, make and a C++ compiler", b.Install.program(), log)
	}
	return ""
}

func (b builder) fail(dir, message string) {
	b.Failures = append(b.Failures, plugins.BuildFailure{Unit: b.unit(dir), Test: b.unit(dir), Message: message})
}

func (b builder) script(dir, line string) task {
	return task{b.Install.command(b.turn, dir, line), func(r plugins.Result) string {
		if r.Failed() {
			b.fail(dir, line+"\n"+lastLines(r))
		}
		return ""
	}}
}

// findLoaders also writes the scripts.
func (b builder) findLoaders() task {
	dir := path.Join(b.turn.Layout.Root, b.Install.Dir)
	run := &plugins.Command{Argv: []string{"ls", "-A"}, Dir: dir, Write: written(b.turn.Layout, scripts, b.Scripts)}
	return task{run, func(r plugins.Result) string {
		for name := range strings.Lines(string(r.Stdout)) {
			if name = strings.TrimSpace(name); slices.Contains([]string{".pnp.cjs", ".pnp.js", ".pnp.loader.mjs"}, name) {
				b.Template.Loaders = append(b.Template.Loaders, path.Join(dir, name))
			}
		}
		return ""
	}}
}

func (b builder) locate() task {
	layout := b.turn.Layout
	run := &plugins.Command{
		Argv: []string{"node", path.Join(scriptsDir(layout), "locate.cjs"), b.Name},
		Dir:  path.Join(layout.Root, b.Install.Dir), Env: b.Template.env(layout, b.Install, b.Install.Dir, nil),
	}
	for _, s := range b.Suites {
		run.Argv = append(run.Argv, path.Join(layout.Root, s.Dir))
	}
	return task{run, func(r plugins.Result) string {
		if r.Failed() || json.Unmarshal(r.Stdout, &b.Template) != nil {
			return "Node does not start: " + lastLines(r)
		}
		for _, tool := range b.Template.Tools {
			if tool.Program != "" { // a suite that lacks it matters only if it is launched
				return ""
			}
		}
		if len(b.Suites) > 0 {
			return b.notInstalled(b.Name+" is", b.Suites[0].Dir)
		}
		return ""
	}}
}

// readSettings keeps what an audit needs of the configuration, which the host may be unable to load.
func (b builder) readSettings(s suite, program string) task {
	layout := b.turn.Layout
	run := b.settingsCommand(layout, s, b.Template.start(s, program, "--require="+watchScript(layout)), nil)
	run.Env = append(b.Template.env(layout, b.Install, s.Dir, s.Env), run.Env...)
	return task{run, func(r plugins.Result) string {
		if b.Template.Settings == nil {
			b.Template.Settings = map[string][]start{}
		}
		b.Template.Settings[s.Dir] = startsIn(r.Files, layout.Root)
		return ""
	}}
}
