package cargo

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"repro/plugins"
	"repro/plugins/plugintest"
	_ "repro/testdata/seeded"
)

const (
	logs     = "../../testdata/logs/"
	specimen = "../../testdata/projects/cargo"
	shapes   = logs + "cargo-shapes"
)

// Whatever becomes of a log, each sighting has a target that Detect knows.
func TestTriageSurvivesAnyLog(t *testing.T) {
	text := plugintest.Mangled(plugintest.ReadLog(t, shapes+"/plain.log") + plugintest.ReadLog(t, shapes+"/nocapture.log"))
	rapid.Check(t, func(t *rapid.T) {
		log := plugintest.Excerpts(text.Draw(t, "first"), text.Draw(t, "second"))
		log.Reported = []plugins.Reported{{Class: "shapes", Name: rapid.SampledFrom([]string{"tests::joins", "", "(", "[", "-x"}).Draw(t, "name"), Text: text.Draw(t, "text")}}
		plugintest.Sighted(t, Driver{}, shapes, log)
	})
}

// The wanted fields are those that `repro run` gives for the same projects.
func TestTriageAgreesWithParse(t *testing.T) {
	plugintest.Check(t, Driver{}, signs, map[string]plugintest.Case{
		"specimen": {Root: specimen, Log: plugintest.Excerpts(plugintest.ReadLog(t, logs+"cargo.log")), Want: []string{"tests::fails|assertion||src/lib.rs:15: got 1, want 2"}},
		"plain": {Root: shapes, Log: plugintest.Excerpts(plugintest.ReadLog(t, shapes+"/plain.log")), Want: []string{
			"opens|assertion||tests/api.rs:3: locked",
			"tests::compares|assertion||src/lib.rs:6: assertion `left == right` failed\n  left: 1\n right: 2",
			"tests::joins|assertion||src/lib.rs:20: in a thread",
			"tests::returns|assertion||Error: \"no route\"",
			"tests::stays_calm|assertion||test did not panic as expected at src/lib.rs:16:8",
		}},
		"--nocapture": {Root: shapes, Log: plugintest.Excerpts(plugintest.ReadLog(t, shapes+"/nocapture.log")), Want: []string{
			"opens|assertion||tests/api.rs:3: locked",
			"tests::compares|assertion||src/lib.rs:6: assertion `left == right` failed\n  left: 1\n right: 2",
			"tests::joins|assertion||",
			"tests::returns|assertion||",
			"tests::stays_calm|assertion||test did not panic as expected at src/lib.rs:16:8",
		}},
	})
}

func TestTriageShapes(t *testing.T) {
	const (
		head  = "---- tests::fails stdout ----\n"
		why   = "thread 'tests::fails' panicked at src/lib.rs:15:9:\ngot 1, want 2\n"
		fails = "tests::fails|assertion||src/lib.rs:15: "
	)
	plugintest.Check(t, Driver{}, signs, map[string]plugintest.Case{
		"before 1.73": {Root: specimen, Log: plugintest.Excerpts(head + "thread 'tests::fails' panicked at 'got 1, want 2', src/lib.rs:15:9\n"), Want: []string{fails + "got 1, want 2"}},
		"old assert_eq": {Root: specimen, Log: plugintest.Excerpts(head + "thread 'tests::fails' panicked at 'assertion failed: `(left == right)`\n  left: `1`,\n right: `2`', src/lib.rs:15:9\n"),
			Want: []string{fails + "assertion… @lib.rs:15"}},
		"far apart":   {Root: specimen, Log: plugintest.Excerpts("test tests::fails ... FAILED\n", head+why), Want: []string{fails + "got 1, want 2"}},
		"uncaptured":  {Root: specimen, Log: plugintest.Excerpts(why + "test tests::fails ... FAILED\n"), Want: []string{fails + "got 1, want 2…"}},
		"overflow":    {Root: specimen, Log: plugintest.Excerpts("thread 'tests::fails' (7) has overflowed its stack\n"), Want: []string{"tests::fails|exit||"}},
		"shown pass":  {Root: specimen, Log: plugintest.Excerpts("successes:\n\n" + head + why), Want: nil},
		"no build":    {Root: specimen, Log: plugintest.Excerpts("error[E0425]: cannot find value\nerror: could not compile `specimen`\n"), Want: nil},
		"implausible": {Root: specimen, Log: plugintest.Excerpts("test --fails ... FAILED\ntest " + strings.Repeat("a::", 400) + "fails ... FAILED\ntest src/lib.rs - fails (line 3) ... FAILED\n"), Want: nil},
		"nextest": {Root: specimen, Log: plugintest.Reported(
			plugins.Reported{Class: "specimen", Name: "tests::fails", Text: why}, plugins.Reported{Class: "specimen", Name: "tests::hangs"},
			plugins.Reported{Class: "specimen", Name: "tests::gone", Text: why}, plugins.Reported{Class: "com.acme.SpecimenTest", Name: "passes"},
		), Want: []string{fails + "got 1, want 2", "tests::hangs|||"}},
	})
}
