package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"repro/orchestrator/verdict"
)

// ownRepository keeps the host arm's Maven away from the real ~/.m2.
func ownRepository(p *project) {
	p.env = append(p.env, "MAVEN_OPTS=-Dmaven.repo.local="+filepath.Join(scratch, "m2"))
}

func (p *project) replace(name, old, with string) {
	p.t.Helper()
	text, err := os.ReadFile(filepath.Join(p.dir, name))
	must(p.t, err)
	p.write(name, strings.Replace(string(text), old, with, 1))
	p.commit()
}

func TestMavenConforms(t *testing.T) {
	sideBySide(t, "maven")
	const class = "com.acme.SpecimenTest#"
	conform(t, specimen{
		driver: "maven", folder: "maven", image: "jvm", ran: 12, twin: true, brief: true,
		prepare: func(p *project) {
			ownRepository(p)
			p.write("lib/src/main/java/Chain.java", `class Chain { Object deep = new StringBuilder()`+strings.Repeat(".append(1)", 1500)+"; }")
			p.commit()
		},
		passes: class + "passes", misspelt: class + "pases", skips: class + "skips", fails: class + "fails", retried: class + "retried",
		hangs: class + "hangs", victim: "com.acme.OrderTest#reads", once: class + "once", throttled: class + "throttled",
	})
}

func TestMavenFailsafe(t *testing.T) {
	onlyIfThorough(t)
	sideBySide(t, "maven")
	p := newProjectIn(t, "sandbox", "projects/maven", "jvm")
	o := p.run(verdict.Stable, quick+"--count 3 PackagedIT.seesTheJar")
	o.require(o.arm("clean").TestsRun == 3, "want one receipt in each attempt")

	// With Jupiter's API and no engine, Surefire still runs JUnit 4 tests. Each target needs a receipt.
	p.replace("lib/pom.xml", "<dependencies>", `<dependencies><dependency>
		<groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter-api</artifactId><version>6.1.3</version><scope>test</scope></dependency>`)
	p.run(verdict.Stable, quick+"--count 1 PackagedIT LibTest")

	// With a set-up phase it runs through Maven, whose rerun must not hide the first try.
	p.write("app/src/test/java/com/acme/RetriedIT.java", `package com.acme;
		class RetriedIT { static int tries; @org.junit.jupiter.api.Test void retried() { assert tries++ > 0 : "first try"; } }`)
	p.replace("app/pom.xml", "</executions>", `</executions><configuration><rerunFailingTestsCount>1</rerunFailingTestsCount></configuration></plugin>
		<plugin><artifactId>maven-resources-plugin</artifactId>
		<executions><execution><phase>pre-integration-test</phase><goals><goal>testResources</goal></goals></execution></executions>`)
	o = p.run(verdict.Broken, quick+"--count 1 RetriedIT#retried")
	o.contains(p.log(o, o.only("com.acme.RetriedIT#retried")), "first try", "failsafe:")
}

func TestMavenNamesAnArtifactThatOnlyTheDeveloperHas(t *testing.T) {
	sideBySide(t, "maven")
	p := newProjectIn(t, "sandbox", "projects/maven", "jvm")
	ownRepository(p)
	installed := filepath.Join(scratch, "m2/com/acme/private-parent/1")
	must(t, os.MkdirAll(installed, 0o755))
	const coordinates = "<groupId>com.acme</groupId><artifactId>private-parent</artifactId><version>1</version>"
	must(t, os.WriteFile(installed+"/private-parent-1.pom", []byte("<project><modelVersion>4.0.0</modelVersion>"+coordinates+"<packaging>pom</packaging></project>"), 0o644))
	p.replace("pom.xml", "<modules>", "<parent>"+coordinates+"<relativePath/></parent><modules>")
	_, err := output(p.env, "mvn", "-q", "-o", "-N", "-f", p.dir, "validate")
	must(t, err)
	o := p.run(verdict.Error, quick+"--count 1 LibTest#one")
	o.contains(o.stdout, "com.acme:private-parent")
}

