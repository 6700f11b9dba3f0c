package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"repro/orchestrator/verdict"
)

// newGradleAudit is a project whose developer keeps a daemon, which makes each command take a second.
func newGradleAudit(t *testing.T, folder string) *project {
	p := newProjectIn(t, "sandbox", "projects/"+folder, "jvm")
	home := p.useGradle("shared")
	t.Cleanup(func() {
		p.shell("gradle --stop")
		for wait := 0; wait < 300 && len(processesUsing(home)) > 0; wait++ { // a daemon answers before it exits
			time.Sleep(100 * time.Millisecond)
		}
	})
	return p
}

const (
	cartAdds  = "shop.CartTest#adds"
	cartHolds = "shop.CartTest#holds"
	// hiddenTests is a class whose last three tests Jupiter passes over. The verbs are modifiers and the package of an annotation.
	hiddenTests = `package shop;
class HiddenTest {
    @org.junit.jupiter.api.Test void shown() {}
    @org.junit.jupiter.api.Test %s void isPrivate() {}
    @org.junit.jupiter.api.Test %s void isStatic() {}
    public static class Old { @%s.Test public void hasNoEngine() {} }
}`
)

func TestAuditGradle(t *testing.T) {
	sideBySide(t, "gradle")
	p := newGradleAudit(t, "gradle-audit")
	excluded := p.audit(verdict.Hollow, "-- gradle build -x test")
	excluded.blames(verdict.Undiscovered, "-x test", cartAdds, cartHolds, "shop.CartTest$WhenFull#refuses")
	excluded.counts(0, 1, 5)

	first := p.audit(verdict.Stable, "")
	first.counts(5, 1, 0)
	first.require(first.Audit.Proved, "want proof")
	// Listing the tests has left the task up to date.
	p.audit(verdict.Hollow, "-- gradle test --quiet").blames(verdict.Cached, ":app:test UP-TO-DATE", cartAdds, cartHolds)
	p.shell("rm -r app/build")
	restored := p.audit(verdict.Hollow, "-- sh -c", "gradle --console=rich :app:test :old:test --rerun")
	restored.blames(verdict.Cached, ":app:test FROM-CACHE", cartAdds)
	restored.counts(1, 1, 4)

	p.write("app/src/test/java/shop/HiddenTest.java", fmt.Sprintf(hiddenTests, "private", "static", "org.junit"))
	p.write("app/src/it/java/shop/OrderIT.java", "package shop;\nclass OrderIT {\n@org.junit.jupiter.api.Test void ships() {}\n}")
	p.write("old/src/test/kotlin/Lost.kt", "class Lost {\n@Test fun found() {}\n}")
	p.shell(`echo "dependencies.testImplementation 'junit:junit:4.13.2'
testing.suites.register('it', JvmTestSuite) { useJUnitJupiter '5.13.4' }" >> app/build.gradle`)
	hidden := p.audit(verdict.Hollow, "-- gradle test --rerun")
	hidden.blames(verdict.Undiscovered, "private", "shop.HiddenTest#isPrivate")
	hidden.blames(verdict.Undiscovered, "static", "shop.HiddenTest#isStatic")
	hidden.blames(verdict.Undiscovered, "junit-vintage-engine", "shop.HiddenTest$Old#hasNoEngine")
	hidden.blames(verdict.Undiscovered, ":app:it not requested", "shop.OrderIT#ships")
	hidden.blames(verdict.Undiscovered, "no source set", "old/src/test/kotlin/Lost.kt")
	hidden.counts(6, 1, 5)
	if !*thorough {
		return
	}

	p.write("app/src/test/java/shop/HiddenTest.java", fmt.Sprintf(hiddenTests, "", "", "org.junit.jupiter.api"))
	p.shell("rm -r old/src/test/kotlin")
	p.audit(verdict.Stable, "-- gradle test --rerun it").counts(10, 1, 0)

	p.audit(verdict.Hollow, "-- gradle :app:test --tests CartTest.adds --tests CratTest").blames(verdict.Undiscovered, "matches no test", "CratTest")
	p.audit(verdict.Stable, "-- sh -c", "gradle :app:test --tests CartTest.adds").counts(1, 10, 0)

	p.write("old/src/test/java/shop/OnceTest.java", `package shop;
public class OnceTest { @org.junit.Test public void warms() { org.junit.Assert.assertNull(System.getProperty("cold")); } }`)
	p.shell(`echo "tasks.register('rerun', Test) { testClassesDirs = test.testClassesDirs; classpath = test.classpath; include '**/Once*' }
test { ignoreFailures = true; systemProperty 'cold', 'yes'; finalizedBy 'rerun' }" >> old/build.gradle`)
	p.audit(verdict.Flaky, "old").blames(verdict.Retried, "1 of 2", "shop.OnceTest#warms")
	p.shell(`sed -i s/cold/warm/ old/src/test/java/shop/OnceTest.java`)
	p.audit(verdict.Stable, "old").counts(2, 0, 0)
}

// The run also has a task that runs through Gradle, whose receipts have display names.
func TestGradleRunOfASuiteIsAudited(t *testing.T) {
	onlyIfThorough(t)
	sideBySide(t, "gradle")
	p := newProjectIn(t, "sandbox", "projects/gradle-audit", "jvm")
	p.useGradle("shared")
	p.write("app/src/test/java/shop/HiddenTest.java", fmt.Sprintf(hiddenTests, "private", "", "org.junit.jupiter.api"))
	p.commit()
	o := p.run(verdict.Hollow, quick+"--count 1")
	o.blames(verdict.Undiscovered, "private", "shop.HiddenTest#isPrivate")
	o.counts(8, 1, 1)
	p.run(verdict.Stable, quick+"--count 1 app/src/test/java/shop/CartTest.java").counts(4, 1, 0)

	p.shell("sed -i s/private// app/src/test/java/shop/HiddenTest.java && echo 'test.forkEvery = 2' >> app/build.gradle")
	p.commit()
	p.run(verdict.Stable, quick+"--count 1").counts(9, 1, 0)
}

func TestAuditGradleKotlin(t *testing.T) {
	onlyIfThorough(t)
	sideBySide(t, "gradle")
	p := newGradleAudit(t, "gradle-kotlin")
	write := func(body string) {
		var source strings.Builder
		source.WriteString("package stores\nimport org.junit.jupiter.api.Test\nabstract class Contract {\n@Test fun opens() {}\n")
		for i := range 16 {
			fmt.Fprintf(&source, "@Test fun `keeps %d`() %s\n", i, body)
		}
		source.WriteString("}\n")
		for i := range 6 {
			fmt.Fprintf(&source, "class Store%dTest : Contract()\n", i)
		}
		p.write("src/test/kotlin/Sums.kt", source.String())
	}
	p.shell(`echo 'dependencies { testRuntimeOnly("org.junit.platform:junit-platform-launcher") }' >> build.gradle.kts`)
	write("= listOf(1).also { check(it.size == 1) }")
	o := p.audit(verdict.Hollow, "")
	o.blames(verdict.Undiscovered, "expression body", "stores.Store0Test#keeps 0", "stores.Store5Test#keeps 15")
	o.counts(6, 0, 96)
	write("{ check(listOf(1).size == 1) }")
	p.audit(verdict.Stable, "").counts(102, 0, 0)
}
