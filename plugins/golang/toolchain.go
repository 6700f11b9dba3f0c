package golang

import (
	"encoding/json"
	"fmt"
	"go/version"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"repro/plugins"
	"repro/profiles"
)

// oldest is the first release that compiles several packages' tests in one command.
const oldest = "go1.21"

// goCommand runs the go command in a module. Unlike Dir, -C leaves a missing
// folder for go to report, so a start error always means that go is missing.
func goCommand(program string, layout plugins.Layout, dir string, env []string, args ...string) *plugins.Command {
	return &plugins.Command{Argv: append([]string{program, "-C", path.Join(layout.Root, dir)}, args...), Dir: layout.Root, Env: env}
}

// probe asks each module for its toolchain, which its go.mod may choose, and keeps the newest.
func probe(turn plugins.Turn, sel selection) (plugins.Step, error) {
	state, err := plugins.Unpack[struct {
		Asked int
		Env   map[string]string
	}](turn.State)
	if err != nil {
		return plugins.Step{}, err
	}
	if last := turn.Last; last != nil {
		var env map[string]string
		if last.Failed() || json.Unmarshal(last.Stdout, &env) != nil {
			return plugins.Step{Fault: fmt.Sprintf("`go env` failed: %s%s\nInstall Go 1.21 or later and put it on PATH", last.StartErr, last.Log)}, nil
		}
		env["GOVERSION"] = regexp.MustCompile(`go1[\w.]*`).FindString(env["GOVERSION"])
		if version.Compare(env["GOVERSION"], state.Env["GOVERSION"]) > 0 {
			state.Env = env
		}
	}
	if state.Asked < len(sel.Modules) {
		dir := sel.Modules[state.Asked].Dir
		state.Asked++
		run := goCommand("go", turn.Layout, dir, nil, "env", "-json", "GOVERSION", "GOROOT", "GOMODCACHE", "GOPROXY", "GOFLAGS")
		return plugins.Step{Run: run, State: plugins.Pack(state)}, nil
	}
	release, root := state.Env["GOVERSION"], state.Env["GOROOT"]
	if version.Compare(release, oldest) < 0 {
		return plugins.Step{Fault: fmt.Sprintf("repro needs %s or later, and found %q", oldest, release)}, nil
	}
	return plugins.Step{Toolchain: plugins.Toolchain{
		Version: release, Dirs: []string{root}, Bin: []string{path.Join(root, "bin")}, Images: images(release), Settings: state.Env,
	}}, nil
}

// images names the official images of a release. Each Go version is published on two Debian releases.
func images(release string) map[string][]string {
	older, newer := "-bookworm", "-trixie"
	if version.Compare(version.Lang(release), "go1.25") < 0 {
		older, newer = "-bullseye", "-bookworm"
	}
	tags := func(variants ...string) (names []string) {
		for _, variant := range variants {
			for _, v := range slices.Compact([]string{release, version.Lang(release)}) {
				names = append(names, "golang:"+strings.TrimPrefix(v, "go")+variant)
			}
		}
		return names
	}
	return map[string][]string{
		profiles.LibcDefault: tags("", newer, older), profiles.LibcMusl: tags("-alpine"),
		profiles.LibcOldGlibc: tags(older), profiles.LibcNewGlibc: tags(newer),
	}
}

// fetched is the state of the fetch stage. A failed download is not yet a
// fault: a module may list what none of the selected tests imports.
type fetched struct {
	Done     int
	Problems string
}

func fetch(turn plugins.Turn, sel selection) (plugins.Step, error) {
	state, err := plugins.Unpack[fetched](turn.State)
	if err != nil {
		return plugins.Step{}, err
	}
	if last := turn.Last; last != nil && last.Failed() {
		state.Problems += last.StartErr + string(last.Log)
	}
	settings := turn.Toolchain.Settings
	// The user's module cache serves as the first proxy. go.sum vouches for what it gives.
	own := url.URL{Scheme: "file", Path: path.Join(settings["GOMODCACHE"], "cache/download")}
	env := []string{"GOMODCACHE=" + moduleCache(turn.Layout), "GOPROXY=" + own.String() + "," + settings["GOPROXY"], "GOTOOLCHAIN=local"}
	for state.Done < len(sel.Modules) {
		m := sel.Modules[state.Done]
		if state.Done++; m.Fetch {
			run := goCommand(path.Join(settings["GOROOT"], "bin/go"), turn.Layout, m.Dir, env, "mod", "download", "-modcacherw")
			return plugins.Step{Run: run, State: plugins.Pack(state)}, nil
		}
	}
	return plugins.Step{State: plugins.Pack(state)}, nil
}

func moduleCache(layout plugins.Layout) string { return path.Join(layout.Deps, "go") }

// offline is the environment of builds and tests in a worker. The host arm needs none.
func offline(layout plugins.Layout) []string {
	if layout.Deps == "" {
		return nil
	}
	return []string{"GOMODCACHE=" + moduleCache(layout), "GOPROXY=off", "GOSUMDB=off", "GOTOOLCHAIN=local"}
}
