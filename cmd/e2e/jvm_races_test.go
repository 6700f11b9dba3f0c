package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"repro/orchestrator/cilog/cilogtest"
	"repro/orchestrator/verdict"
)

func (p *project) mendJVM(race string) {
	p.shell(`cd fixed/` + race + ` && for f in $(find . -name '*.txt'); do cp "$f" "../../${f%.txt}"; done`)
}

func raceTest(race string) string { return race + ".RaceTest#race" }

func TestHuntPointsAtAJVMRaceBesideJaCoCoAndMockito(t *testing.T) {
	sideBySide(t)
	p := newProjectIn(t, "sandbox", "projects/jvm-races", "")
	p.replace("pom.xml", "</dependencies>", `<dependency>
		<groupId>org.mockito</groupId><artifactId>mockito-core</artifactId><version>5.25.0</version><scope>test</scope></dependency></dependencies>`)
	p.write("src/test/java/busidle/SpyTest.java", `package busidle;
		import static org.mockito.Mockito.*;
		class SpyTest { @org.junit.jupiter.api.Test void spies() {
			assert java.lang.management.ManagementFactory.getRuntimeMXBean().getInputArguments().toString().contains("jacoco");
			Runnable heard = mock();
			Bus bus = spy(new Bus(Runnable::run, message -> heard.run()));
			bus.publish("a");
			verify(bus).publish("a");
			verify(heard).run();
		} }`)
	p.replace("pom.xml", "</plugins>", `<plugin><groupId>org.jacoco</groupId><artifactId>jacoco-maven-plugin</artifactId><version>0.8.16</version>
		<executions><execution><goals><goal>prepare-agent</goal></goals></execution></executions></plugin></plugins>`)
	p.run(verdict.Stable, "SpyTest --delay random --count 3 --jobs 1 --host-count 0")
	if shown := p.repro("show", "--attempt", "3"); !strings.Contains(shown.stdout, "Its pauses: busidle.") {
		t.Fatalf("no pause was made:\n%s", shown.stdout)
	}
	if !*thorough { // beside other tests, the hunt can take ten minutes
		return
	}
	found := p.hunt(verdict.Flaky, ample+"--host-count 0", raceTest("busidle"))
	found.require(p.inWindow(found.Findings[0]) && p.git("status", "--short") == "", "want a line in the window, and no file changed")
}

// No pause can fail the first round, so the search has to try its plans in later ones.
func TestHuntProbesTheRoundsOfOneJVM(t *testing.T) {
	onlyIfThorough(t)
	sideBySide(t)
	p := newProjectIn(t, "sandbox", "projects/jvm-races", "")
	p.write("src/test/java/warm/WarmTest.java", `package warm;
		class WarmTest {
			static int rounds;
			volatile boolean done;
			@org.junit.jupiter.api.Test void finishes() throws Exception {
				Thread worker = new Thread(() -> done = true); // window
				worker.start();
				worker.join(rounds++ == 0 ? 0 : 20);
				assert done;
			}
		}`)
	p.commit()
	found := p.hunt(verdict.Flaky, ample+"--host-count 0 --stall off WarmTest#finishes")
	found.require(p.inWindow(found.Findings[0]), "want the worker's line")
	replayed := p.repro("replay", found.Findings[0].Recipe)
	replayed.require(replayed.code == 1, "the recipe did not fail")
}

func TestTriageNamesAJVMRacesLine(t *testing.T) {
	onlyIfThorough(t)
	sideBySide(t, "gradle")
	p := newProjectIn(t, "sandbox", "projects/jvm-races", "")
	p.useGradle("shared")
	// The code is a module of its own, so the tests take it from a jar.
	p.shell("mkdir -p core/src && git mv src/main core/src && git rm -q pom.xml")
	p.write("settings.gradle", "include 'core'")
	p.write(".gitignore", "build\n.gradle")
	p.write("build.gradle", `allprojects { apply plugin: 'java'; repositories.mavenCentral() }
		dependencies {
			testImplementation project(':core'), 'org.junit.jupiter:junit-jupiter:6.1.3'
			testRuntimeOnly 'org.junit.platform:junit-platform-launcher'
		}
		test.useJUnitPlatform()`)
	p.commit()
	// Gradle's own account of the failure, which a sleep in the window brings about.
	p.shell(`sed -i 's/wire.open();/& java.util.concurrent.locks.LockSupport.parkNanos(1_000_000_000);/' core/src/main/java/inflight/Sender.java`)
	log := p.shell("gradle --no-daemon :test --tests 'inflight.*' 2>&1; git checkout -q .")
	o := p.triage(1, cilogtest.Wrappings(log+"\n", p.git("rev-parse", "HEAD"))["github"], "--budget", "30m")
	o.require(o.Verdict == verdict.Reproduced && p.inWindow(o.Findings[0]), "want a line in the window")
	p.judged("verify", verdict.NotFixed, "", o.Findings[0].Recipe)
	p.shell("cp fixed/inflight/src/main/java/inflight/Sender.java.txt core/src/main/java/inflight/Sender.java")
	p.judged("verify", verdict.Fixed, "", o.Findings[0].Recipe)
}

