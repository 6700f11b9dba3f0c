package pytest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/url"
	"path"
	"strings"

	"repro/lazy"
	"repro/plugins"
	"repro/profiles"
)

// oldestMinor is the first Python 3 that runs the embedded sources.
const oldestMinor = 7

// findPython runs the script $1 in the interpreter that the developer tests with.
// The other arguments are the folders from the project's up to the repository's.
const findPython = `
script=$1; shift
try() { [ -x "$1/bin/python" ] && exec "$1/bin/python" "$script"; }
[ -n "$VIRTUAL_ENV" ] && try "$VIRTUAL_ENV"
for dir; do
	for name in .venv venv .env env; do [ -f "$dir/$name/pyvenv.cfg" ] && try "$dir/$name"; done
done
[ -f poetry.lock ] && found=$(poetry env info --path 2>/dev/null) && try "$found"
[ -f Pipfile ] && found=$(pipenv --venv 2>/dev/null) && try "$found"
command -v python3 >/dev/null && exec python3 "$script"
exec python "$script"
`

// probe asks the interpreter itself where it is, which sees through shims such as pyenv's.
func probe(turn plugins.Turn) plugins.Step {
	layout, last := turn.Layout, turn.Last
	if last == nil {
		argv := []string{"sh", "-c", findPython, "sh", script(layout, "repro_probe.py")}
		plugins.Upwards(turn.Project.Dir, func(dir string) bool {
			argv = append(argv, path.Join(layout.Root, dir))
			return false
		})
		return plugins.Step{Run: &plugins.Command{Argv: argv, Dir: path.Join(layout.Root, turn.Project.Dir), Write: scripts(layout, "repro_probe.py")}}
	}
	remedy := fmt.Sprintf("Put Python 3.%d or later on PATH, or activate a virtual environment that has it", oldestMinor)
	var settings map[string]string
	if last.Failed() || json.Unmarshal(lastLine(last.Stdout), &settings) != nil {
		return plugins.Step{Fault: fmt.Sprintf("Python could not be run: %s%s\n%s", last.StartErr, bytes.TrimSpace(last.Log), remedy)}
	}
	var minor int
	if _, err := fmt.Sscanf(settings["version"], "3.%d", &minor); err != nil || minor < oldestMinor {
		return plugins.Step{Fault: fmt.Sprintf("%s is Python %s\n%s", settings["python"], settings["version"], remedy)}
	}
	toolchain := plugins.Toolchain{Version: "python " + settings["version"], Images: images(settings["version"], minor), FetchInImage: true, Settings: settings}
	if prefix := settings["prefix"]; prefix != "/usr" && prefix != "/usr/local" {
		toolchain.Dirs, toolchain.Bin = []string{prefix}, []string{path.Dir(settings["base"])}
	}
	return plugins.Step{Toolchain: toolchain}
}

// lastLine skips whatever a sitecustomize or a shim printed first.
func lastLine(output []byte) []byte {
	output = bytes.TrimSpace(output)
	return output[bytes.LastIndexByte(output, '\n')+1:]
}

// images names the official images of a version. Each is published on two Debian releases.
func images(version string, minor int) map[string][]string {
	older, newer := "-bookworm", "-trixie"
	if minor < 9 {
		older, newer = "-bullseye", "-bookworm"
	}
	tags := func(variants ...string) (names []string) {
		for _, variant := range variants {
			names = append(names, "python:"+version+variant, fmt.Sprintf("python:3.%d%s", minor, variant))
		}
		return names
	}
	return map[string][]string{
		profiles.LibcDefault: tags("", "-slim"), profiles.LibcMusl: tags("-alpine"),
		profiles.LibcOldGlibc: tags(older), profiles.LibcNewGlibc: tags(newer),
	}
}

// basePython is the interpreter that new environments are made from.
func basePython(turn plugins.Turn) string {
	if turn.InImage {
		return "python3"
	}
	return turn.Toolchain.Settings["base"]
}

// token matches a part of a path in which some private indexes carry their key.
var token = lazy.MustCompile(`[A-Za-z0-9_]{16,}`)

// publicIndexes writes the user's choice of indexes as a pip.conf, with no credential.
func publicIndexes(settings map[string]string) string {
	conf := "[global]\n"
	for _, key := range []string{"index-url", "extra-index-url"} {
		var kept []string
		for address := range strings.FieldsSeq(settings[key]) {
			if u, err := url.Parse(address); err == nil && u.Host != "" {
				// An address that is no use without its key still keeps pip from the public index.
				public := url.URL{Scheme: u.Scheme, Host: u.Host, Path: token().ReplaceAllStringFunc(u.Path, withoutKey)}
				kept = append(kept, public.String())
			}
		}
		if len(kept) > 0 {
			conf += key + " = " + strings.Join(kept, " ") + "\n"
		}
	}
	if hosts := strings.Fields(settings["trusted-host"]); len(hosts) > 0 {
		conf += "trusted-host = " + strings.Join(hosts, " ") + "\n"
	}
	return conf
}

func withoutKey(word string) string {
	if word == strings.ToLower(word) && !strings.ContainsAny(word, "0123456789") {
		return word
	}
	return "WITHHELD"
}
