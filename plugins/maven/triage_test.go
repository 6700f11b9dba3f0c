package maven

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
	specimen = "../../testdata/projects/maven"
	shapes   = logs + "maven-shapes"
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
	lines := strings.SplitAfter(readLog(t, shapes+"/surefire2.log")+readLog(t, shapes+"/surefire3.log"), "\n")
	piece := rapid.Custom(func(t *rapid.T) string {
		from := rapid.IntRange(0, len(lines)-1).Draw(t, "from")
		text := strings.Join(lines[from:min(len(lines), from+rapid.IntRange(1, 30).Draw(t, "lines"))], "")
		return text[:max(0, len(text)-rapid.IntRange(0, 40).Draw(t, "cut"))] + rapid.StringN(0, 3, -1).Draw(t, "noise")
	})
	text := rapid.Map(rapid.SliceOfN(piece, 0, 6), func(pieces []string) string { return strings.Join(pieces, "\n") })
	rapid.Check(t, func(t *rapid.T) {
		log := excerpts(text.Draw(t, "first"), text.Draw(t, "second"))
		log.Reported = []plugins.Reported{{Class: "shop.CartTest", Name: rapid.SampledFrom([]string{"pays", "", "(", "[", "-x"}).Draw(t, "name"), Text: text.Draw(t, "text")}}
		sighted(t, shapes, log)
	})
}

// The wanted fields are those that `repro run` gives for the same projects.
func TestTriageAgreesWithParse(t *testing.T) {
	all := []string{
		"shop.CartTest#adds|assertion|shop.CartTest.adds|org.opentest4j.AssertionFailedError: expected: <a> but was: <b>",
		"shop.CartTest#holds[2]|assertion|shop.CartTest.holds|org.opentest4j.AssertionFailedError: too many ==> expected: <true> but was: <false>",
		"shop.CartTest#pays|assertion|shop.CartTest.pay|java.lang.IllegalStateException: declined\n\ntwice\ncaused by java.io.IOException: no route",
		"shop.CartTest$Empty#costsNothing|assertion|shop.CartTest$Empty.costsNothing|org.opentest4j.AssertionFailedError: it costs",
		"shop.TillTest||shop.TillTest.open|java.lang.IllegalStateException: locked",
	}
	checkTriage(t, map[string]triageCase{
		"specimen": {specimen, excerpts(readLog(t, logs+"maven.log")), []string{
			"com.acme.SpecimenTest#fails|assertion|com.acme.SpecimenTest.fails|org.opentest4j.AssertionFailedError: got 1, want 2",
			"com.acme.SpecimenTest#retried|assertion|com.acme.SpecimenTest.retried|org.opentest4j.AssertionFailedError: the first try fails ==> expected: <false> but was: <true>",
		}},
		"Surefire 3": {shapes, excerpts(readLog(t, shapes+"/surefire3.log")), all},
		// It trims stacks to the test's own class, so the first function is unknown.
		"Surefire 2": {shapes, excerpts(readLog(t, shapes+"/surefire2.log")), []string{
			"shop.CartTest#adds|assertion||org.opentest4j.AssertionFailedError: expected: <a> but was: <b> @CartTest.java:23",
			"shop.CartTest#holds[2]|assertion||org.opentest4j.AssertionFailedError: too many ==> expected: <true> but was: <false> @CartTest.java:29",
			"shop.CartTest#pays|assertion||java.lang.IllegalStateException: declined\n\ntwice\ncaused by java.io.IOException: no route @CartTest.java:12",
			"shop.CartTest$Empty#costsNothing|assertion||org.opentest4j.AssertionFailedError: it costs @CartTest.java:37",
			"shop.TillTest|||java.lang.IllegalStateException: locked @TillTest.java:8",
		}},
	})
}

func TestTriageShapes(t *testing.T) {
	const (
		timed = "  Time elapsed: 0.01 sec  <<< FAILURE!\n"
		trace = "java.lang.AssertionError: no\n\tat org.junit.Assert.fail(Assert.java:89)\n"
		one   = trace + "\tat com.acme.lib.LibTest.one(LibTest.java:10)\n"
		why   = "|assertion|com.acme.lib.LibTest.one|java.lang.AssertionError: no"
		total = "[ERROR] Tests run: 9, Failures: 2\n"
	)
	checkTriage(t, map[string]triageCase{
		"JUnit 4":    {specimen, excerpts("one(com.acme.lib.LibTest)" + timed + one), []string{"com.acme.lib.LibTest#one" + why}},
		"parameters": {specimen, excerpts("[ERROR] one[1: a.b(c)](com.acme.lib.LibTest)" + timed + one), []string{"com.acme.lib.LibTest#one[1: a.b(c)]" + why}},
		"TestNG":     {specimen, excerpts("12:00:01.5 [ERROR] com.acme.lib.LibTest.one[a, b](2) --" + timed + one), []string{"com.acme.lib.LibTest#one" + why}},
		"dynamic":    {specimen, excerpts("[ERROR] com.acme.SpecimenTest.dynamic()[2] --" + timed + trace), []string{"com.acme.SpecimenTest#dynamic[2]|assertion||java.lang.AssertionError: no"}},
		"another module": {specimen, excerpts("[ERROR] com.acme.PackagedIT.seesTheJar --" + timed + trace + "\tat com.acme.lib.Lib.one(Lib.java:5)\n"),
			[]string{"com.acme.PackagedIT#seesTheJar|assertion||java.lang.AssertionError: no @Lib.java:5"}},
		"summary alone": {specimen, excerpts("[ERROR] Failures: \n[ERROR]   SpecimenTest.fails:33->help:9 got 1\n[WARNING] Flakes: \n[WARNING] com.acme.OrderTest.reads\n[ERROR]   Run 1: OrderTest.reads:13 no\n" + total),
			[]string{"com.acme.OrderTest#reads|assertion||", "com.acme.SpecimenTest#fails|assertion|| @SpecimenTest.java:33"}},
		"crashed fork": {specimen, excerpts("[ERROR] Crashed tests:\n[ERROR] com.acme.OrderTest\n[ERROR] -> [Help 1]\n"), []string{"com.acme.OrderTest|||"}},
		"no build":     {specimen, excerpts("[ERROR] COMPILATION ERROR : \n[ERROR] /ci/SpecimenTest.java:[3,1] cannot find symbol\n"), nil},
		"implausible":  {specimen, excerpts("one[\a](com.acme.lib.LibTest)" + timed + "one[" + strings.Repeat("x", 1024) + "](com.acme.lib.LibTest)" + timed), nil},
		"report": {specimen, reported(
			plugins.Reported{Class: "com.acme.lib.LibTest", Name: "one", Message: "no", Text: one}, plugins.Reported{Class: "com.acme.lib.LibTest", Name: "gone", Text: trace},
			plugins.Reported{Class: "org.other.LibTest", Name: "one", Text: one}, plugins.Reported{Class: "OrderTest", Name: "is of Jest", Text: "Error: no"},
		), []string{"com.acme.lib.LibTest#one" + why}},
	})
}
