package pytest

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"repro/plugins"
)

// A plan tells repro_fetch.py what to download.
type plan struct {
	Choices  []choice      `json:"choices"` // best first
	Options  []string      `json:"options"`
	Packages []buildSystem `json:"packages"`
	Dynamic  bool          `json:"dynamic"` // an earlier download of the same plan may not serve
	Digest   string        `json:"digest"`
}

type buildSystem struct {
	Dir         string   `json:"dir"`
	Requires    []string `json:"requires"`
	Backend     string   `json:"backend"`
	BackendPath []string `json:"backend_path"`
}

// fetched is the state of the fetch stage.
type fetched struct {
	Locals  []*local
	Wheels  string // a folder of the store
	Dynamic bool   // as in its plan
}

func store(layout plugins.Layout) string { return path.Join(layout.Deps, "pytest") }

// listFiles prints the checkout's files. The developer's tree has more, which must declare nothing.
const listFiles = `
import os, sys
for folder, folders, files in os.walk("."):
    folders[:] = [name for name in folders if name != ".git"]
    for name in files:
        sys.stdout.buffer.write(os.fsencode(os.path.join(folder, name)[2:]) + b"\0")
`

const downloadRemedy = "Check that pip can install the project's dependencies. A container gets your index's address and no credential: " +
	"list those under `fetch` in repro.yaml. To choose what is installed, pass --build-arg='-r FILE' or --build-arg='.[EXTRA]'"

func fetch(turn plugins.Turn) (plugins.Step, error) {
	layout, last := turn.Layout, turn.Last
	switch {
	case last == nil:
		return plugins.Step{Run: &plugins.Command{Argv: []string{basePython(turn), "-I", "-c", listFiles}, Dir: layout.Root}}, nil
	case last.StartErr != "":
		return plugins.Step{Fault: last.StartErr + "\nUse an image that has Python 3"}, nil
	case last.Failed():
		return plugins.Step{Fault: "pip could not download the dependencies: " + last.Ending(complaints(last.Log)) + "\n" + downloadRemedy}, nil
	case turn.State != nil:
		state, err := plugins.Unpack[fetched](turn.State)
		state.Wheels = string(lastLine(last.Stdout))
		step := plugins.Step{State: plugins.Pack(state)}
		if !state.Dynamic {
			step.Code = plugins.Code{Match: `\.py$`, Except: `(^|/)setup\.py$`}
		}
		return step, err
	}
	files := plugins.Set(strings.Split(string(last.Stdout), "\x00"))
	p, widest := makePlan(checkout{files: files, read: func(name string) (string, bool) {
		if _, ok := slices.BinarySearch(files, name); !ok {
			return "", false
		}
		data, err := os.ReadFile(path.Join(turn.Source, name))
		return string(data), err == nil
	}}, turn.Project.Dir, turn.BuildArgs)
	if len(widest.problems) > 0 {
		return plugins.Step{Fault: strings.Join(widest.problems, "\n") + "\nMend that; `git add -N` brings a new file into the checkout"}, nil
	}
	run := &plugins.Command{
		Argv: []string{basePython(turn), script(layout, "repro_fetch.py"), path.Join(layout.Out, "plan.json"), store(layout)},
		Dir:  path.Join(layout.Root, turn.Project.Dir), Write: scripts(layout, "repro_fetch.py"), Env: []string{"PIP_REQUIRE_VIRTUALENV=0"},
	}
	run.Write[path.Join(layout.Out, "plan.json")] = string(plugins.Pack(p))
	if turn.InImage { // there, pip ranks this below whatever `fetch` lists
		run.Write[path.Join(layout.Out, "pip/pip.conf")] = publicIndexes(turn.Toolchain.Settings)
		run.Env = append(run.Env, "XDG_CONFIG_DIRS="+layout.Out)
	}
	return plugins.Step{Run: run, State: plugins.Pack(fetched{Locals: widest.locals, Dynamic: p.Dynamic})}, nil
}

// makePlan asks for all that the tests may need. Sets that were never meant to be
// installed together can contradict each other, so it also offers narrower choices.
func makePlan(c checkout, project string, args []string) (p plan, widest *needs) {
	for _, b := range []breadth{{tests: true, dev: true, locked: true}, {tests: true, dev: true}, {tests: true}} {
		n := gather(c, project, b, args)
		if widest = cmp.Or(widest, n); !slices.ContainsFunc(p.Choices, func(other choice) bool { return reflect.DeepEqual(other, n.choice) }) {
			p.Choices = append(p.Choices, n.choice)
		}
	}
	p.Options, p.Dynamic = widest.options, widest.dynamic
	for _, l := range widest.locals {
		if !l.Buildable {
			continue
		}
		declared := l.manifest.at("build-system")
		system := buildSystem{Dir: widest.fromProject(l.Dir), Requires: declared.texts("requires"), Backend: declared.text("build-backend"), BackendPath: declared.texts("backend-path")}
		if system.Backend == "" { // pip's default
			system.Backend, system.Requires = "setuptools.build_meta:__legacy__", append(system.Requires, "setuptools>=40.8.0", "wheel")
		}
		p.Packages = append(p.Packages, system)
	}
	p.Digest = fmt.Sprintf("%x", sha256.Sum256(plugins.Pack(p)))
	return p, widest
}

// complaints keeps the lines of pip's output that say what went wrong.
func complaints(log []byte) string {
	lines := slices.DeleteFunc(strings.Split(string(log), "\n"), func(line string) bool {
		line = strings.TrimSpace(line)
		return line == "" || slices.ContainsFunc([]string{"note:", "hint:", "[notice]", "×", "│", "╰", "[end of output]", "WARNING: Running pip", "error: subprocess-exited"}, func(start string) bool {
			return strings.HasPrefix(line, start)
		})
	})
	for i, line := range lines { // one may list every version that was ever published
		lines[i] = strings.ToValidUTF8(line[:min(len(line), 400)], "")
	}
	return strings.Join(lines, "\n")
}

// relative spells one path of the repository from another.
func relative(from, to string) string {
	rel, _ := filepath.Rel(from, to)
	return rel
}
