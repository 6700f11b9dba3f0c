package node

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"repro/plugins"
	"repro/profiles"
)

// oldest is the first release that runs every embedded script.
const oldest = 14

func major(version string) int {
	first, _, _ := strings.Cut(strings.TrimLeft(version, "^~>="), ".")
	n, _ := strconv.Atoi(first)
	return n
}

// probe runs in the project, where a version manager may choose its Node.
func probe(turn plugins.Turn, in install) plugins.Step {
	dir := path.Join(turn.Layout.Root, in.Dir)
	program, _ := exec.LookPath("node")
	program, _ = filepath.EvalSymlinks(program)
	version, known := turn.Recall(program) // a shim is never remembered, since Node gives its own path
	switch last := turn.Last; {
	case last != nil:
		var said [2]string
		if last.Failed() || json.Unmarshal(last.Stdout, &said) != nil || major(said[1]) < oldest {
			return plugins.Step{Fault: fmt.Sprintf("no usable Node: %s%s%s\nInstall Node %d or later and put it on PATH", said[1], last.StartErr, last.Log, oldest)}
		}
		program, version = said[0], said[1]
		turn.Remember(program, version)
	case !known:
		return plugins.Step{Run: &plugins.Command{
			Argv: []string{"node", "-e", "console.log(JSON.stringify([process.execPath, process.versions.node]))"}, Dir: dir,
			Env: []string{"NODE_EXTRA_CA_CERTS="}, // loading those would double its time
		}}
	}
	prefix := path.Dir(path.Dir(program))
	t := plugins.Toolchain{
		Version: "node " + version, Images: images(version), FetchInImage: true, Settings: registries(prefix, dir),
		Bin: []string{path.Dir(program)}, Dirs: []string{path.Join(prefix, "bin"), path.Join(prefix, "lib"), path.Join(prefix, "include")},
	}
	npm, err := exec.LookPath("npm")
	if script, _ := filepath.EvalSymlinks(npm); err == nil && !plugins.Exists(path.Join(t.Bin[0], "npm")) && path.Base(script) == "npm-cli.js" {
		t.Bin, t.Dirs = append(t.Bin, path.Dir(npm)), append(t.Dirs, path.Dir(npm), path.Dir(path.Dir(script)))
	}
	t.Dirs = slices.DeleteFunc(t.Dirs, func(dir string) bool { return plugins.Within("/usr", dir) || !plugins.Exists(dir) })
	return plugins.Step{Toolchain: t}
}

// images names the official images of a release.
func images(version string) map[string][]string {
	tags := func(variants ...string) (names []string) {
		for _, variant := range variants {
			names = append(names, "node:"+version+variant, fmt.Sprint("node:", major(version), variant))
		}
		return names
	}
	return map[string][]string{
		profiles.LibcDefault: tags(""), profiles.LibcMusl: tags("-alpine"),
		profiles.LibcOldGlibc: tags("-bullseye", "-bookworm"), profiles.LibcNewGlibc: tags("-trixie", "-bookworm"),
	}
}
