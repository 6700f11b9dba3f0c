package maven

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
	specimen = "../../testdata/projects/maven"
	shapes   = logs + "maven-shapes"
)

// Whatever becomes of a log, each sighting has a target that Detect knows.
func TestTriageSurvivesAnyLog(t *testing.T) {
	text := plugintest.Mangled(plugintest.ReadLog(t, shapes+"/surefire2.log") + plugintest.ReadLog(t, shapes+"/surefire3.log"))
	rapid.Check(t, func(t *rapid.T) {
		log := plugintest.Excerpts(text.Draw(t, "first"), text.Draw(t, "second"))
		log.Reported = []plugins.Reported{{Class: "shop.CartTest", Name: rapid.SampledFrom([]string{"pays", "", "(", "[", "-x"}).Draw(t, "name"), Text: text.Draw(t, "text")}}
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
	plugintest.Check(t, Driver{}, signs, map[string]plugintest.Case{
		"specimen": {Root: specimen, Log: plugintest.Excerpts(plugintest.ReadLog(t, logs+"maven.log")), Want: []string{
			"com.acme.SpecimenTest#fails|assertion|com.acme.SpecimenTest.fails|org.opentest4j.AssertionFailedError: got 1, want 2",
			"com.acme.SpecimenTest#retried|assertion|com.acme.SpecimenTest.retried|org.opentest4j.AssertionFailedError: the first try fails ==> expected: <false> but was: <true>",
		}},
		"Surefire 3": {Root: shapes, Log: plugintest.Excerpts(plugintest.ReadLog(t, shapes+"/surefire3.log")), Want: all},
		// It trims stacks to the test's own class, so the first function is unknown.
		"Surefire 2": {Root: shapes, Log: plugintest.Excerpts(plugintest.ReadLog(t, shapes+"/surefire2.log")), Want: []string{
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
	plugintest.Check(t, Driver{}, signs, map[string]plugintest.Case{
		"JUnit 4":    {Root: specimen, Log: plugintest.Excerpts("one(com.acme.lib.LibTest)" + timed + one), Want: []string{"com.acme.lib.LibTest#one" + why}},
		"parameters": {Root: specimen, Log: plugintest.Excerpts("[ERROR] one[1: a.b(c)](com.acme.lib.LibTest)" + timed + one), Want: []string{"com.acme.lib.LibTest#one[1: a.b(c)]" + why}},
		"TestNG":     {Root: specimen, Log: plugintest.Excerpts("12:00:01.5 [ERROR] com.acme.lib.LibTest.one[a, b](2) --" + timed + one), Want: []string{"com.acme.lib.LibTest#one" + why}},
		"dynamic":    {Root: specimen, Log: plugintest.Excerpts("[ERROR] com.acme.SpecimenTest.dynamic()[2] --" + timed + trace), Want: []string{"com.acme.SpecimenTest#dynamic[2]|assertion||java.lang.AssertionError: no"}},
		"another module": {Root: specimen, Log: plugintest.Excerpts("[ERROR] com.acme.PackagedIT.seesTheJar --" + timed + trace + "\tat com.acme.lib.Lib.one(Lib.java:5)\n"),
			Want: []string{"com.acme.PackagedIT#seesTheJar|assertion||java.lang.AssertionError: no @Lib.java:5"}},
		"summary alone": {Root: specimen, Log: plugintest.Excerpts("[ERROR] Failures: \n[ERROR]   SpecimenTest.fails:33->help:9 got 1\n[WARNING] Flakes: \n[WARNING] com.acme.OrderTest.reads\n[ERROR]   Run 1: OrderTest.reads:13 no\n" + total),
			Want: []string{"com.acme.OrderTest#reads|assertion||", "com.acme.SpecimenTest#fails|assertion|| @SpecimenTest.java:33"}},
		"crashed fork": {Root: specimen, Log: plugintest.Excerpts("[ERROR] Crashed tests:\n[ERROR] com.acme.OrderTest\n[ERROR] -> [Help 1]\n"), Want: []string{"com.acme.OrderTest|||"}},
		"no build":     {Root: specimen, Log: plugintest.Excerpts("[ERROR] COMPILATION ERROR : \n[ERROR] /ci/SpecimenTest.java:[3,1] cannot find symbol\n"), Want: nil},
		"implausible":  {Root: specimen, Log: plugintest.Excerpts("one[\a](com.acme.lib.LibTest)" + timed + "one[" + strings.Repeat("x", 1024) + "](com.acme.lib.LibTest)" + timed), Want: nil},
		"report": {Root: specimen, Log: plugintest.Reported(
			plugins.Reported{Class: "com.acme.lib.LibTest", Name: "one", Message: "no", Text: one}, plugins.Reported{Class: "com.acme.lib.LibTest", Name: "gone", Text: trace},
			plugins.Reported{Class: "org.other.LibTest", Name: "one", Text: one}, plugins.Reported{Class: "OrderTest", Name: "is of Jest", Text: "Error: no"},
		), Want: []string{"com.acme.lib.LibTest#one" + why}},
	})
}
