package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"repro/orchestrator/verdict"
)

// ample is a budget that a slow machine does not use up. A hunt ends once it has its cause.
const ample = "--budget 30m "

func TestHuntTypesOfASiblingProject(t *testing.T) {
	onlyIfThorough(t)
	sideBySide(t)
	p := newProjectIn(t, "sandbox", "projects/hunt-types", "node")
	for _, name := range []string{"/app", "/site"} {
		member := *p
		member.dir += name
		npmInstall(&member)
	}
	p.hunt(verdict.Borrowed, ample+"-C app --check -- npx tsc --noEmit").cause("file", "site/node_modules/@types/ms")
}

func TestHuntGradleLeftover(t *testing.T) {
	onlyIfThorough(t)
	sideBySide(t, "gradle")
	p := newProjectIn(t, "sandbox", "projects/hunt-gradle", "jvm")
	p.useGradle("shared")
	p.hunt(verdict.Flaky, ample+"LedgerTest#settles").cause("leftover", "build/ledger.txt")
}

// A crowd has 500 tests, in groups. The first is the victim, and passes in the declared order.
const (
	crowdGroups   = 20
	crowdGroup    = 25
	crowdPolluter = 337
)

// A crowd is how one tool spells those tests.
type crowd struct {
	project          func(*testing.T) *project
	write            func(p *project, groups []string)
	test             string // a format, of the test's number and its body
	victim, polluter string
	// The bodies. The coin must not follow the attempt's seed, or one order would always pollute.
	idle, check, pollute, toss string
}

func (c crowd) plant(t *testing.T, pollute string) *project {
	p := c.project(t)
	bodies := slices.Repeat([]string{c.idle}, crowdGroups*crowdGroup)
	bodies[0], bodies[crowdPolluter] = c.check, pollute
	groups := make([]string, crowdGroups)
	for i, body := range bodies {
		groups[i/crowdGroup] += fmt.Sprintf(c.test+"\n", i, body)
	}
	c.write(p, groups)
	p.commit()
	return p
}

var crowds = map[string]crowd{
	"junit": {
		project: func(t *testing.T) *project {
			p := newProjectIn(t, "sandbox", "projects/hunt-maven", "jvm")
			ownRepository(p)
			return p
		},
		write: func(p *project, groups []string) {
			for i, tests := range groups {
				p.write(fmt.Sprintf("src/test/java/crowd/Group%02dTest.java", i), fmt.Sprintf("package crowd;\nclass Group%02dTest {\n%s}\n", i, tests))
			}
		},
		test:   "@org.junit.jupiter.api.Test void case%03d() { %s }",
		victim: "crowd.Group00Test#case000", polluter: "crowd.Group13Test#case337",
		check:   `assert System.getProperty("dirty") == null : "polluted";`,
		pollute: `System.setProperty("dirty", "yes");`,
		toss:    `if (new java.security.SecureRandom().nextBoolean()) System.setProperty("dirty", "yes");`,
	},
	"vitest": {
		project: func(t *testing.T) *project {
			p := newProjectIn(t, "sandbox", "projects/vitest", "node")
			npmInstall(p)
			return p
		},
		// One file, as Vitest keeps files apart.
		write: func(p *project, groups []string) {
			text := "import { randomInt } from 'node:crypto';\nimport { describe, expect, test } from 'vitest';\nlet dirty = false;\n"
			for i, tests := range groups {
				text += fmt.Sprintf("describe('group %02d', () => {\n%s});\n", i, tests)
			}
			p.write("src/crowd.test.js", text)
		},
		test:   "test('case %03d', () => { %s });",
		victim: "src/crowd.test.js > group 00 > case 000", polluter: "src/crowd.test.js > group 13 > case 337",
		check: "expect(dirty).toBe(false);", pollute: "dirty = true;", toss: "dirty ||= randomInt(2) === 0;",
	},
	"pytest": {
		project: func(t *testing.T) *project {
			p := newProjectIn(t, "sandbox", "projects/pytest", "python")
			preparePytest(p)
			return p
		},
		write: func(p *project, groups []string) {
			for i, tests := range groups {
				p.write(fmt.Sprintf("tests/crowd/test_group%02d.py", i), "import os\n"+tests)
			}
		},
		test:   "def test_%03d():\n    %s",
		victim: "tests/crowd/test_group00.py::test_000", polluter: "tests/crowd/test_group13.py::test_337",
		idle: "pass", check: `assert not os.environ.get("DIRTY")`, pollute: `os.environ["DIRTY"] = "yes"`,
		toss: `if os.urandom(1)[0] % 2: os.environ["DIRTY"] = "yes"`,
	},
}

func (o outcome) namesOnly(cause string) bool {
	return len(o.Findings) == 1 && len(o.Findings[0].Causes) == 1 && o.Findings[0].Causes[0].Name == cause
}

func TestHuntPolluterInACrowd(t *testing.T) {
	onlyIfThorough(t)
	sideBySide(t, "maven", "pytest")
	for tool, c := range crowds {
		for often, body := range map[string]string{"always": c.pollute, "half": c.toss} {
			t.Run(tool+"/"+often, func(t *testing.T) {
				p := c.plant(t, body)
				// The coin leaves about one hunt in 50 short of the exact cause, so four all miss once in six million.
				const hunts = 4
				o := p.hunt(verdict.Flaky, ample+"--seed 1", c.victim)
				for n := 1; often == "half" && n < hunts && !o.namesOnly(c.polluter); n++ {
					t.Logf("hunt %d fell short: %s", n, o.Summary)
					o = p.hunt(verdict.Flaky, ample+"--seed 1", c.victim)
				}
				o.cause("order", c.polluter)
			})
		}
	}
}

// hunt narrows a failing order by naming fewer and fewer tests under its seed.
func TestAnOrderHoldsAmongFewerTests(t *testing.T) {
	onlyIfThorough(t)
	sideBySide(t, "maven", "pytest")
	for tool, c := range crowds {
		t.Run(tool, func(t *testing.T) {
			p := c.plant(t, c.pollute)
			for seed := 1; seed <= 6; seed++ {
				run := strings.Fields(fmt.Sprint("run --format json --host-count 0 --count 1 --order shuffle --seed ", seed))
				all := p.repro(slices.Concat(run, []string{"--scope", "package", c.victim})...).decoded()
				two := p.repro(slices.Concat(run, []string{"--scope", "test", c.victim, c.polluter})...).decoded()
				two.require(two.Arms[0].TestsRun == 2 && two.code == all.code, "seed %d: exit %d among all, and %d beside the polluter alone", seed, all.code, two.code)
			}
		})
	}
}
