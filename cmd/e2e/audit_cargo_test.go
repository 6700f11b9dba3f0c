package e2e

import (
	"testing"

	"repro/orchestrator/verdict"
)

func TestAuditCargo(t *testing.T) {
	sideBySide(t)
	p := newProject(t, "sandbox", "projects/audit-cargo")
	for _, args := range []string{"", "-- cargo test -q", "-- cargo test -v -- --nocapture --test-threads=1"} {
		o := p.audit(verdict.Hollow, args)
		o.blames(verdict.Undiscovered, "unreached", "store/src/orphan.rs::forgotten")
		o.blames(verdict.Undiscovered, "test = false", "store/src/main.rs::in_tool")
		o.blames(verdict.Undiscovered, "default-members", "extra/src/lib.rs::outside")
		o.counts(2, 1, 3)
	}
	p.run(verdict.Hollow, quick+"--count 1").blames(verdict.Undiscovered, "unreached", "store/src/orphan.rs::forgotten")

	p.shell(`echo 'mod orphan;' >> store/src/lib.rs && sed -i.old -e '/^test = false/d' -e /default-members/d Cargo.toml store/Cargo.toml`)
	p.audit(verdict.Stable, "").counts(5, 1, 0)
	p.audit(verdict.Stable, "-- cargo test -q adds").counts(1, 5, 0)
	p.audit(verdict.Stable, "-- cargo test -p extra").counts(1, 6, 0)
	p.audit(verdict.Hollow, "-- cargo test typo").blames(verdict.Undiscovered, "matches no test", "tests::adds")
	p.audit(verdict.Hollow, "-- cargo test -- adds typo").blames(verdict.Undiscovered, "matches no test", "typo")
	p.audit(verdict.Hollow, "-- env TROUBLE=exit cargo test -- --test-threads=1").blames(verdict.Undiscovered, "ended early", "tests::panics")
	hidden := p.audit(verdict.Broken, "-- sh -c", "TROUBLE=panic cargo test --no-fail-fast || true")
	hidden.contains(hidden.only("tests::adds").Message, "told to fail")

	p.write("nextest.xml", `<testsuites><testsuite name="store">
		<testcase classname="store" name="tests::adds"/><testcase classname="store" name="orphan::forgotten"/>
		<testcase classname="store::bin/tool" name="in_tool"/><testcase classname="extra" name="outside"/></testsuite></testsuites>`)
	reported := p.audit(verdict.Hollow, "--reports nextest.xml")
	reported.blames(verdict.Undiscovered, "not reported", "tests::panics")
	reported.counts(4, 1, 1)
}

func TestAuditCargoWithASharedLibrary(t *testing.T) {
	sideBySide(t)
	p := newProject(t, "sandbox", "projects/cargo")
	p.write("Cargo.toml", "package = {name = 'shared', edition = '2024'}\nlib = {crate-type = ['dylib'], doctest = false}\n")
	p.write("src/lib.rs", "pub fn answer() -> u8 { 42 }")
	p.write("tests/links.rs", "#[test] fn links() { assert_eq!(shared::answer(), 42) }")
	p.commit()
	p.env = append(p.env, "RUSTFLAGS=-Cprefer-dynamic")
	p.audit(verdict.Stable, "").counts(1, 0, 0)
}
