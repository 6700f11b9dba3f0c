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

// median takes three figures, after one that warms the caches.
func median(measure func() time.Duration) time.Duration {
	measure()
	return slices.Sorted(slices.Values([]time.Duration{measure(), measure(), measure()}))[1]
}

// onEachWorkload calls prepare for a small and a large project of each driver, and then what that returns for each backend.
func onEachWorkload(b *testing.B, prepare func(workload, *project) func(*testing.B, *project)) {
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
				measure := prepare(w, p)
				for _, backend := range []string{"docker", "sandbox"} {
					b.Run(backend, func(b *testing.B) {
						there := *p
						there.t, there.backend, there.env = b, backend, append(slices.Clone(p.env), "REPRO_BACKEND="+backend)
						b.ReportMetric(0, "ns/op")
						measure(b, &there)
					})
				}
			})
		}
	}
}

// BenchmarkStartUp times a whole command of one attempt less that attempt, with warm caches and after a one-line edit.
// The tool's own cost is that of its command for the test, after such an edit.
func BenchmarkStartUp(b *testing.B) {
	edits := 0
	onEachWorkload(b, func(w workload, p *project) func(*testing.B, *project) {
		afterAnEdit := func(measure func() time.Duration) time.Duration {
			return median(func() time.Duration {
				edits++
				p.appendLine(w.edited, fmt.Sprintf(w.edit, edits))
				return measure()
			})
		}
		own := afterAnEdit(func() time.Duration { return timed(func() { p.shell(cmp.Or(w.alone, w.tool)) }) })
		return func(b *testing.B, p *project) {
			added := func() time.Duration {
				var o outcome
				took := timed(func() { o = p.run(verdict.Stable, quick+"--count 1", w.target) })
				return took - time.Duration(o.Arms[0].MedianMS*float64(time.Millisecond))
			}
			warm, edited := median(added), afterAnEdit(added)
			goal := map[string]time.Duration{"docker": 1500 * time.Millisecond, "sandbox": 300 * time.Millisecond}[p.backend]
			b.ReportMetric(warm.Seconds(), "warm-s")
			b.ReportMetric(edited.Seconds(), "edited-s")
			if b.ReportMetric(own.Seconds(), "tool-s"); warm > goal || edited > goal+own {
				b.Errorf("%.2f s warm and %.2f s after an edit, for which the tool takes %.2f s; the goal is %v beside the tool's", warm.Seconds(), edited.Seconds(), own.Seconds(), goal)
			}
		}
	})
}

// BenchmarkAgainstTheTool compares attempts a minute, for the whole command with warm caches, with a loop of
// the tool's own command. A loop has no start-up to spread, so fewer rounds give its rate.
func BenchmarkAgainstTheTool(b *testing.B) {
	const ours, rounds = 200, 10
	onEachWorkload(b, func(w workload, p *project) func(*testing.B, *project) {
		loop := func(n int) {
			for range n {
				p.shell(w.tool)
			}
		}
		loop(3)
		peer := rounds / timed(func() { loop(rounds) }).Minutes()
		return func(b *testing.B, p *project) {
			run := func(count int) { p.run(verdict.Stable, fmt.Sprint(quick, "--count ", count), w.target) }
			run(1)
			rate := ours / timed(func() { run(ours) }).Minutes()
			b.ReportMetric(rate, "repro/min")
			b.ReportMetric(peer, "peer/min")
			if b.ReportMetric(rate/peer, "x"); rate/peer < w.goal {
				b.Errorf("%.1fx (%.0f against %.0f a minute), and the goal is %vx", rate/peer, rate, peer, w.goal)
			}
		}
	})
}
