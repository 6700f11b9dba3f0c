package cargo

import (
	_ "embed"
	"slices"
	"strings"

	"repro/lazy"
)

// Rust has no stack dump, and images have no debugger. But they have a compiler, which builds one.
//
//go:embed dump.rs
var dumperSource string

const (
	dumperName = "libreprodump.so"
	dumpSignal = 61
)

// compileDumper returns the command that builds the library, or none if LD_PRELOAD
// could not name it. The command fails where there is no such thing: on macOS, and with a static musl.
func compileDumper(library string) (argv []string, files map[string]string) {
	if strings.ContainsAny(library, " :") {
		return nil, nil
	}
	source := strings.TrimSuffix(library, ".so") + ".rs"
	return []string{"rustc", "--edition=2021", "--crate-type=cdylib", "-Cpanic=abort", "-Cstrip=debuginfo", "-o", library, source},
		map[string]string{source: dumperSource}
}

var (
	frameLine = lazy.MustCompile(`(?m)^ *\d+: (.+)(?:\n +at (?:\./)?(.+:\d+):\d+)?`)
	crateOf   = lazy.MustCompile(`^[<&]*(\w+)`)
	closures  = lazy.MustCompile(`(?:::\{\{?closure[^}]*\}\}?)+$`)
)

// blocked finds a hung test's thread in a dump, and returns the repository's innermost function there.
func blocked(dump, test string, crates []string) (function, where string) {
	for _, stack := range strings.Split(dump, "\nstack of thread '")[1:] {
		function, where = "", ""
		for _, frame := range frameLine().FindAllStringSubmatch(stack, -1) {
			name, crate := closures().ReplaceAllString(frame[1], ""), crateOf().FindStringSubmatch(frame[1])
			// The harness is the crate "test", and a file of tests may have that name too.
			if crate == nil || !slices.Contains(crates, crate[1]) || strings.HasPrefix(frame[2], "/rustc/") {
				continue
			}
			if function == "" {
				function, where = name, strings.TrimSuffix("in "+name+" at "+frame[2], " at ")
			}
			if test == "" || name == crate[1]+"::"+test {
				return function, where
			}
		}
	}
	return "", ""
}
