package e2e

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"repro/orchestrator/verdict"
)

// A workload is one passing test of a driver's example, and the tool's own way to run it.
type workload struct {
	name, folder, image string
	prepare             func(*project)
	target, tool        string
	goal                float64 // times the tool's attempts a minute
	// alone, if set, is tool without the daemon that no worker can keep.
	alone string
	// edited is the test's file, and edit a line to add to it, with a number.
	edited, edit string
	// source and test are a file's name and its text, each with a number, of which a large project has many.
	source, test [2]string
}

const javaSource, javaTest = "package more; public class C%d { public int value() { return %[1]d; } }",
	"package more; public class C%dTest { @org.junit.jupiter.api.Test void value() { assert new C%[1]d().value() == %[1]d; } }"

var workloads = []workload{
	{
		name: "go", folder: "cases", image: "go", target: "TestTrivial", tool: "go test -count=1 -run TestTrivial ./trivial", goal: 2,
		edited: "trivial/trivial_test.go", edit: "var _ = %d",
		source: [2]string{"more/p%d/p.go", "package p\nfunc Value() int { return %d }\n"},
		test:   [2]string{"more/p%d/p_test.go", "package p\nimport \"testing\"\nfunc TestValue%d(t *testing.T) { _ = Value() }\n"},
	}, {
		name: "maven", folder: "maven", image: "jvm", prepare: ownRepository, goal: 8,
		target: "SpecimenTest#passes", tool: "mvn -q test '-Dtest=SpecimenTest#passes' -Dsurefire.failIfNoSpecifiedTests=false",
		edited: "app/src/test/java/com/acme/SpecimenTest.java", edit: "class Edit%d {}",
		source: [2]string{"lib/src/main/java/more/C%d.java", javaSource}, test: [2]string{"app/src/test/java/more/C%dTest.java", javaTest},
	}, {
		name: "gradle", folder: "gradle", image: "jvm", prepare: keepGradleDaemon, goal: 6,
		target: "specimen.SpecimenTest.passes", tool: "gradle test --rerun --tests specimen.SpecimenTest.passes",
		alone:  "gradle --no-daemon test --rerun --tests specimen.SpecimenTest.passes",
		edited: "src/test/java/specimen/SpecimenTest.java", edit: "class Edit%d {}",
		source: [2]string{"src/main/java/more/C%d.java", javaSource}, test: [2]string{"src/test/java/more/C%dTest.java", javaTest},
	}, {
		name: "vitest", folder: "vitest", image: "node", prepare: npmInstall, goal: 2.5,
		target: nodeSpecimen + "victim", tool: "npx vitest run src/specimen.test.js -t victim",
		edited: "src/specimen.test.js", edit: "const edit%d = 0;",
		source: [2]string{"more/m%d.js", "export const value = %d;"},
		test:   [2]string{"more/m%d.test.js", "import { test } from 'vitest';\nimport { value } from './m%d.js';\ntest('value %[1]d', () => { value; });"},
	}, {
		name: "jest", folder: "jest", image: "node", prepare: npmInstall, goal: 2.5,
		target: nodeSpecimen + "victim", tool: "npx jest src/specimen.test.js -t victim",
		edited: "src/specimen.test.js", edit: "const edit%d = 0;",
		source: [2]string{"more/m%d.js", "exports.value = %d;"},
		test:   [2]string{"more/m%d.test.js", "test('value %d', () => { require('./m%[1]d.js'); });"},
	}, {
		name: "pytest", folder: "pytest", image: "python", prepare: preparePytest, goal: 1.5,
		target: pytestSpecimen + "test_passes", tool: ".venv/bin/python -m pytest " + pytestSpecimen + "test_passes",
		edited: "tests/test_specimen.py", edit: "edit%d = 0",
		source: [2]string{"src/specimen/m%d.py", "VALUE = %d\n"},
		test:   [2]string{"tests/test_m%d.py", "from specimen.m%d import VALUE\ndef test_value_%[1]d():\n    assert VALUE == %[1]d\n"},
	}, {
		name: "cargo", folder: "cargo", image: "rust", goal: 5,
		target: "tests::passes", tool: "cargo test --lib -- --exact tests::passes",
		edited: "src/lib.rs", edit: "pub const EDIT_%d: u8 = 0;",
		source: [2]string{"src/m%d.rs", "pub fn value() -> u32 { %d }\n#[test]\nfn has_value() { assert_eq!(value(), %[1]d); }\n"},
	},
}

func keepGradleDaemon(p *project) {
	home := p.useGradle("shared")
	p.t.Cleanup(func() {
		p.shell("gradle --stop")
		for len(processesUsing(home)) > 0 { // a daemon answers before it exits
			time.Sleep(100 * time.Millisecond)
		}
	})
}

