package e2e

import (
	"fmt"
	"strings"
	"testing"

	"repro/orchestrator/verdict"
)

// The test reports what was compiled and what its workspace holds, and then wrecks that for the next attempt.
const reporter = `package edited
import ("os"; "testing")
func TestReport(t *testing.T) {
	text, _ := os.ReadFile("b.go")
	info, _ := os.Stat("still.go")
	t.Errorf("a=%s b=%s file=%q written=%v\ncheckout %d.", a, b, text, os.WriteFile("b.go", nil, 0o644), info.ModTime().Unix())
	os.Remove("a.go")
}`

func TestEditsAreBuiltOnTheLastSnapshot(t *testing.T) {
	sideBySide(t)
	onBoth(t, followEdits)
}

func followEdits(t *testing.T, p *project) {
	source := func(name, value string) string { return fmt.Sprintf("package edited; const %s = `%s`", name, value) }
	set := func(a, b string) {
		p.write("edited/a.go", source("a", a))
		p.write("edited/b.go", source("b", b))
	}
	p.write("edited/report_test.go", reporter)
	p.write("edited/still.go", "package edited")
	set("old", "old")
	p.commit()
	// see returns when the checkout was made.
	see := func(a, b string) string {
		set(a, b)
		o := p.run(verdict.Broken, quick+"--count 3 --jobs 1 ./edited")
		f := o.only("edited.TestReport")
		o.require(f.Failed == f.Attempts, "want the same failure in each attempt")
		log := p.log(o, f)
		o.contains(log, fmt.Sprintf("a=%s b=%s file=%q written=<nil>", a, b, source("b", b)))
		_, made, _ := strings.Cut(log, "checkout ")
		made, _, _ = strings.Cut(made, ".")
		return made
	}
	first := see("new", "old")
	p.shell("sleep 1") // so that another checkout has another time
	if again := see("old", "new"); again != first {
		t.Errorf("an edit made a new checkout: %s, then %s", first, again)
	}
	p.write("edited/b.go", "package edited; const b = missing")
	o := p.run(verdict.Broken, quick+"--count 1 ./edited")
	o.contains(o.Findings[0].Message, "undefined: missing")

	p.write("edited/added.txt", "")
	p.git("add", "-N", "edited")
	if again := see("old", "newer"); again == first {
		t.Error("a new file made no new checkout")
	}
}

func TestAnEarlierFetchIsNotTrustedWithAFailure(t *testing.T) {
	sideBySide(t)
	p := newProjectIn(t, "sandbox", "projects/pytest", "python")
	cache := t.TempDir()
	p.env = append(p.env, "XDG_CACHE_HOME="+cache)
	p.write("pyproject.toml", "")
	p.write("tests/test_specimen.py", "def test_one(): pass")
	p.run(verdict.Stable, quick+"--count 1")
	p.shell(`rm -r "$XDG_CACHE_HOME"/repro/deps/*/pytest "$XDG_CACHE_HOME"/repro/sandbox/snapshots`)
	p.write("tests/test_specimen.py", "def test_two(): pass")
	p.run(verdict.Stable, quick+"--count 1")
}

func TestCargoAfterAnEdit(t *testing.T) {
	sideBySide(t)
	p := newProjectIn(t, "sandbox", "projects/cargo", "rust")
	p.run(verdict.Stable, quick+"--count 1 tests::passes")
	p.appendLine("src/lib.rs", "#[test] fn added() {}")
	p.run(verdict.Stable, quick+"--count 1 added")
	p.appendLine("src/lib.rs", `#[test] fn lean() { assert!(std::fs::read_dir("target/debug/incremental").unwrap().next().is_none()); }`)
	p.run(verdict.Stable, quick+"--count 1 lean") // the compiler's state is in no snapshot, and leaves no broken link

	// This build script reads more than it tells cargo.
	p.write("build.rs", `fn main() {
		println!("cargo:rerun-if-changed=build.rs");
		println!("cargo:rustc-env=SIZE={}", std::fs::read("src/lib.rs").unwrap().len());
	}`)
	p.appendLine("src/lib.rs", `#[test] fn sized() { assert_eq!(env!("SIZE"), include_str!("lib.rs").len().to_string()); }`)
	p.commit()
	p.run(verdict.Stable, quick+"--count 1 sized")
	p.appendLine("src/lib.rs", "// longer")
	p.run(verdict.Stable, quick+"--count 1 sized")
}

// In each, a step of the project's own leaves a folder for each version of the source that it sees.
func TestJVMBuildsKeepNothingStale(t *testing.T) {
	onlyIfThorough(t)
	sideBySide(t, "gradle", "maven")
	const test = `class StaleTest { @org.junit.jupiter.api.Test void one() { assert new java.io.File("seen").list().length == 1; } }`
	for driver, c := range map[string]struct{ module, script, at, step string }{
		"gradle": {".", "build.gradle", "test {", `compileTestJava.doFirst { mkdir("seen/${file('src/test/java/StaleTest.java').length()}") }` + "\ntest {"},
		"maven": {"app", "app/pom.xml", "<plugins>", `<plugins><plugin><artifactId>maven-antrun-plugin</artifactId><version>3.2.0</version>
			<executions><execution><phase>compile</phase><goals><goal>run</goal></goals><configuration><target>
			<length file="src/test/java/StaleTest.java" property="size"/><mkdir dir="seen/${size}"/></target></configuration></execution></executions></plugin>`},
	} {
		p := newProjectIn(t, "sandbox", "projects/"+driver, "jvm")
		p.useGradle("shared")
		p.write(c.module+"/src/test/java/StaleTest.java", test)
		p.replace(c.script, c.at, c.step)
		p.run(verdict.Stable, quick+"--count 1 StaleTest#one")
		p.appendLine(c.module+"/src/test/java/StaleTest.java", "// longer")
		p.run(verdict.Stable, quick+"--count 1 StaleTest#one")
	}
}