func TestMavenRunsWhatSurefireBringsEnginesFor(t *testing.T) {
	onlyIfThorough(t)
	sideBySide(t, "maven")
	p := auditedMaven(t)
	p.keepModule("service")
	p.shell("rm service/src/test/java/acme/ServiceIT.java && sed -i /excludedGroups/d pom.xml")
	p.replace("pom.xml", "</dependencies>", `<dependency>
		<groupId>org.testng</groupId><artifactId>testng</artifactId><version>7.13.0</version><scope>test</scope></dependency></dependencies>`)
	p.write("service/src/test/java/acme/FourTest.java", "package acme; public class FourTest { @org.junit.Test public void four() {} }")
	p.write("service/src/test/java/acme/NextTest.java", "package acme; public class NextTest { @org.testng.annotations.Test public void next() {} }")
	p.commit()
	o := p.run(verdict.Stable, quick+"--count 1 --test-arg=-XX:AOTMode=off")
	o.require(o.arm("clean").TestsRun == 3, "want a receipt from each framework")
	p.run(verdict.Stable, quick+"--count 1 FourTest#four NextTest#next")

	// Without Jupiter these go through Maven, which is offline and still needs the engines.
	p.shell("rm service/src/test/java/acme/ServiceTest.java && sed -i /jupiter/d pom.xml")
	p.commit()
	o = p.run(verdict.Stable, quick+"--count 1")
	o.require(o.arm("clean").TestsRun == 2, "want a receipt from each framework")
	p.run(verdict.Stable, quick+"--count 1 --junit **/TEST-*.xml -- mvn test")
}

func TestMavenGivesTestsSurefiresFolderAndExtraJars(t *testing.T) {
	onlyIfThorough(t)
	sideBySide(t, "maven")
	p := newProjectIn(t, "sandbox", "projects/maven", "jvm")
	p.replace("app/pom.xml", "<plugins>", `<plugins><plugin><artifactId>maven-surefire-plugin</artifactId><version>3.7.0</version><configuration>
		<workingDirectory>${project.build.directory}/work-${surefire.forkNumber}</workingDirectory>
		<additionalClasspathDependencies><dependency><groupId>org.slf4j</groupId><artifactId>slf4j-nop</artifactId><version>2.0.17</version></dependency>
		</additionalClasspathDependencies></configuration></plugin>`)
	p.write("app/src/test/java/com/acme/ExtraTest.java", `package com.acme; class ExtraTest { @org.junit.jupiter.api.Test void finds() throws Exception {
		assert System.getProperty("java.vm.info").contains("sharing") && System.getProperty("java.class.path").split(":")[0].endsWith("launcher.jar") : "no archive";
		Class.forName("org.slf4j.Logger"); assert System.getProperty("user.dir").endsWith("/work-1"); } }`)
	p.commit()
	p.run(verdict.Stable, quick+"--count 1 ExtraTest#finds")
}

func TestTriageTellsClassesOfOneNameApartByTheLine(t *testing.T) {
	onlyIfThorough(t)
	sideBySide(t, "maven")
	p := auditedMaven(t)
	p.keepModule("service")
	for name, text := range map[string]string{"first": "%s\n\n", "second": "\n%s\n"} {
		p.write("service/src/test/java/"+name+"/SameTest.java",
			"package "+name+"; class SameTest {"+fmt.Sprintf(text, `@org.junit.jupiter.api.Test void fails() { assert false : "no"; }`)+"}")
	}
	p.commit()
	log := "[INFO] Results:\n[INFO] \n[ERROR] Failures: \n[ERROR]   SameTest.fails:2 no\n[INFO] \n[ERROR] Tests run: 1, Failures: 1, Errors: 0, Skipped: 0\n"
	o := p.triage(1, []byte(log), "--host-count", "0")
	for _, f := range o.Findings {
		o.require(f.Unmatched == (f.Test == "first.SameTest#fails"), "only the second fails at the logged line")
	}
	o.require(o.Verdict == verdict.Reproduced, "want the second reproduced")
}
