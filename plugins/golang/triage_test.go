package golang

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
	specimen = "../../testdata/projects/go"
	shapes   = logs + "go-shapes"
)

// Whatever becomes of a log, each sighting has a target that Detect knows.
func TestTriageSurvivesAnyLog(t *testing.T) {
	text := plugintest.Mangled(plugintest.ReadLog(t, shapes+"/plain.log") + plugintest.ReadLog(t, shapes+"/verbose.log") + plugintest.ReadLog(t, shapes+"/events.json"))
	rapid.Check(t, func(t *rapid.T) {
		log := plugintest.Excerpts(text.Draw(t, "first"), text.Draw(t, "second"))
		log.Reported = []plugins.Reported{{Class: "example.com/shapes/panics", Name: rapid.SampledFrom([]string{"TestStore/nil", "", "(", "[", "-x"}).Draw(t, "name"), Text: text.Draw(t, "text")}}
		plugintest.Sighted(t, Driver{}, shapes, log)
	})
}

// The wanted fields are those that `repro run` gives for the same projects.
func TestTriageAgreesWithParse(t *testing.T) {
	fails := []string{"specimen.TestFails|assertion|TestFails|specimen_test.go:15: got 1, want 2"}
	all := []string{
		"asserts.Example|assertion|Example|got:\none\nwant:\ntwo",
		"asserts.TestHalfLine|assertion|TestHalfLine|asserts_test.go:29: too late",
		"asserts.TestParallel/a|assertion|TestParallel|asserts_test.go:23: lost a",
		"asserts.TestParallel/b|assertion|TestParallel|asserts_test.go:23: lost b",
		"asserts.TestTable/bad_one/deep|assertion|TestTable|asserts_test.go:13: differs:\n-a\n+b",
		"hangs.TestWait/slow|hang|hangs.wait|hung: chan receive at hangs_test.go:8 in hangs.wait",
		"panics.TestStore/first|assertion|TestStore|panics_test.go:8: only wrong",
		"panics.TestStore/nil|panic|panics.store|panics_test.go:5: panic: assignment to entry in nil map",
		"races.TestBump|race|races.TestBump|data race: races.TestBump (races_test.go:15) and races.bump (races_test.go:8)",
		"stray.TestStray|panic|stray.TestStray.func1|stray_test.go:9: panic: stray",
	}
	plugintest.Check(t, Driver{}, signs, map[string]plugintest.Case{
		"specimen":       {Root: specimen, Log: plugintest.Excerpts(plugintest.ReadLog(t, logs+"go.log")), Want: fails},
		"specimen -json": {Root: specimen, Log: plugintest.Excerpts(plugintest.ReadLog(t, logs+"go.json")), Want: fails},
		"plain":          {Root: shapes, Log: plugintest.Excerpts(plugintest.ReadLog(t, shapes+"/plain.log")), Want: all},
		"-v":             {Root: shapes, Log: plugintest.Excerpts(plugintest.ReadLog(t, shapes+"/verbose.log")), Want: all},
		"-json":          {Root: shapes, Log: plugintest.Excerpts(plugintest.ReadLog(t, shapes+"/events.json")), Want: all},
	})
}