// BenchmarkJVMRaces hunts each race of the corpus, and then verifies and hunts the twins.
func BenchmarkJVMRaces(b *testing.B) {
	pointed := 0
	for _, folder := range []string{"jvm-races", "jvm-races-kotlin"} {
		p := newProjectIn(b, "sandbox", "projects/"+folder, "")
		p.useGradle("shared")
		twins, err := os.ReadDir(filepath.Join(p.dir, "fixed"))
		must(b, err)
		recipes := map[string]string{}
		for _, twin := range twins {
			race := twin.Name()
			plain := p.repro("run", raceTest(race), "--format", "json", "--profile", "clean", "--count", "50", "--host-count", "0").decoded().Arms[0]
			hunted, first := p.timedHunt(b, raceTest(race), "--host-count", "0", "--budget", "3m")
			f := append(hunted.Findings, verdict.Finding{})[0]
			fmt.Printf("%-15s plain %d/50; first %.0fs, done %.0fs, recipe %d/%d, in window %v: %v\n",
				race, plain.Failed, first.Seconds(), hunted.ElapsedMS/1000, f.Failed, f.Attempts, p.inWindow(f), f.Summary)
			if recipes[race] = f.Recipe; f.Recipe == "" || plain.Failed > 1 {
				b.Errorf("%s is not rare, or was not found", race)
			} else if p.inWindow(f) && 10*f.Failed >= 9*f.Attempts {
				pointed++
			}
		}
		p.judgeTwins(b, recipes)
	}
	b.ReportMetric(0, "ns/op")
	if b.ReportMetric(float64(pointed), "at-90%-in-window"); pointed < 7 {
		b.Errorf("%d recipes point at the window at 90%%", pointed)
	}
}

func (p *project) judgeTwins(b *testing.B, recipes map[string]string) {
	for race := range recipes {
		p.mendJVM(race)
	}
	// Nothing is timed here, and a control mostly waits.
	var verifying errgroup.Group
	verifying.SetLimit(3)
	for race, recipe := range recipes {
		verifying.Go(func() error {
			if o := p.repro("verify", recipe); o.code != 0 {
				b.Errorf("%s: %s%s", race, o.stdout, o.stderr)
			}
			return nil
		})
	}
	must(b, verifying.Wait())
	for race := range recipes {
		if o := p.repro("hunt", raceTest(race), "--host-count", "0", "--budget", "30s"); o.code != 0 {
			b.Errorf("the twin of %s: %s", race, o.stdout)
		}
	}
}

// BenchmarkJVMReplayAgainstMaven compares a recipe with a minute of Maven in a container at 0.5 CPU, and sites with none.
func BenchmarkJVMReplayAgainstMaven(b *testing.B) {
	p, test := newProjectIn(b, "docker", "projects/jvm-races", "jvm"), raceTest("inflight")
	ownRepository(p)
	recipe := p.hunt(verdict.Flaky, ample+"--host-count 0", test).Findings[0].Recipe
	p.shell("mvn -q test '-Dtest=" + test + "' -Dmaven.test.failure.ignore")
	var runs, failures float64
	began := time.Now()
	for ; time.Since(began) < time.Minute; runs++ {
		failures += float64(strings.Count(docker(b, "run", "--rm", "--network", "none", "--cpus", "0.5", "--volume", p.dir+":/project", "--workdir", "/project",
			"--volume", scratch+"/m2:/m2", image(b, "jvm"), "mvn", "-o", "-B", "-Dmaven.repo.local=/m2", "test", "-Dtest="+test, "-Dmaven.test.failure.ignore"), "There are test failures"))
	}
	peer := max(1, failures) / time.Since(began).Minutes()
	replayed := p.repro("replay", recipe, "--format", "json", "--count", "60").decoded()
	rate := float64(replayed.Arms[0].Failed) / (replayed.ElapsedMS / 60_000)
	arms := p.repro("run", test, "--format", "json", "--delay", "off,idle", "--count", "40", "--jobs", "1", "--host-count", "0").decoded().Arms
	cost := arms[1].MedianMS / arms[0].MedianMS
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(runs, "peer-runs")
	b.ReportMetric(failures, "peer-failures")
	b.ReportMetric(rate, "failures/min")
	b.ReportMetric(rate/peer, "x")
	b.ReportMetric(arms[0].MedianMS, "plain-ms")
	if b.ReportMetric(arms[1].MedianMS, "idle-ms"); rate/peer < 20 || cost > 2 {
		b.Errorf("%.0fx, and sites cost %.2fx; the goals are 20x and 2x", rate/peer, cost)
	}
}
