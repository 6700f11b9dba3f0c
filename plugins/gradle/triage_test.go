package gradle

import (
	"testing"

	"pgregory.net/rapid"

	"repro/plugins"
	"repro/plugins/plugintest"
	_ "repro/testdata/seeded"
)

const (
	logs     = "../../testdata/logs/"
	specimen = "../../testdata/projects/gradle"
	shapes   = logs + "maven-shapes"
)

// Whatever becomes of a log, each sighting has a target that Detect knows.
func TestTriageSurvivesAnyLog(t *testing.T) {
	text := plugintest.Mangled(plugintest.ReadLog(t, shapes+"/gradle-short.log") + plugintest.ReadLog(t, shapes+"/gradle-full.log"))
	rapid.Check(t, func(t *rapid.T) {
		log := plugintest.Excerpts(text.Draw(t, "first"), text.Draw(t, "second"))
		log.Reported = []plugins.Reported{{Class: "shop.CartTest", Name: rapid.SampledFrom([]string{"pays()", "", "(", "[", "-x"}).Draw(t, "name"), Text: text.Draw(t, "text")}}
		plugintest.Sighted(t, Driver{}, shapes, log)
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
	plugintest.Check(t, Driver{}, signs, map[string]plugintest.Case{
		"specimen": {Root: specimen, Log: plugintest.Excerpts(plugintest.ReadLog(t, logs+"gradle.log")), Want: []string{
			"specimen.SpecimenTest#fails" + failed + "SpecimenTest.java:28", "specimen.SpecimenTest#retried" + failed + "SpecimenTest.java:40",
		}},
		"full": {Root: shapes, Log: plugintest.Excerpts(plugintest.ReadLog(t, shapes+"/gradle-full.log")), Want: all},
		"short": {Root: shapes, Log: plugintest.Excerpts(plugintest.ReadLog(t, shapes+"/gradle-short.log")), Want: []string{
			"shop.CartTest#adds" + failed + "CartTest.java:23", "shop.CartTest#holds[2]" + failed + "CartTest.java:29",
			"shop.CartTest#pays|assertion||java.lang.IllegalStateException… @CartTest.java:12",
			"shop.CartTest$Empty#costsNothing" + failed + "CartTest.java:37", "shop.TillTest|||java.lang.IllegalStateException… @TillTest.java:8",
		}},
	})
}

func TestTriageShapes(t *testing.T) {
	root := plugintest.Write(t, t.TempDir(), map[string]string{
		"settings.gradle":          "",
		"src/test/kotlin/Sum.kt":   "package sums\nclass SumTest { @Test fun `carries the one`() {} }",
		"src/test/java/a/Bus.java": "package a; class BusTest extends Base { @Test void send() {} @Test void both() {} } class Base { @Test void opens() {} }",
		"src/test/java/b/Bus.java": "package b; class BusTest { @Test void both() {} }",
	})
	const trace = "org.opentest4j.AssertionFailedError: no\n\tat org.junit.A.b(A.java:1)\n\tat app//shop.CartTest.holds(CartTest.java:29)\n"
	plugintest.Check(t, Driver{}, signs, map[string]plugintest.Case{
		"Kotlin":       {Root: root, Log: plugintest.Excerpts("SumTest > carries the one() FAILED\n    java.lang.Error at Sum.kt:2\n"), Want: []string{"sums.SumTest#carries the one|assertion||java.lang.Error… @Sum.kt:2"}},
		"JUnit 4":      {Root: root, Log: plugintest.Excerpts("a.BusTest > [0] > send[0] FAILED\n    java.lang.Error\n"), Want: []string{"a.BusTest#send[0]|assertion||java.lang.Error…"}},
		"TestNG":       {Root: root, Log: plugintest.Excerpts("Gradle suite > Gradle test > a.BusTest > send[0](1, x) FAILED\n"), Want: []string{"a.BusTest#send|assertion||"}},
		"inherited":    {Root: root, Log: plugintest.Excerpts("BusTest > opens() FAILED\n"), Want: []string{"a.BusTest#opens|assertion||"}},
		"two classes":  {Root: root, Log: plugintest.Excerpts("BusTest > both() FAILED\n"), Want: []string{"BusTest#both|assertion||"}},
		"unknown name": {Root: root, Log: plugintest.Excerpts("SumTest > adds, in its way FAILED\n"), Want: []string{"sums.SumTest|||"}},
		"no build":     {Root: root, Log: plugintest.Excerpts("> Task :compileTestJava FAILED\n\nBUILD FAILED in 1s\n"), Want: nil},
		"gone":         {Root: root, Log: plugintest.Excerpts("SumTest > gone() FAILED\nOtherTest > send() FAILED\n"), Want: nil},
		"report": {Root: shapes, Log: plugintest.Reported(plugins.Reported{Class: "shop.CartTest", Name: "[2] 2", Text: trace}),
			Want: []string{"shop.CartTest#holds[2]|assertion|shop.CartTest.holds|org.opentest4j.AssertionFailedError: no"}},
	})
}