func TestTriageShapes(t *testing.T) {
	const (
		entry  = "    specimen_test.go:15: got 1, want 2\n"
		result = "--- FAIL: TestFails (0.00s)\n"
		end    = "FAIL\nFAIL\texample.com/specimen\t0.01s\n"
		test   = "specimen.TestFails|assertion|TestFails|"
		fails  = test + "specimen_test.go:15: got 1, want 2"
		dump   = "panic: boom [recovered]\n\ngoroutine 7 [running]:\ntesting.tRunner.func1()\n\t/go/testing.go:1 +0x1\n" +
			"example.com/dep.Call()\n\t/ci/.go/pkg/mod/dep/dep.go:1 +0x1\nexample.com/specimen.TestFails.func1()\n\t/ci/specimen_test.go:15 +0x1\n"
	)
	plugintest.Check(t, Driver{}, signs, map[string]plugintest.Case{
		"seed":               {Root: specimen, Log: plugintest.Excerpts("-test.shuffle 7\nok  \tx/y\t0.1s\n-test.shuffle 1700000000123456789\n", result+entry, end), Want: []string{fails + " seed 1700000000123456789"}},
		"no package line":    {Root: specimen, Log: plugintest.Excerpts(result + entry), Want: []string{fails}},
		"tabs as spaces":     {Root: specimen, Log: plugintest.Excerpts(result + entry + "FAIL    example.com/other    0.01s\n"), Want: nil},
		"start out of reach": {Root: specimen, Log: plugintest.Excerpts(entry + result + end), Want: []string{fails}},
		"text out of reach":  {Root: specimen, Log: plugintest.Excerpts("=== RUN   TestFails\n", result+end), Want: []string{test}},
		"a child's failure":  {Root: specimen, Log: plugintest.Excerpts(result + "ok  \texample.com/specimen\t0.01s\n"), Want: nil},
		"unknown test":       {Root: specimen, Log: plugintest.Excerpts("--- FAIL: TestGone (0.00s)\n" + end), Want: nil},
		"implausible":        {Root: specimen, Log: plugintest.Excerpts("--- FAIL: TestFails/\a (0.00s)\n--- FAIL: -x (0.00s)\n--- FAIL: TestFails/" + strings.Repeat("x", 1024) + " (0.00s)\n" + end), Want: nil},
		"exit":               {Root: specimen, Log: plugintest.Excerpts("=== RUN   TestFails\nno database\nFAIL\texample.com/specimen\t0.01s\n"), Want: []string{"specimen.TestFails|exit||"}},
		"TestMain":           {Root: specimen, Log: plugintest.Excerpts("PASS\nleak\nFAIL\texample.com/specimen\t0.01s\n"), Want: []string{"specimen|||"}},
		"testify": {Root: specimen, Log: plugintest.Excerpts(result + "    specimen_test.go:15: \n        \tError Trace:\t/ci/specimen_test.go:15\n        \tError:      \tShould be true\n        \tTest:       \tTestFails\n" + end),
			Want: []string{test + "specimen_test.go:15: \n\tError:      \tShould be true"}},
		"gotestsum": {Root: specimen, Log: plugintest.Excerpts("✖  . (3ms) (-test.shuffle 42)\n\n=== Failed\n=== FAIL: . TestFails/a (re-run 1) (0.00s)\n" + entry + "\n=== FAIL: . TestFails (0.00s)\n\nDONE 8 tests, 2 failures in 0.3s\n"),
			Want: []string{strings.Replace(fails, "|", "/a|", 1) + " seed 42"}},
		"report": {Root: specimen, Log: plugintest.Reported(
			plugins.Reported{Class: "example.com/specimen", Name: "TestFails", Message: "Failed", Text: "=== RUN   TestFails\n" + entry + result},
			plugins.Reported{Class: "tests.test_x", Name: "TestPasses"}, plugins.Reported{Class: "example.com/specimen", Name: "TestGone"},
		), Want: []string{fails}},
		"go-junit-report": {Root: specimen, Log: plugintest.Reported(plugins.Reported{Class: "specimen", Name: "TestFails", Text: strings.TrimSpace(entry)}), Want: []string{fails}},
		"reported panic": {Root: specimen, Log: plugintest.Reported(
			plugins.Reported{Class: "example.com/specimen", Name: "TestFails/a"}, plugins.Reported{Class: "example.com/specimen", Name: "TestFails", Text: result + dump},
		), Want: []string{"specimen.TestFails/a|panic|specimen.TestFails.func1|specimen_test.go:15: panic: boom"}},
		"reported build": {Root: specimen, Log: plugintest.Reported(plugins.Reported{Class: "example.com/specimen", Name: "TestMain", Text: "FAIL\texample.com/specimen [build failed]"}), Want: nil},
	})
}
