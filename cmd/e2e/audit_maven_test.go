package e2e

import (
	"path/filepath"
	"testing"

	"repro/orchestrator/verdict"
)

func auditedMaven(t *testing.T) *project {
	p := newProjectIn(t, "sandbox", "projects/audit-maven", "jvm")
	p.env = append(p.env, "MAVEN_OPTS=-XX:TieredStopAtLevel=1 -Dmaven.repo.local="+filepath.Join(scratch, "m2"))
	return p
}

// keepModule removes the others, as each costs every command a JVM.
func (p *project) keepModule(name string) {
	p.shell(`for m in sound faulty old service; do [ $m = ` + name + ` ] || { rm -r $m; sed -i "/<module>$m</d" pom.xml; }; done`)
	p.commit()
}

func blamesTheFaultyModule(o outcome) {
	o.t.Helper()
	for test, cause := range map[string]string{
		"CartShould#add": "only discovers classes named", "CartIT#pays": "no Failsafe", "LegacyTest#four": "junit-vintage-engine",
		"CartTest#hidden": "private", "CartTest#shared": "static", "CartTest#answers": "returns a value", "CartTest$Inner#forgotten": "@Nested",
	} {
		o.blames(verdict.Undiscovered, cause, "acme."+test)
	}
}

func TestAuditMaven(t *testing.T) {
	sideBySide(t, "maven")
	p := auditedMaven(t)
	o := p.audit(verdict.Hollow, "")
	blamesTheFaultyModule(o)
	o.blames(verdict.Undiscovered, "Surefire 2.12.4 is too old", "acme.CartTest#runs")
	o.blames(verdict.Undiscovered, "`mvn test`", "acme.ServiceIT#serves")
	o.contains(o.stdout, "faulty/src/test/java/acme/CartShould.java:6", "old/src/test/java/acme/CartTest.java")
	o.counts(14, 6, 9)

	p.shell(`cd faulty/src/test/java/acme && sed -i 's/private //; s/static //; s/int answers.*/void answers() {}/; s/class Inner/@Nested &/' CartTest.java &&
		sed s/CartShould/AddTest/ CartShould.java > AddTest.java && rm CartShould.java && sed -i s/junit.Test/junit.jupiter.api.Test/ LegacyTest.java`)
	p.shell(`sed 's/>service</>faulty</' service/pom.xml > faulty/pom.xml && sed -i s/2.12.4/3.7.0/ old/pom.xml`)
	mended := p.audit(verdict.Stable, "-- mvn -q verify")
	mended.counts(23, 6, 0)
	mended.require(mended.Audit.Proved, "the reports are of this run")
}

func TestAuditMavenCommands(t *testing.T) {
	onlyIfThorough(t)
	sideBySide(t, "maven")
	p := auditedMaven(t)
	p.keepModule("service")
	const unit, integration = "acme.ServiceTest#starts", "acme.ServiceIT#serves"
	p.audit(verdict.Hollow, "-- mvn failsafe:integration-test failsafe:verify").blames(verdict.Undiscovered, "nothing compiled", integration)
	p.audit(verdict.Flaky, "-- mvn test -Dflake -Dsurefire.rerunFailingTestsCount=1 -Dtest=ServiceTest").blames(verdict.Retried, "", unit)
	o := p.audit(verdict.Hollow, "-- mvn verify -DskipITs -Dtest=ServiceTest#starts,ServiceTest#typo")
	o.blames(verdict.Undiscovered, "skipITs", integration)
	o.blames(verdict.Undiscovered, "matches no test", "ServiceTest#typo")
	o.counts(1, 0, 2)
}

func TestAuditMavenSkipsAndReports(t *testing.T) {
	onlyIfThorough(t)
	sideBySide(t, "maven")
	p := auditedMaven(t)
	p.keepModule("service")
	p.audit(verdict.Hollow, "-- mvn verify -Dmaven.test.skip=true").blames(verdict.Undiscovered, "maven.test.skip", "acme.ServiceTest#starts", "acme.ServiceIT#serves")
	skipped := p.audit(verdict.Hollow, "-- mvn verify -DskipTests")
	skipped.blames(verdict.Undiscovered, "skipTests", "acme.ServiceTest#starts")
	skipped.counts(1, 0, 1) // Failsafe heeds it only before 3.6
	p.shell("rm -r service/target/failsafe-reports")
	p.audit(verdict.Hollow, "-- mvn test -Dtest=ServiceTest#typo").blames(verdict.Undiscovered, "matches no test", "ServiceTest#typo")
	p.audit(verdict.Stable, "-- mvn test -Dtest=ServiceTest").counts(1, 1, 0)
	p.audit(verdict.Hollow, "--reports **/TEST-*.xml").blames(verdict.Undiscovered, "Failsafe", "acme.ServiceIT#serves")
	p.audit(verdict.Stable, "-- sh -c", "cd service && mvn test-compile failsafe:integration-test surefire:test").counts(2, 0, 0)
	p.audit(verdict.Stable, "--reports **/TEST-*.xml --since 1h").counts(2, 0, 0)
	p.audit(verdict.Hollow, "-- sh -c", "touch service/target/*-reports/*.xml").blames(verdict.Cached, "earlier run", "acme.ServiceTest#starts")
}

func TestAuditMavenWithOneFramework(t *testing.T) {
	onlyIfThorough(t)
	sideBySide(t, "maven")
	p := auditedMaven(t)
	p.keepModule("sound")
	p.shell(`sed -i '/jupiter\|vintage\|excludedGroups/d' pom.xml sound/pom.xml && cd sound/src/test/java/acme && rm ShapesTest.java SlowTest.java Sample.java`)
	p.audit(verdict.Stable, "").counts(2, 1, 0)

	p.shell(`rm -r sound/src/test/java/acme/* sound/target && sed -i 's/>junit</>org.testng</; s/>junit</>testng</; s/4.13.2/7.13.0/' pom.xml`)
	p.write("sound/src/test/java/acme/NextTest.java", `package acme;
		import org.testng.annotations.*;
		@Test public class NextTest {
			@BeforeMethod public void setUp() {}
			@DataProvider public Object[][] rows() { return new Object[][] {{1}, {2}}; }
			public void byClass() {}
			@Test(dataProvider = "rows") public void each(int n) {}
			@Test(enabled = false) public void off() {}
			@Test public int answers() { return 42; }
		}`)
	o := p.audit(verdict.Hollow, "")
	o.blames(verdict.Undiscovered, "returns a value", "acme.NextTest#answers")
	o.counts(2, 1, 1)
}

func TestMavenSuiteWithAnUndiscoveredTestIsHollow(t *testing.T) {
	onlyIfThorough(t)
	sideBySide(t, "maven")
	p := auditedMaven(t)
	const once = "--count 1 --profile clean --host-count 0 "
	p.run(verdict.Stable, once+"sound")
	blamesTheFaultyModule(p.run(verdict.Hollow, once))
	p.run(verdict.Stable, once+"CartShould")
}