// grow adds 2,000 source files, and a file of tests for every tenth.
func (w workload) grow(p *project) {
	var modules strings.Builder
	for i := range 2000 {
		p.write(fmt.Sprintf(w.source[0], i), fmt.Sprintf(w.source[1], i))
		if fmt.Fprintf(&modules, "pub mod m%d;\n", i); i%10 == 0 && w.test[0] != "" {
			p.write(fmt.Sprintf(w.test[0], i), fmt.Sprintf(w.test[1], i))
		}
	}
	if w.name == "cargo" {
		p.appendLine(w.edited, modules.String())
	}
	p.commit()
}

func medianOfThree(measure func() time.Duration) time.Duration {
	return slices.Sorted(slices.Values([]time.Duration{measure(), measure(), measure()}))[1]
}

// afterAnEdit adds a line to the test's file, and times repro and the tool on it. They take turns, as a machine's speed
// drifts by more than they differ. Of three to nine rounds, it returns the one with the middle difference.
func (w workload) afterAnEdit(p *project, repro func() time.Duration) (ours, own time.Duration) {
	var rounds [][2]time.Duration
	for began := time.Now(); len(rounds) < 3 || len(rounds)%2 == 0 || len(rounds) < 9 && time.Since(began) < time.Minute; {
		p.appendLine(w.edited, fmt.Sprintf(w.edit, time.Now().UnixNano()))
		rounds = append(rounds, [2]time.Duration{repro(), timed(func() { p.shell(cmp.Or(w.alone, w.tool)) })})
	}
	slices.SortFunc(rounds, func(x, y [2]time.Duration) int { return cmp.Compare(x[0]-x[1], y[0]-y[1]) })
	middle := rounds[len(rounds)/2]
	return middle[0], middle[1]
}

// BenchmarkDrivers runs a small and a large project of each driver on each backend, with warm caches, beside the tool's own command.
func BenchmarkDrivers(b *testing.B) {
	for _, w := range workloads {
		for _, size := range []string{"small", "large"} {
			b.Run(w.name+"-"+size, func(b *testing.B) {
				p := newProjectIn(b, "docker", "projects/"+w.folder, w.image)
				if w.prepare != nil {
					w.prepare(p)
				}
				if size == "large" {
					w.grow(p)
				}
				w.loop(p, 3)
				for _, backend := range []string{"docker", "sandbox"} {
					b.Run(backend, func(b *testing.B) {
						there := *p
						there.t, there.backend, there.env = b, backend, append(slices.Clone(p.env), "REPRO_BACKEND="+backend)
						w.measure(b, &there)
					})
				}
			})
		}
	}
}

func (w workload) loop(p *project, rounds int) time.Duration {
	return timed(func() {
		for range rounds {
			p.shell(w.tool)
		}
	})
}

func (w workload) measure(b *testing.B, p *project) {
	const count, rounds = 200, 4 // a loop has no start-up to spread, so a few rounds give its rate
	untilFirstAttempt := func() time.Duration {
		o, took := p.timedUntil(b, "projected time", append(strings.Fields("run "+quick+"--count 1"), w.target)...) // said as that attempt ends
		o.require(o.Verdict == verdict.Stable && took > 0, "want a pass")
		return took - time.Duration(o.Arms[0].MedianMS*float64(time.Millisecond))
	}
	untilFirstAttempt()
	warm := medianOfThree(untilFirstAttempt)
	before := w.loop(p, rounds) // on both sides, as a machine's speed drifts
	rate := count / timed(func() { p.run(verdict.Stable, fmt.Sprint(quick, "--count ", count), w.target) }).Minutes()
	peer := 2 * rounds / (before + w.loop(p, rounds)).Minutes()
	edited, own := w.afterAnEdit(p, untilFirstAttempt)

	// Unlike metrics, this is shown also where a goal is missed.
	fmt.Printf("%s: %.0f a minute against %.0f, %.1fx; starts in %.2f s, and after an edit in %.2f s against %.2f s\n",
		b.Name(), rate, peer, rate/peer, warm.Seconds(), edited.Seconds(), own.Seconds())
	b.ReportMetric(0, "ns/op")
	allowed := map[string]time.Duration{"docker": 1500 * time.Millisecond, "sandbox": 300 * time.Millisecond}[p.backend]
	if b.ReportMetric(rate/peer, "x"); rate/peer < w.goal || warm > allowed || edited > allowed+own {
		b.Errorf("the goals are %vx, and %v beside the tool's own time", w.goal, allowed)
	}
}
