package golang

import (
	"encoding/json"
	"fmt"
	"go/version"
	"path"
	"slices"
	"strings"

	"repro/lazy"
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

var releaseName = lazy.MustCompile(`go1[\w.]*`)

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
		env["GOVERSION"] = releaseName().FindString(env["GOVERSION"])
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
