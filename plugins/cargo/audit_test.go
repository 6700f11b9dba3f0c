package cargo

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"repro/plugins"
)

func TestOutlineSeesOnlyRealTests(t *testing.T) {
	const fake = "#[test] fn fake() {"
	noise := rapid.SampledFrom([]string{
		"// " + fake + "\n", "/* /* */ " + fake + " */", `const A: &str = "\" ` + fake + `";`, `const B: &str = r#"" ` + fake + `"#;`,
		`const C: char = '"';`, `const D: char = '{';`, `const E: char = '\'';`, "fn helper<'a>(x: &'a str) {}", "#[cfg(test)] use a::b;",
		"macro_rules! m { () => { #[test] fn fake() {} } }", "fn outer() { #[test] fn fake() {} }", "#[cfg(test)] fn helper() {}",
	})
	rapid.Check(t, func(t *rapid.T) {
		var source string
		var want []sourceTest
		for i := range rapid.IntRange(0, 5).Draw(t, "tests") {
			source += strings.Join(rapid.SliceOf(noise).Draw(t, "noise"), "\n") + "\n"
			ignored := rapid.Bool().Draw(t, "ignored")
			want = append(want, sourceTest{name: fmt.Sprintf("m%d::works", i), line: strings.Count(source, "\n") + 1, ignored: ignored})
			attributes := rapid.SampledFrom([]string{"#[test]", `#[tokio::test(flavor = "x")]`, "#[should_panic] #[test]"}).Draw(t, "attributes")
			if ignored {
				attributes += ` #[ignore = "slow"]`
			}
			source += fmt.Sprintf("#[cfg(test)] mod m%d { %s pub(crate) async fn works() {} }", i, attributes)
		}
		if got := readOutline(source).tests; !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v, in\n%s", got, want, source)
		}
		readOutline(source[:rapid.IntRange(0, len(source)).Draw(t, "cut")])
	})
}

func TestReach(t *testing.T) {
	s := newSources("", []string{"src/a.rs", "src/a/b/mod.rs", "src/lib.rs", "src/lost.rs", "src/sys/unix.rs", "tests/all/one.rs", "tests/b.rs"})
	s.outlines["src/lib.rs"] = readOutline(`mod a; mod lost {} #[path = "sys/unix.rs"] mod imp; automod::dir!("tests/all"); const S: &str = "./";`)
	s.outlines["src/a.rs"] = readOutline("#[cfg(windows)] pub mod b;")
	seen := map[string]bool{}
	s.reach("src/lib.rs", ".", seen)
	if lost := slices.DeleteFunc(slices.Clone(s.files), func(file string) bool { return seen[file] }); !slices.Equal(lost, []string{"src/lost.rs", "tests/b.rs"}) {
		t.Errorf("not reached: %q", lost)
	}
}

func TestPrintoutsGiveEachStatus(t *testing.T) {
	const summary = "test result: ok. 1 passed; 0 failed; %d ignored; 0 measured; 0 filtered out; finished in 0.00s\n"
	announcements := []string{
		"     Running unittests src/lib.rs (/a b/deps/x-0123456789abcdef)", "\x1b[1m\x1b[32m     Running\x1b[0m tests/x.rs (/a b/deps/x-0123456789abcdef)",
		"     Running `/a b/deps/x-0123456789abcdef --nocapture`", "     Running `A=1 B='/a b/deps:/lib' '/a b/deps/x-0123456789abcdef'`",
	}
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOfN(rapid.SampledFrom([]string{"ok", "FAILED", "ignored"}), 1, 6).Draw(t, "statuses")
		log := rapid.SampledFrom(announcements).Draw(t, "announcement") + fmt.Sprintf("\n\nrunning %d tests\n", len(want))
		failures := "failures:\n"
		for i, status := range want {
			between := rapid.SampledFrom([]string{"", "its own words\n", "\nrunning 1 test\ntest t0 ... FAILED\n" + fmt.Sprintf(summary, 0)}).Draw(t, "between")
			if log += fmt.Sprintf("test t%d ... %s%s\n", i, between, status); status == "FAILED" {
				failures += fmt.Sprintf("    t%d\n", i)
			}
		}
		all := readPrintouts(log + failures + fmt.Sprintf(summary, strings.Count(strings.Join(want, ""), "ignored")))
		if len(all) != 1 || all[0].executable != "/a b/deps/x-0123456789abcdef" || !all[0].finished {
			t.Fatalf("got %+v", *all[0])
		}
		for i, status := range want {
			if c, ended := all[0].receipt(fmt.Sprint("t", i), status == "ignored"); !ended || c.Status != plainStatus[status] {
				t.Fatalf("t%d is %q, want %s", i, c.Status, status)
			}
		}
	})
}

func TestPrintoutWithoutSummaryProvesOnlyWhatItShows(t *testing.T) {
	p := readPrintouts("running 2 tests\ntest a ... ok\ntest b ... ")[0]
	first, _ := p.receipt("a", false)
	if _, ended := p.receipt("b", false); ended || first.Status != plugins.Passed {
		t.Errorf("got %+v", p)
	}
}

func TestRequest(t *testing.T) {
	r := readRequest(strings.Fields("env A=1 cargo +nightly test -q -pcore --features=a,b -j 2 net -- --skip slow --test-threads 1 disk"))
	if got := fmt.Sprint(r.toolchain, r.build, r.filters, r.skips); got != "[+nightly] [-p core --features a,b] [net disk] [slow]" {
		t.Errorf("got %s", got)
	}
	if !r.chooses("net::opens") || r.chooses("net::slow") || r.chooses("cart") || !readRequest([]string{"make", "test", "x"}).chooses("cart") {
		t.Error("wrong choice")
	}
}
