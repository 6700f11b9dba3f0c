package node

import (
	"encoding/json"
	"fmt"
	"net/url"
	"path"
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
	if turn.Last == nil {
		return plugins.Step{Run: &plugins.Command{
			Argv: []string{"node", path.Join(scriptsDir(turn.Layout), "probe.cjs")},
			Dir:  path.Join(turn.Layout.Root, in.Dir), Write: written(turn.Layout, scripts),
			Env: []string{"NODE_EXTRA_CA_CERTS="}, // loading those would double its time
		}}
	}
	var host struct {
		Version    string
		Dirs, Bin  []string
		Registries map[string]string
	}
	if last := turn.Last; last.Failed() || json.Unmarshal(last.Stdout, &host) != nil || major(host.Version) < oldest {
		return plugins.Step{Fault: fmt.Sprintf("no usable Node: %s%s%s\nInstall Node %d or later and put it on PATH", host.Version, last.StartErr, last.Log, oldest)}
	}
	// Only addresses go on to a container or a build. Credentials are for repro.yaml's fetch to pass.
	for key, address := range host.Registries {
		if u, err := url.Parse(address); err == nil && u.Host != "" {
			u.User, u.RawQuery = nil, ""
			host.Registries[key] = u.String()
		} else {
			delete(host.Registries, key)
		}
	}
	return plugins.Step{Toolchain: plugins.Toolchain{
		Version: "node " + host.Version, Bin: host.Bin, Images: images(host.Version), FetchInImage: true, Settings: host.Registries,
		Dirs: slices.DeleteFunc(host.Dirs, func(dir string) bool { return plugins.Within("/usr", dir) }),
	}}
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
