package gradle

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
	specimen = "../../testdata/projects/gradle"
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
	lines := strings.SplitAfter(readLog(t, shapes+"/gradle-short.log")+readLog(t, shapes+"/gradle-full.log"), "\n")
	piece := rapid.Custom(func(t *rapid.T) string {
		from := rapid.IntRange(0, len(lines)-1).Draw(t, "from")
		text := strings.Join(lines[from:min(len(lines), from+rapid.IntRange(1, 30).Draw(t, "lines"))], "")
		return text[:max(0, len(text)-rapid.IntRange(0, 40).Draw(t, "cut"))] + rapid.StringN(0, 3, -1).Draw(t, "noise")
	})
	text := rapid.Map(rapid.SliceOfN(piece, 0, 6), func(pieces []string) string { return strings.Join(pieces, "\n") })
	rapid.Check(t, func(t *rapid.T) {
		log := excerpts(text.Draw(t, "first"), text.Draw(t, "second"))
		log.Reported = []plugins.Reported{{Class: "shop.CartTest", Name: rapid.SampledFrom([]string{"pays()", "", "(", "[", "-x"}).Draw(t, "name"), Text: text.Draw(t, "text")}}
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
	const failed = "|assertion||org.opentest4j.AssertionFailedError… @"
	checkTriage(t, map[string]triageCase{
		"specimen": {specimen, excerpts(readLog(t, logs+"gradle.log")), []string{
			"specimen.SpecimenTest#fails" + failed + "SpecimenTest.java:28", "specimen.SpecimenTest#retried" + failed + "SpecimenTest.java:40",
		}},
		"full": {shapes, excerpts(readLog(t, shapes+"/gradle-full.log")), all},
		"short": {shapes, excerpts(readLog(t, shapes+"/gradle-short.log")), []string{
			"shop.CartTest#adds" + failed + "CartTest.java:23", "shop.CartTest#holds[2]" + failed + "CartTest.java:29",
			"shop.CartTest#pays|assertion||java.lang.IllegalStateException… @CartTest.java:12",
			"shop.CartTest$Empty#costsNothing" + failed + "CartTest.java:37", "shop.TillTest|||java.lang.IllegalStateException… @TillTest.java:8",
		}},
	})
}

func TestTriageShapes(t *testing.T) {
	root := tree(t, map[string]string{
		"settings.gradle":          "",
		"src/test/kotlin/Sum.kt":   "package sums\nclass SumTest { @Test fun `carries the one`() {} }",
		"src/test/java/a/Bus.java": "package a; class BusTest extends Base { @Test void send() {} @Test void both() {} } class Base { @Test void opens() {} }",
		"src/test/java/b/Bus.java": "package b; class BusTest { @Test void both() {} }",
	})
	const trace = "org.opentest4j.AssertionFailedError: no\n\tat org.junit.A.b(A.java:1)\n\tat app//shop.CartTest.holds(CartTest.java:29)\n"
	checkTriage(t, map[string]triageCase{
		"Kotlin":       {root, excerpts("SumTest > carries the one() FAILED\n    java.lang.Error at Sum.kt:2\n"), []string{"sums.SumTest#carries the one|assertion||java.lang.Error… @Sum.kt:2"}},
		"JUnit 4":      {root, excerpts("a.BusTest > [0] > send[0] FAILED\n    java.lang.Error\n"), []string{"a.BusTest#send[0]|assertion||java.lang.Error…"}},
		"TestNG":       {root, excerpts("Gradle suite > Gradle test > a.BusTest > send[0](1, x) FAILED\n"), []string{"a.BusTest#send|assertion||"}},
		"inherited":    {root, excerpts("BusTest > opens() FAILED\n"), []string{"a.BusTest#opens|assertion||"}},
		"two classes":  {root, excerpts("BusTest > both() FAILED\n"), []string{"BusTest#both|assertion||"}},
		"unknown name": {root, excerpts("SumTest > adds, in its way FAILED\n"), []string{"sums.SumTest|||"}},
		"no build":     {root, excerpts("> Task :compileTestJava FAILED\n\nBUILD FAILED in 1s\n"), nil},
		"gone":         {root, excerpts("SumTest > gone() FAILED\nOtherTest > send() FAILED\n"), nil},
		"report": {shapes, reported(plugins.Reported{Class: "shop.CartTest", Name: "[2] 2", Text: trace}),
			[]string{"shop.CartTest#holds[2]|assertion|shop.CartTest.holds|org.opentest4j.AssertionFailedError: no"}},
	})
}
