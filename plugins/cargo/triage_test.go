package cargo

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
	specimen = "../../testdata/projects/cargo"
	shapes   = logs + "cargo-shapes"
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
	lines := strings.SplitAfter(readLog(t, shapes+"/plain.log")+readLog(t, shapes+"/nocapture.log"), "\n")
	piece := rapid.Custom(func(t *rapid.T) string {
		from := rapid.IntRange(0, len(lines)-1).Draw(t, "from")
		text := strings.Join(lines[from:min(len(lines), from+rapid.IntRange(1, 30).Draw(t, "lines"))], "")
		return text[:max(0, len(text)-rapid.IntRange(0, 40).Draw(t, "cut"))] + rapid.StringN(0, 3, -1).Draw(t, "noise")
	})
	text := rapid.Map(rapid.SliceOfN(piece, 0, 6), func(pieces []string) string { return strings.Join(pieces, "\n") })
	rapid.Check(t, func(t *rapid.T) {
		log := excerpts(text.Draw(t, "first"), text.Draw(t, "second"))
		log.Reported = []plugins.Reported{{Class: "shapes", Name: rapid.SampledFrom([]string{"tests::joins", "", "(", "[", "-x"}).Draw(t, "name"), Text: text.Draw(t, "text")}}
		sighted(t, shapes, log)
	})
}

// The wanted fields are those that `repro run` gives for the same projects.
func TestTriageAgreesWithParse(t *testing.T) {
	checkTriage(t, map[string]triageCase{
		"specimen": {specimen, excerpts(readLog(t, logs+"cargo.log")), []string{"tests::fails|assertion||src/lib.rs:15: got 1, want 2"}},
		"plain": {shapes, excerpts(readLog(t, shapes+"/plain.log")), []string{
			"opens|assertion||tests/api.rs:3: locked",
			"tests::compares|assertion||src/lib.rs:6: assertion `left == right` failed\n  left: 1\n right: 2",
			"tests::joins|assertion||src/lib.rs:20: in a thread",
			"tests::returns|assertion||Error: \"no route\"",
			"tests::stays_calm|assertion||test did not panic as expected at src/lib.rs:16:8",
		}},
		"--nocapture": {shapes, excerpts(readLog(t, shapes+"/nocapture.log")), []string{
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
	checkTriage(t, map[string]triageCase{
		"before 1.73": {specimen, excerpts(head + "thread 'tests::fails' panicked at 'got 1, want 2', src/lib.rs:15:9\n"), []string{fails + "got 1, want 2"}},
		"old assert_eq": {specimen, excerpts(head + "thread 'tests::fails' panicked at 'assertion failed: `(left == right)`\n  left: `1`,\n right: `2`', src/lib.rs:15:9\n"),
			[]string{fails + "assertion… @lib.rs:15"}},
		"far apart":   {specimen, excerpts("test tests::fails ... FAILED\n", head+why), []string{fails + "got 1, want 2"}},
		"uncaptured":  {specimen, excerpts(why + "test tests::fails ... FAILED\n"), []string{fails + "got 1, want 2…"}},
		"overflow":    {specimen, excerpts("thread 'tests::fails' (7) has overflowed its stack\n"), []string{"tests::fails|exit||"}},
		"shown pass":  {specimen, excerpts("successes:\n\n" + head + why), nil},
		"no build":    {specimen, excerpts("error[E0425]: cannot find value\nerror: could not compile `specimen`\n"), nil},
		"implausible": {specimen, excerpts("test --fails ... FAILED\ntest " + strings.Repeat("a::", 400) + "fails ... FAILED\ntest src/lib.rs - fails (line 3) ... FAILED\n"), nil},
		"nextest": {specimen, reported(
			plugins.Reported{Class: "specimen", Name: "tests::fails", Text: why}, plugins.Reported{Class: "specimen", Name: "tests::hangs"},
			plugins.Reported{Class: "specimen", Name: "tests::gone", Text: why}, plugins.Reported{Class: "com.acme.SpecimenTest", Name: "passes"},
		), []string{fails + "got 1, want 2", "tests::hangs|||"}},
	})
}
