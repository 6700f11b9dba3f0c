package maven

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"repro/lazy"
	"repro/plugins"
	"repro/plugins/jvm"
)

// A reach is an execution, and whether the command got to it.
type reach struct {
	execution
	reached bool
}

// A rank orders the accounts that a module's executions give of one test. The highest is the true cause.
type rank int

const (
	undiscovered rank = iota
	excused           // no pattern includes it, and none should
	unreached
	otherIT   // -Dit.test names others, which says nothing of unit tests
	skipped   // but another execution may be meant to take its place
	filtered  // by an execution that would otherwise run it
	skippedIT // Surefire leaves it to Failsafe, which is off
	selected
)

// A situation is what a cause depends on besides the execution and the test.
type situation struct {
	failsafe   bool // the module has an execution of Failsafe
	unwatched  bool // nothing is known of what Maven did
	uncompiled bool
	stopped    bool // the command failed
	launched   bool // repro ran the tests, not Maven
}

// account says why the execution would leave a test without a receipt.
func (r reach) account(t jvm.Test, s situation) (rank, plugins.Reason) {
	excludes := t.Excluded && len(r.Excludes)+len(r.ExcludesFile)+len(r.Test) > 0
	picked := t.Included && !t.Excluded || len(r.SuiteXMLFiles) > 0 && r.Test == ""
	exclusion := plugins.OnPurpose(r.plugin()+" excludes", "left out by the excludes of "+r.plugin())
	switch skip := r.skippedBy(); {
	case !picked && r.Test != "":
		reason := plugins.OnPurpose("-D"+r.testProperty(), "left out by -D"+r.testProperty()+"="+r.Test)
		if r.Failsafe {
			return otherIT, reason
		}
		return filtered, reason
	case excludes && t.Included:
		return filtered, exclusion
	case excludes:
		return excused, exclusion
	case !picked && (t.Why.OnPurpose || t.Helper.OnPurpose):
		if t.Why.OnPurpose {
			return excused, t.Why
		}
		return excused, t.Helper
	case !picked:
		return undiscovered, r.undiscovered(t, s)
	case t.Why.OnPurpose:
		return filtered, t.Why
	case skip != "" && r.Failsafe && r.reached:
		return skippedIT, r.skipReason()
	case skip != "":
		return skipped, r.skipReason()
	case !r.reached && (r.Failsafe || !s.unwatched || r.Phase == "none"):
		return unreached, r.unreached(s)
	}
	return selected, r.passedOver(t, s)
}

func (e execution) skipReason() plugins.Reason {
	skip := e.skippedBy()
	return plugins.Reason{Name: skip, Detail: skip + " is set, so " + e.plugin() + " runs nothing", Mend: "Remove " + skip + " from the command, the POM or .mvn/maven.config."}
}

var integrationName = lazy.MustCompile(`(^|\.)(IT[A-Z]\w*|\w*IT|\w*ITCase)$`)

func (e execution) undiscovered(t jvm.Test, s situation) plugins.Reason {
	switch patterns := commaList(slices.Concat(e.Includes, e.IncludesFile)...); {
	case integrationName().MatchString(t.Root) && !s.failsafe:
		return plugins.Reason{
			Name: "no Failsafe", Detail: "Surefire leaves …IT classes to Failsafe, and the POM declares no execution of Failsafe",
			Mend: "Declare maven-failsafe-plugin with the goals integration-test and verify, and run `mvn verify`.",
		}
	case strings.Contains(t.Root, "$") && t.Excluded:
		return plugins.Reason{
			Name: "static nested class", Detail: e.plugin() + " excludes nested classes by default",
			Mend: "Move the class to the top level, or make it an inner class with @Nested.",
		}
	case len(patterns) > 0:
		return plugins.Reason{
			Name: e.plugin() + " includes", Detail: "the class's name matches none of " + e.plugin() + "'s includes (" + strings.Join(patterns, ", ") + ")",
			Mend: "Rename the class, or add a pattern for it to <includes>.",
		}
	}
	return plugins.Reason{
		Name: "class name", Detail: "Surefire only discovers classes named Test…, …Test, …Tests or …TestCase, and Failsafe IT…, …IT or …ITCase",
		Mend: "Rename the class, or add a pattern for it to Surefire's <includes>.",
	}
}

