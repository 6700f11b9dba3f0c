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
func goCommand(program string, layout plugins.Layout, m module, env []string, args ...string) *plugins.Command {
	return &plugins.Command{Argv: append([]string{program, "-C", path.Join(layout.Root, m.Dir)}, args...), Dir: layout.Root, Env: append(m.env(), env...)}
}

var releaseName = regexp.MustCompile(`go1[\w.]*`)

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
		if last.Failed() {
			return plugins.Step{Fault: fmt.Sprintf("`go env` failed: %s%s\nInstall Go 1.21 or later and put it on PATH", last.StartErr, last.Log)}, nil
		}
		var env map[string]string
		if err := json.Unmarshal(last.Stdout, &env); err != nil {
			return plugins.Step{}, fmt.Errorf("read `go env`: %w", err)
		}
		env["GOVERSION"] = releaseName.FindString(env["GOVERSION"])
		if version.Compare(env["GOVERSION"], state.Env["GOVERSION"]) > 0 {
			state.Env = env
		}
	}
	if state.Asked < len(sel.Modules) {
		m := sel.Modules[state.Asked]
		state.Asked++
		run := goCommand("go", turn.Layout, m, nil, "env", "-json", "GOVERSION", "GOROOT", "GOMODCACHE", "GOFLAGS")
		return plugins.Step{Run: run, State: plugins.Pack(state)}, nil
	}
	release, root := state.Env["GOVERSION"], state.Env["GOROOT"]
	if version.Compare(release, oldest) < 0 {
		return plugins.Step{Fault: fmt.Sprintf("repro needs %s or later, and found %q", oldest, release)}, nil
	}
	return plugins.Step{Toolchain: plugins.Toolchain{
		Version: release, Dirs: []string{root}, Bin: []string{path.Join(root, "bin")}, Images: images(release), Settings: state.Env,
		FetchReads: []string{"go.mod", "go.sum", "go.work", "go.work.sum"},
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
	Module   int
	Online   bool
	Problems string
}

// fetch takes each module's dependencies from the user's module cache, for which
// go.sum vouches, and only if some are missing there from the user's proxies.
func fetch(turn plugins.Turn, sel selection) (plugins.Step, error) {
	state, err := plugins.Unpack[fetched](turn.State)
	if err != nil {
		return plugins.Step{}, err
	}
	if last := turn.Last; last != nil {
		if last.Failed() && state.Online {
			state.Problems += last.StartErr + string(last.Log)
		}
		if state.Online = last.Failed() && !state.Online; !state.Online {
			state.Module++
		}
	}
	for state.Module < len(sel.Modules) && !sel.Modules[state.Module].Fetch {
		state.Module++
	}
	step, settings := plugins.Step{State: plugins.Pack(state)}, turn.Toolchain.Settings
	if state.Problems == "" {
		step.Code.Match = `\.go$`
	}
	if state.Module < len(sel.Modules) {
		env := []string{"GOMODCACHE=" + moduleCache(turn.Layout), "GOTOOLCHAIN=local"}
		if !state.Online {
			own := url.URL{Scheme: "file", Path: path.Join(settings["GOMODCACHE"], "cache/download")}
			env = append(env, "GOPROXY="+own.String(), "GONOPROXY=none")
		}
		step.Run = goCommand(path.Join(settings["GOROOT"], "bin/go"), turn.Layout, sel.Modules[state.Module], env, "mod", "download", "-modcacherw")
	}
	return step, nil
}

func moduleCache(layout plugins.Layout) string { return path.Join(layout.Deps, "go") }

// offline is the environment of builds and tests in a worker. The host arm needs none.
func offline(layout plugins.Layout) []string {
	if layout.Deps == "" {
		return nil
	}
	return []string{"GOMODCACHE=" + moduleCache(layout), "GOPROXY=off", "GOSUMDB=off", "GOTOOLCHAIN=local"}
}
