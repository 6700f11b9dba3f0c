package pytest

import (
	"fmt"
	"path"
	"slices"

	"repro/lazy"
	"repro/plugins"
)

// A template is what a build leaves for Launch.
type template struct {
	Python string
	Env    []string
}

// A task is one command of a build, with what its failure means.
type task struct {
	plugins.Command
	remedy string // it is a fault
	unit   string // this does not build
}

var launcherSources = []string{"repro_launch.py", "repro_plugin.py", "repro_receipts.py"}

// unitOf names a project's tests as a whole.
func unitOf(dir string) string {
	if dir == "." {
		return "pytest"
	}
	return "pytest in " + dir
}

// notTheCode matches a failed install that says nothing about the project's code.
var notTheCode = lazy.MustCompile(`No matching distribution|requires a different Python|Python\.h: No such file|Temporary failure in name resolution|Network is unreachable|No space left`)

func build(turn plugins.Turn) (plugins.Step, error) {
	sel, err := plugins.Unpack[selection](turn.Project.Selection)
	if err != nil {
		return plugins.Step{}, err
	}
	done, err := plugins.Unpack[int](turn.State)
	if err != nil {
		return plugins.Step{}, err
	}
	t, tasks := onHost(turn, sel)
	if turn.Layout.Deps != "" {
		state, err := plugins.Unpack[fetched](turn.Fetched)
		if err != nil {
			return plugins.Step{}, err
		}
		t, tasks = inWorker(turn, state)
	}
	if last := turn.Last; last != nil && last.Failed() {
		text := last.StartErr + complaints(last.Log) + string(last.Stdout)
		switch failed := tasks[done-1]; {
		case failed.remedy != "":
			return plugins.Step{Fault: last.Ending(text) + "\n" + failed.remedy}, nil
		case failed.unit != "" && (last.Signal != "" || notTheCode().Match(last.Log)):
			return plugins.Step{Fault: last.Ending(text) + "\nThe project is built offline. Use a Python or an image that has what it needs"}, nil
		case failed.unit != "":
			failure := plugins.BuildFailure{Unit: failed.unit, Test: failed.unit, Message: last.Ending(text)}
			if len(turn.Project.Tests) == 1 {
				failure.Test = turn.Project.Tests[0]
			}
			return plugins.Step{Built: plugins.Built{Failures: []plugins.BuildFailure{failure}}}, nil
		}
	}
	if done < len(tasks) {
		run := tasks[done].Command
		run.Dir = path.Join(turn.Layout.Root, turn.Project.Dir)
		return plugins.Step{Run: &run, State: plugins.Pack(done + 1)}, nil
	}
	env := append(slices.Clone(t.Env), hashSeed)
	return plugins.Step{Built: plugins.Built{Template: plugins.Pack(t), Env: env, Program: t.Python, Rebuilds: true}}, nil
}

const findPytest = `import importlib.util, sys; sys.exit(None if importlib.util.find_spec("pytest") else sys.executable + " has no pytest")`

// onHost installs nothing. It only makes sure of pytest, whose absence is no result of a test.
func onHost(turn plugins.Turn, sel selection) (template, []task) {
	python := turn.Toolchain.Settings["python"]
	t := template{Python: python, Env: []string{"PATH=" + path.Dir(python) + ":$PATH"}}
	if sel.Install {
		return t, nil
	}
	return t, []task{{
		Argv:   []string{python, "-c", findPytest},
		Write:  scripts(turn.Layout, launcherSources...),
		remedy: "Activate the environment that you test in, or leave out the host arm with --host-count 0",
	}}
}

// addSources stands in for an install of the folder $1, for a project that turns out to be no package.
const addSources = `
import os, sys, sysconfig
src = os.path.join(sys.argv[1], "src")
with open(os.path.join(sysconfig.get_path("purelib"), "repro.pth"), "a") as file:
    print(src if os.path.isdir(src) else sys.argv[1], file=file)
`

var usualTest = lazy.MustCompile(`(^|/)(test_[^/]*|[^/]*_test|conftest)\.py$`)

func inWorker(turn plugins.Turn, state fetched) (template, []task) {
	layout := turn.Layout
	venv, wheels := path.Join(layout.Out, "venv"), path.Join(store(layout), state.Wheels)
	python := path.Join(venv, "bin/python")
	t := template{Python: python, Env: []string{"VIRTUAL_ENV=" + venv, "PATH=" + path.Dir(python) + ":$PATH"}}
	if !turn.InImage && len(turn.Toolchain.Bin) > 0 {
		t.Env = append(t.Env, "REPRO_PYTEST_HIDE="+turn.Toolchain.Bin[0])
	}
	install := []string{python, "-m", "pip", "--isolated", "install", "--quiet", "--disable-pip-version-check", "--no-cache-dir", "--no-index", "--no-deps"}
	tasks := []task{{
		Argv:   append([]string{basePython(turn), script(layout, "repro_venv.py"), venv, path.Join(wheels, "run"), path.Join(layout.Cache, "pytest")}, install...),
		Write:  scripts(layout, append([]string{"repro_venv.py", "repro_warm.py"}, launcherSources...)...),
		remedy: "No virtual environment could be made. Python needs its venv module, which Debian packages as python3-venv",
	}}
	warm := []string{python, script(layout, "repro_warm.py")}
	if turn.InImage {
		warm = append(warm, "--stdlib")
	}
	for _, l := range state.Locals {
		dir := path.Join(layout.Root, l.Dir)
		// As in a developer's environment, tests and the package then see the same files.
		editable := slices.Concat(install, []string{"--use-pep517", "--find-links", path.Join(wheels, "build"), "--editable", dir})
		switch warm = append(warm, dir); {
		case l.Required:
			tasks = append(tasks, task{Argv: editable, Env: t.Env, unit: unitOf(turn.Project.Dir)})
		case l.Buildable:
			either := fmt.Sprintf(`dir=$1; shift; "$@" || "$1" -c '%s' "$dir"`, addSources)
			tasks = append(tasks, task{Argv: slices.Concat([]string{"sh", "-c", either, "sh", dir}, editable), Env: t.Env})
		case l.Dir != turn.Project.Dir:
			tasks = append(tasks, task{Argv: []string{python, "-c", addSources, dir}})
		}
	}
	if len(turn.Edited) > 0 {
		// An install may read a package's code, as for its version, and reads no test.
		if tasks = tasks[1:]; !slices.ContainsFunc(turn.Edited, func(file string) bool { return !usualTest().MatchString(file) }) {
			tasks = nil
		}
		warm = append(warm[:2], "--edited")
		for _, file := range turn.Edited {
			warm = append(warm, path.Join(layout.Root, file))
		}
	}
	return t, append(tasks, task{Argv: warm, Env: t.Env})
}