func (e execution) unreached(s situation) plugins.Reason {
	switch {
	case e.Phase == "none":
		return plugins.Reason{Name: "no phase", Detail: "no phase of the module runs " + e.plugin(), Mend: "Bind an execution of " + e.plugin() + " to a phase."}
	case s.stopped && !e.Failsafe:
		return plugins.Reason{Name: "build stopped", Detail: "Maven stopped before the tests of the module", Mend: "Mend the failure, or add --fail-at-end."}
	case e.Failsafe || strings.HasSuffix(e.Phase, "integration-test") || e.Phase == "verify":
		return plugins.Reason{
			Name: "phase not reached", Detail: e.plugin() + " runs the class in the phase " + cmp.Or(e.Phase, "integration-test") + ", which was not reached, as it never is by `mvn test`",
			Mend: "Run `mvn verify`.",
		}
	}
	return plugins.Reason{Name: "phase not reached", Detail: "the command does not reach the phase " + cmp.Or(e.Phase, "test"), Mend: "Run `mvn " + cmp.Or(e.Phase, "test") + "`."}
}

// passedOver explains a test whose class the execution does select.
func (e execution) passedOver(t jvm.Test, s situation) plugins.Reason {
	switch {
	case s.launched:
	case t.Kind == jvm.KindJupiter && !e.atLeast(2, 22) && jvm.JarVersion(e.PluginJars, "junit-platform-surefire-provider") == "":
		return plugins.Reason{
			Name: e.plugin() + " " + e.Version, Detail: e.plugin() + " " + e.Version + " is too old to see JUnit Jupiter tests",
			Mend: "Set the version of maven-" + strings.ToLower(e.plugin()) + "-plugin to 3.0.0 or later in the POM.",
		}
	case s.uncompiled && t.Why.Name == "":
		return plugins.Reason{
			Name: "nothing compiled", Detail: "the goal of " + e.plugin() + " ran, and nothing had compiled the tests",
			Mend: "Run a phase, such as `mvn verify`, or put test-compile before the goal.",
		}
	case e.DisableXMLReport:
		return plugins.Reason{Name: "disableXmlReport", Detail: "as far as can be shown, since disableXmlReport leaves no receipts", Mend: "Remove disableXmlReport."}
	}
	if why := t.Ran().Why; why.Name != "" || len(e.SuiteXMLFiles) == 0 {
		return why
	}
	suite := path.Base(e.SuiteXMLFiles[len(e.SuiteXMLFiles)-1])
	return plugins.Reason{Name: suite, Detail: "the suite files of TestNG do not select it", Mend: "Add the class to " + suite + "."}
}

// judge gives each test of a module the cause that ranks highest. list lists the tests as one execution sees them.
func judge(executions []reach, s situation, list func(execution) []jvm.Test) (tests []jvm.Test) {
	s.failsafe = slices.ContainsFunc(executions, func(r reach) bool { return r.Failsafe })
	type key struct {
		test string
		nth  int // of overloads
	}
	var ranks []rank
	place := map[key]int{}
	for _, r := range executions {
		seen := map[string]int{}
		for _, t := range list(r.execution) {
			k := key{t.Test, seen[t.Test]}
			seen[t.Test]++
			var rank rank
			rank, t.Why = r.account(t, s)
			if i, known := place[k]; !known {
				place[k], tests, ranks = len(tests), append(tests, t), append(ranks, rank)
			} else if rank > ranks[i] {
				tests[i], ranks[i] = t, rank
			}
		}
	}
	return tests
}
