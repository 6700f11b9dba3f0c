package cargo

import (
	"fmt"
	"strings"
	"testing"

	"repro/plugins"
	"repro/plugins/plugintest"
)

func TestDetect(t *testing.T) {
	pkg := func(name string) string { return fmt.Sprintf("[package]\nname = %q\n", name) }
	query := plugintest.Repository(t, map[string]string{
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
	})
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

func TestOnlyTheTargetsThatMayHoldATestAreBuilt(t *testing.T) {
	const all, manifest = "", "[package]\nname = \"a\"\n"
	for _, c := range []struct{ target, file, text, earlier, want string }{
		{target: "unit", want: "--bins --lib"},
		{target: "src/net.rs", want: "--bins --lib"},
		{target: "opens", want: "--test=api"},
		{target: "opens::case_1", want: "--test=api"},
		{target: "tests/api.rs", want: "--test=api"},
		{target: "nested", want: "--test=it"},
		{target: "opens unit", want: "--bins --lib --test=api"},
		{target: "tests/api.rs::opens", file: "tests/b.rs", text: "#[test] fn opens() {}", want: "--test=api --test=b"},
		{target: "tests/api.rs", file: "tests/b.rs", text: "#[test] fn opens() {}", want: "--test=api --test=b"},
		{target: "opens", file: "tests/b.rs", text: "paste! { fn [<op ens>]() {} }", want: "--test=api --test=b"},
		{target: "opens", file: "tests/b.rs", text: "suite::all!(Store);", want: "--test=api --test=b"},
		{target: "opens", file: "tests/b.rs", text: "thread_local! { static A: u8 = 0 }", want: "--test=api"},
		{target: "nested", file: "tests/it/more.rs", text: "#[test] fn opens() {}", want: "--test=api --test=it"},
		{target: "opens", file: "benches/b.rs", text: "criterion_main!(opens);", want: "--test=api"},
		{target: "opens", earlier: `{"Targets": ["--test=api", "--test=it"]}`, want: "--test=api --test=it"},
		{target: "opens", earlier: `{"Targets": ["--test=it"]}`, want: "--test=api"},
		{target: "opens", earlier: `{}`, want: all},
		{target: "net", file: "tests/b.rs", text: "#[test] fn net() {}", want: all},
		{target: "insert", file: "src/m.rs", text: "pub fn insert() {}", want: all},
		{target: "opens", file: "tests/common/mod.rs", text: "#[test] fn shared() {}", want: all},
		{target: "made", file: "src/m.rs", text: "quote! { #[test] fn made() {} }", want: all},
		{target: "", want: all},
		{target: ".", want: all},
		{target: "shared", file: "tests/common/mod.rs", text: "#[test] fn shared() {}", want: all},
		{target: "opens", file: "tests/b.rs", text: "mod api;", want: all},
		{target: "unit", file: "tests/b.rs", text: `#[path = "../src/net.rs"] mod net;`, want: all},
		{target: "made", file: "src/m.rs", text: "#[macro_export] macro_rules! m { () => { #[test] fn made() {} } }", want: all},
		{target: "opens", file: "tests/b.rs", text: `run("debug/examples/demo")`, want: all},
		{target: "unit", file: "src/m.rs", text: `cargo_bin("a")`, want: all},
		{target: "unit", file: "Cargo.toml", text: manifest + "[lib]\ntest = false", want: all},
		{target: "unit", file: "Cargo.toml", text: manifest + "[[test]]\nname = \"x\"\npath = \"src/net.rs\"", want: all},
	} {
		files := map[string]string{
			"Cargo.toml": manifest, "src/lib.rs": "mod net;", "src/net.rs": "#[test] fn unit() {}",
			"tests/api.rs": "#[test] fn opens() {}", "tests/it/main.rs": "mod deep;", "tests/it/deep.rs": "#[test] fn nested() {}",
		}
		if c.file != "" {
			files[c.file] = c.text
		}
		query := plugintest.Repository(t, files)
		query.Targets, query.Earlier = strings.Fields(c.target), []byte(c.earlier)
		found, err := Driver{}.Detect(t.Context(), query)
		if err != nil || len(found.Projects) != 1 {
			t.Fatalf("%+v: got %+v and %v", c, found, err)
		}
		if sel, _ := plugins.Unpack[selection](found.Projects[0].Selection); strings.Join(sel.Targets, " ") != c.want {
			t.Errorf("%+v: got %v", c, sel.Targets)
		}
	}
}

func TestATestThatMayRunAnotherMembersProgramGetsAWholeBuild(t *testing.T) {
	query := plugintest.Repository(t, map[string]string{
		"Cargo.toml": "[workspace]\nmembers = [\"*\"]\n", "e2e/Cargo.toml": "[package]\nname = \"e2e\"\n", "server/Cargo.toml": "[package]\nname = \"server\"\n",
		"e2e/tests/api.rs": `#[test] fn opens() { cargo_bin("server") }`, "server/src/main.rs": "",
	})
	query.Targets = []string{"opens"}
	found, err := Driver{}.Detect(t.Context(), query)
	if err != nil || len(found.Projects) != 1 {
		t.Fatalf("got %+v and %v", found, err)
	}
	if sel, _ := plugins.Unpack[selection](found.Projects[0].Selection); len(sel.Targets) > 0 {
		t.Errorf("got %v", sel.Targets)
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
