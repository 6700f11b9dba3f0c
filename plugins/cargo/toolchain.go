package cargo

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"strconv"
	"strings"

	"repro/lazy"
	"repro/plugins"
	"repro/profiles"
)

// oldest is the minor number of the first release with std::backtrace, and so with --config and shuffling too.
const oldest = 65

var rustcVersion = lazy.MustCompile(`^rustc (1\.(\d+)\.\d+)(-nightly)?`)

func workspaceDir(turn plugins.Turn) string { return path.Join(turn.Layout.Root, turn.Project.Dir) }

// probing is the state of the probe.
type probing struct {
	Rustup  bool // the last question was to it
	Sysroot string
}

// probe asks within the workspace, where rustup heeds a rust-toolchain file or an override.
// A sandbox gets the sysroot that this leads to, since rustup's proxies need the user's HOME.
func probe(turn plugins.Turn) (plugins.Step, error) {
	state, err := plugins.Unpack[probing](turn.State)
	if err != nil {
		return plugins.Step{}, err
	}
	ask := func(next probing, env []string, argv ...string) (plugins.Step, error) {
		return plugins.Step{Run: &plugins.Command{Argv: argv, Dir: workspaceDir(turn), Env: env}, State: plugins.Pack(next)}, nil
	}
	last := turn.Last
	if last == nil {
		if rustup, ok := rustupBehind("rustc"); ok { // it answers without starting the compiler
			return ask(probing{Rustup: true}, nil, rustup, "which", "rustc")
		}
		return ask(probing{}, nil, "rustc", "--print", "sysroot")
	}
	said := strings.TrimSpace(string(last.Stdout))
	switch {
	case state.Rustup: // only a compiler that has named this sysroot itself is remembered
		if version, ok := turn.Recall(said); ok && !last.Failed() {
			return toolchainOf(path.Dir(path.Dir(said)), version), nil
		}
		return ask(probing{}, nil, "rustc", "--print", "sysroot")
	case last.Failed():
		return plugins.Step{Fault: fmt.Sprintf("rustc failed: %s\nInstall the project's Rust toolchain and put it on PATH",
			strings.TrimSpace(last.StartErr+string(last.Log)))}, nil
	case state.Sysroot == "":
		if version, ok := turn.Recall(path.Join(said, "bin/rustc")); ok {
			return toolchainOf(said, version), nil
		}
		return ask(probing{Sysroot: said}, []string{onPath(said)}, "rustc", "--version")
	}
	turn.Remember(path.Join(state.Sysroot, "bin/rustc"), said)
	return toolchainOf(state.Sysroot, said), nil
}

// rustupBehind returns rustup, if a program on PATH is its proxy.
func rustupBehind(name string) (rustup string, ok bool) {
	proxy, err1 := exec.LookPath(name)
	rustup = path.Join(path.Dir(proxy), "rustup")
	one, err2 := os.Stat(proxy)
	other, err3 := os.Stat(rustup)
	return rustup, errors.Join(err1, err2, err3) == nil && os.SameFile(one, other)
}

func toolchainOf(sysroot, version string) plugins.Step {
	version = strings.TrimSpace(version)
	m := rustcVersion().FindStringSubmatch(version)
	minor := 0
	if m != nil {
		minor, _ = strconv.Atoi(m[2])
	}
	if minor < oldest {
		return plugins.Step{Fault: fmt.Sprintf("repro needs Rust 1.%d or later, and found %q", oldest, version)}
	}
	toolchain := plugins.Toolchain{Version: version, Images: images(m[1], minor, m[3] != ""), Settings: map[string]string{"sysroot": sysroot}}
	if sysroot != "/usr" { // which every sandbox shows
		toolchain.Dirs, toolchain.Bin = []string{sysroot}, []string{path.Join(sysroot, "bin")}
	}
	return plugins.Step{Toolchain: toolchain}
}

func onPath(sysroot string) string { return "PATH=" + path.Join(sysroot, "bin") + ":$PATH" }

// images names the official images of a release. The Rust project keeps the nightly ones apart.
func images(release string, minor int, nightly bool) map[string][]string {
	name, older, newer := "rust:"+release, "-bookworm", "-trixie"
	switch {
	case nightly:
		name = "rustlang/rust:nightly"
	case minor < 70:
		older, newer = "-buster", "-bullseye"
	case minor < 89:
		older, newer = "-bullseye", "-bookworm"
	}
	return map[string][]string{
		profiles.LibcDefault: {name, name + newer, name + older}, profiles.LibcMusl: {name + "-alpine"},
		profiles.LibcOldGlibc: {name + older}, profiles.LibcNewGlibc: {name + newer},
	}
}
