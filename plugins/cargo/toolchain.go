package cargo

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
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

// probe asks within the workspace, where rustup heeds a rust-toolchain file or an override.
// A sandbox gets the sysroot that this leads to, since rustup's proxies need the user's HOME.
func probe(turn plugins.Turn) (plugins.Step, error) {
	sysroot, err := plugins.Unpack[string](turn.State)
	if err != nil {
		return plugins.Step{}, err
	}
	last := turn.Last
	switch {
	case last == nil:
		return plugins.Step{Run: &plugins.Command{Argv: []string{"rustc", "--print", "sysroot"}, Dir: workspaceDir(turn)}}, nil
	case last.Failed():
		return plugins.Step{Fault: fmt.Sprintf("rustc failed: %s\nInstall the project's Rust toolchain and put it on PATH",
			strings.TrimSpace(last.StartErr+string(last.Log)))}, nil
	case sysroot == "":
		sysroot = strings.TrimSpace(string(last.Stdout))
		if version, _ := os.ReadFile(versionFile(turn, sysroot)); bytes.HasSuffix(version, []byte("\n")) {
			return toolchainOf(sysroot, string(version)), nil
		}
		run := &plugins.Command{Argv: []string{"rustc", "--version"}, Dir: workspaceDir(turn), Env: []string{onPath(sysroot)}}
		return plugins.Step{Run: run, State: plugins.Pack(sysroot)}, nil
	}
	_ = os.WriteFile(versionFile(turn, sysroot), last.Stdout, 0o600) // without it, the next command asks again
	return toolchainOf(sysroot, string(last.Stdout)), nil
}

// versionFile keeps what one installed compiler said of itself, as it is slow to start. It is empty if there is no such compiler.
func versionFile(turn plugins.Turn, sysroot string) string {
	info, err := os.Stat(path.Join(sysroot, "bin/rustc"))
	if err != nil {
		return ""
	}
	return path.Join(turn.Helpers, fmt.Sprintf("rustc-%.12x", sha256.Sum256(plugins.Pack([]any{sysroot, info.Size(), info.ModTime()}))))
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
