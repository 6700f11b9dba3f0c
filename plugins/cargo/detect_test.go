package cargo

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"repro/plugins"
)

func TestDetect(t *testing.T) {
	pkg := func(name string) string { return fmt.Sprintf("[package]\nname = %q\n", name) }
	query := plugins.Query{Root: t.TempDir()}
	for name, text := range map[string]string{
		"Cargo.toml":              "[workspace]\nmembers = [\"crates/*\"]\nexclude = [\"apart\"]\n",
		"crates/a/Cargo.toml":     pkg("a") + "[target.'cfg(unix)'.dependencies]\nused = { path = \"../../used\" }\n",
		"crates/a/src/lib.rs":     "mod net { #[tokio::test(flavor = \"multi_thread\")]\nasync fn sends() {} }",
		"used/Cargo.toml":         pkg("used"),
		"used/tests/it.rs":        "case!(by_macro, 1);",
		"apart/Cargo.toml":        pkg("apart"),
		"apart/src/main.rs":       "mod disk { #[test] fn sends() {} }",
		"stray/Cargo.toml":        pkg("stray"),
		"stray/src/lib.rs":        "#[test] fn lost() {}",
		"testdata/fix/Cargo.toml": pkg("fix") + "[workspace]\n",
		"testdata/fix/src/lib.rs": "#[test] fn fixture() {}",
		"web/app.js":              "",
	} {
		file := filepath.Join(query.Root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
		query.Files = append(query.Files, name)
	}
	// Each is a folder and targets. A project is shown with its tests and the members that it excludes.
	for command, want := range map[string]string{
		".":                                    ".[][] apart[][] left out",
		". sends":                              ".[sends][] apart[sends][]",
		". net::sends":                         ".[net::sends][]",
		". by_macro":                           ".[by_macro][]",
		". used":                               ".[][a]",
		". used sends":                         "unknown sends",
		". web TestSend":                       "unknown web unknown TestSend",
		". a.py::sends":                        "unknown a.py::sends",
		"crates/a/src":                         ".[][used]",
		"crates/a/src lib.rs::net::sends":      ".[crates/a/src/lib.rs::net::sends][used]",
		"used crates/a/src/lib.rs::net::sends": ".[crates/a/src/lib.rs::net::sends][]",
		"used disk::sends":                     "apart[disk::sends][]",
		"testdata/fix":                         "testdata/fix[][]",
	} {
		words := strings.Fields(command)
		query.Dir, query.Targets = words[0], words[1:]
		found, err := Driver{}.Detect(t.Context(), query)
		var got []string
		for _, p := range found.Projects {
			sel, _ := plugins.Unpack[selection](p.Selection)
			got = append(got, fmt.Sprintf("%s%v%v", p.Dir, p.Tests, sel.Exclude))
		}
		for _, u := range found.Unknown {
			got = append(got, "unknown "+u.Target)
		}
		if len(found.LeftOut) > 0 {
			got = append(got, "left out")
		}
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("%s: got %q and %v, want %q", command, got, err, want)
		}
	}
}

func TestHoldsExample(t *testing.T) {
	for source, want := range map[string]bool{
		"/// ```\n/// f();\n/// ```": true, "//! ```no_run\n//! ```": true, "/**\n * ```\n * ```\n */": true, "/// Use:\n///\n///     f();": true,
		`#![doc = include_str!("../README.md")]`: true, "/// ```text\n/// hello\n/// ```": false, "// ```\n/// Plain.": false,
	} {
		if holdsExample(source) != want {
			t.Errorf("%q: want %v", source, want)
		}
	}
}

func TestPackageName(t *testing.T) {
	for _, id := range []string{"my-app 0.1.0 (path+file:///a/b)", "path+file:///a/b#my-app@0.1.0", "path+file:///a/my-app#0.1.0"} {
		if got := packageName(id); got != "my-app" {
			t.Errorf("%s: got %q", id, got)
		}
	}
}
