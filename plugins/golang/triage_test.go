package golang

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"pgregory.net/rapid"

	"repro/plugins"
	_ "repro/testdata/seeded"
)

const (
	logs     = "../../testdata/logs/"
	specimen = "../../testdata/projects/go"
	shapes   = logs + "go-shapes"
)

func readLog(t *testing.T, name string) string {
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// sighted writes each sighting as test|kind|function|message, with … after a partial message, and then any place and seed.
func sighted(t rapid.TB, root string, log plugins.Log) (all []string) {
	log.Files, _ = doublestar.Glob(os.DirFS(root), "**", doublestar.WithFilesOnly())
	step, err := Driver{}.Next(context.Background(), plugins.Turn{Stage: plugins.Triage, Source: root, Log: log})
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range step.Sightings {
		found, err := Driver{}.Detect(context.Background(), plugins.Query{Root: root, Dir: s.Dir, Files: log.Files, Targets: s.Target})
		if err != nil || len(found.Projects) != 1 || len(found.Unknown) > 0 {
			t.Errorf("the target of %+v gives %+v and %v", s, found, err)
		}
		line := strings.Join([]string{s.Test, s.Kind, s.Function, s.Message}, "|")
		if s.Partial {
			line += "…"
		}
		if s.Place != "" {
			line += " @" + s.Place
		}
		if s.Replays {
			line += fmt.Sprint(" seed ", s.Seed)
		}
		all = append(all, line)
	}
	slices.Sort(all)
	return all
}

func excerpts(texts ...string) plugins.Log { return plugins.Log{Excerpts: texts} }

func reported(failures ...plugins.Reported) plugins.Log { return plugins.Log{Reported: failures} }

type triageCase struct {
	root string
	log  plugins.Log
	want []string
}

func checkTriage(t *testing.T, cases map[string]triageCase) {
	for name, c := range cases {
		if got := sighted(t, c.root, c.log); !slices.Equal(got, c.want) {
			t.Errorf("%s:\n got %q\nwant %q", name, got, c.want)
		}
		text := strings.Join(c.log.Excerpts, "")
		if text != "" && len(c.want) > 0 && !slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(text, sign) }) {
			t.Errorf("%s has no sign", name)
		}
	}
}

// Whatever becomes of a log, each sighting has a target that Detect knows.
func TestTriageSurvivesAnyLog(t *testing.T) {
	lines := strings.SplitAfter(readLog(t, shapes+"/plain.log")+readLog(t, shapes+"/verbose.log")+readLog(t, shapes+"/events.json"), "\n")
	piece := rapid.Custom(func(t *rapid.T) string {
		from := rapid.IntRange(0, len(lines)-1).Draw(t, "from")
		text := strings.Join(lines[from:min(len(lines), from+rapid.IntRange(1, 30).Draw(t, "lines"))], "")
		return text[:max(0, len(text)-rapid.IntRange(0, 40).Draw(t, "cut"))] + rapid.StringN(0, 3, -1).Draw(t, "noise")
	})
	text := rapid.Map(rapid.SliceOfN(piece, 0, 6), func(pieces []string) string { return strings.Join(pieces, "\n") })
	rapid.Check(t, func(t *rapid.T) {
		log := excerpts(text.Draw(t, "first"), text.Draw(t, "second"))
		log.Reported = []plugins.Reported{{Class: "example.com/shapes/panics", Name: rapid.SampledFrom([]string{"TestStore/nil", "", "(", "[", "-x"}).Draw(t, "name"), Text: text.Draw(t, "text")}}
		sighted(t, shapes, log)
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
	checkTriage(t, map[string]triageCase{
		"specimen":       {specimen, excerpts(readLog(t, logs+"go.log")), fails},
		"specimen -json": {specimen, excerpts(readLog(t, logs+"go.json")), fails},
		"plain":          {shapes, excerpts(readLog(t, shapes+"/plain.log")), all},
		"-v":             {shapes, excerpts(readLog(t, shapes+"/verbose.log")), all},
		"-json":          {shapes, excerpts(readLog(t, shapes+"/events.json")), all},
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
	checkTriage(t, map[string]triageCase{
		"seed":               {specimen, excerpts("-test.shuffle 7\nok  \tx/y\t0.1s\n-test.shuffle 1700000000123456789\n", result+entry, end), []string{fails + " seed 1700000000123456789"}},
		"no package line":    {specimen, excerpts(result + entry), []string{fails}},
		"tabs as spaces":     {specimen, excerpts(result + entry + "FAIL    example.com/other    0.01s\n"), nil},
		"start out of reach": {specimen, excerpts(entry + result + end), []string{fails}},
		"text out of reach":  {specimen, excerpts("=== RUN   TestFails\n", result+end), []string{test}},
		"a child's failure":  {specimen, excerpts(result + "ok  \texample.com/specimen\t0.01s\n"), nil},
		"unknown test":       {specimen, excerpts("--- FAIL: TestGone (0.00s)\n" + end), nil},
		"implausible":        {specimen, excerpts("--- FAIL: TestFails/\a (0.00s)\n--- FAIL: -x (0.00s)\n--- FAIL: TestFails/" + strings.Repeat("x", 1024) + " (0.00s)\n" + end), nil},
		"exit":               {specimen, excerpts("=== RUN   TestFails\nno database\nFAIL\texample.com/specimen\t0.01s\n"), []string{"specimen.TestFails|exit||"}},
		"TestMain":           {specimen, excerpts("PASS\nleak\nFAIL\texample.com/specimen\t0.01s\n"), []string{"specimen|||"}},
		"testify": {specimen, excerpts(result + "    specimen_test.go:15: \n        \tError Trace:\t/ci/specimen_test.go:15\n        \tError:      \tShould be true\n        \tTest:       \tTestFails\n" + end),
			[]string{test + "specimen_test.go:15: \n\tError:      \tShould be true"}},
		"gotestsum": {specimen, excerpts("✖  . (3ms) (-test.shuffle 42)\n\n=== Failed\n=== FAIL: . TestFails/a (re-run 1) (0.00s)\n" + entry + "\n=== FAIL: . TestFails (0.00s)\n\nDONE 8 tests, 2 failures in 0.3s\n"),
			[]string{strings.Replace(fails, "|", "/a|", 1) + " seed 42"}},
		"report": {specimen, reported(
			plugins.Reported{Class: "example.com/specimen", Name: "TestFails", Message: "Failed", Text: "=== RUN   TestFails\n" + entry + result},
			plugins.Reported{Class: "tests.test_x", Name: "TestPasses"}, plugins.Reported{Class: "example.com/specimen", Name: "TestGone"},
		), []string{fails}},
		"go-junit-report": {specimen, reported(plugins.Reported{Class: "specimen", Name: "TestFails", Text: strings.TrimSpace(entry)}), []string{fails}},
		"reported panic": {specimen, reported(
			plugins.Reported{Class: "example.com/specimen", Name: "TestFails/a"}, plugins.Reported{Class: "example.com/specimen", Name: "TestFails", Text: result + dump},
		), []string{"specimen.TestFails/a|panic|specimen.TestFails.func1|specimen_test.go:15: panic: boom"}},
		"reported build": {specimen, reported(plugins.Reported{Class: "example.com/specimen", Name: "TestMain", Text: "FAIL\texample.com/specimen [build failed]"}), nil},
	})
}
