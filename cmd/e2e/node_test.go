package e2e

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"repro/orchestrator/verdict"
)

const nodeSpecimen = "src/specimen.test.js > "

func npmInstall(p *project) {
	_, err := exec.LookPath("npm")
	need(p.t, err)
	p.shell("npm install --no-package-lock --prefer-offline --no-audit --no-fund")
}

func conformOnNode(t *testing.T, driver string, prepare func(*project)) {
	conform(t, specimen{
		driver: driver, folder: driver, image: "node", prepare: prepare, ran: 9, twin: true, brief: driver == "jest",
		passes: nodeSpecimen + "group > passes", misspelt: nodeSpecimen + "group > pases", skips: nodeSpecimen + "group > skips",
		fails: nodeSpecimen + "group > fails", retried: "src/retry.test.js > is retried", hangs: nodeSpecimen + "hangs",
		victim: nodeSpecimen + "victim", once: nodeSpecimen + "once", throttled: nodeSpecimen + "throttled",
	})
}

func TestVitestConforms(t *testing.T) {
	sideBySide(t)
	conformOnNode(t, "vitest", npmInstall)
}

func TestVitest4Conforms(t *testing.T) {
	onlyIfThorough(t)
	sideBySide(t)
	conformOnNode(t, "vitest", func(p *project) {
		p.shell("npm pkg set devDependencies.vitest=4.1.12")
		p.commit()
		npmInstall(p)
	})
}

func TestJestConforms(t *testing.T) {
	sideBySide(t)
	conformOnNode(t, "jest", npmInstall)
}

// The traps share one project, as each change to it costs an install.
func TestNodeTraps(t *testing.T) {
	onlyIfThorough(t)
	sideBySide(t)
	for _, driver := range []string{"vitest", "jest"} {
		t.Run(driver, func(t *testing.T) {
			p := newProjectIn(t, "sandbox", "projects/"+driver, "node")
			header := map[string]string{"vitest": "import { afterAll, test } from 'vitest';\n"}[driver]
			for name, body := range map[string]string{
				"only":       "test.only('chosen', () => {}); test('silenced', () => {});",
				"rejects":    "test('leaks', async () => { Promise.reject(new Error('stray')); await new Promise((r) => setTimeout(r, 20)); });",
				"idle":       "test.skip('rests', () => {});",
				"sound":      "test('works', () => {});",
				"teardown":   "afterAll(() => { throw new Error('untidy'); }); test('fine', () => {});",
				"undeclared": "import 'left-behind';\ntest('borrows', () => {});",
			} {
				if driver == "jest" {
					body = strings.Replace(body, "import 'left-behind'", "require('left-behind')", 1)
				}
				p.write("traps/"+name+".test.js", header+body)
			}
			p.commit()
			npmInstall(p)
			p.write("node_modules/left-behind/index.js", "")
			p.write("node_modules/left-behind/package.json", `{"name": "left-behind", "main": "index.js"}`)

			o := p.run(verdict.Borrowed, "--profile clean --count 5 --host-count 5 borrows")
			o.contains(o.only("traps/undeclared.test.js > borrows").Message, "left-behind")

			p.run(verdict.Hollow, quick+"--count 1 traps/only.test.js silenced")
			p.run(verdict.Hollow, quick+"--count 1 traps/sound.test.js traps/idle.test.js").only("every test of traps/idle.test.js")
			o = p.repro(strings.Fields("run --format json --count 1 " + quick + "leaks fine")...).decoded()
			o.require(o.code == 1, "want a failure")
			o.contains(fmt.Sprint(o.Findings), "stray", "untidy")
			if driver == "jest" { // under CI, Vitest fails it itself
				o = p.run(verdict.Hollow, quick+"--count 1 traps/only.test.js")
				o.contains(o.Findings[0].Message, ".only")
			}
		})
	}
}

func TestANodeScriptMeansWhatItDoesToNpm(t *testing.T) {
	onlyIfThorough(t)
	sideBySide(t)
	p := newProjectIn(t, "sandbox", "projects/jest", "node")
	p.write(".env.test", "FROM_FILE=yes")
	p.write("t/a.test.js", "test('a', () => { expect(process.env.FROM_FILE + process.env.EXPORTED).toBe('yesyes'); });")
	for _, name := range []string{"e2e", "slow"} {
		p.write("t/"+name+".test.js", "test('no', () => { throw new Error('left out'); });")
	}
	p.shell(`npm pkg set devDependencies.dotenv-cli=11.0.0 \
		scripts.test='export EXPORTED=yes && dotenv -e .env.test -- jest t/*.test.js --testPathIgnorePatterns e2e.test slow.test'`)
	p.commit()
	npmInstall(p)
	for _, target := range []string{"", "t/a.test.js"} {
		o := p.run(verdict.Stable, "--profile clean --count 1 "+target)
		o.require(o.arm("clean").TestsRun == 1 && o.arm("host").TestsRun == 1, "want the one test that npm would run")
		p.judged("audit", verdict.Stable, target)
	}
	p.write("t/a.test.js", "test('a', () => { (function spin() { for (;;); })(); });")
	o := p.run(verdict.Broken, quick+"--count 1 --timeout 20s t/a.test.js")
	o.require(o.Findings[0].Function == "spin", "want the place of a hang, also below dotenv")
}

func TestNodeCommands(t *testing.T) {
	sideBySide(t)
	p := newProjectIn(t, "sandbox", "projects/mocha", "node")
	o := p.run(verdict.Error, "--profile clean --count 1 --check -- tsc")
	o.contains(o.stdout+o.stderr, "npm install", "--host-count 0")
	p.run(verdict.Stable, quick+"--count 1 --check -- npx tsc --noEmit")
	o = p.run(verdict.Stable, quick+"--count 2 --junit out.xml -- npx mocha --reporter xunit --reporter-option output=out.xml")
	o.require(o.arm("clean").TestsRun == 2, "want one receipt in each attempt")
	o = p.repro(strings.Fields("run --format json --count 1 " + quick + "--check -- tsc --noEmit --ignoreConfig wrong.ts")...).decoded()
	o.require(o.code == 1, "want a failure")
	o.contains(o.Findings[0].Message, "TS2322")
}

// Neither pnpm nor Yarn is on PATH. The member's test needs a sibling and a published package.
func TestNodeManagers(t *testing.T) {
	sideBySide(t)
	const workspace = "printf 'packages:\n  - packages/*\n' >pnpm-workspace.yaml && "
	for name, c := range map[string]struct{ lock, sibling string }{
		"npm":   {"npm install --package-lock-only", "*"},
		"pnpm":  {workspace + `npm pkg set --json devEngines.packageManager='{"name": "pnpm", "version": "12.31.0", "onFail": "error"}' && cd .. && npx -y pnpm@12.31.0 -C "$0" install --lockfile-only`, "workspace:*"},
		"pnpm9": {workspace + "npx -y pnpm@9 install --lockfile-only", "workspace:*"},
		"yarn":  {"npx -y yarn@1 install", "*"},
		"berry": {"touch yarn.lock && YARN_ENABLE_IMMUTABLE_INSTALLS=0 npx -y -p @yarnpkg/cli-dist@4.13.0 yarn install --mode=update-lockfile", "workspace:*"},
	} {
		t.Run(name, func(t *testing.T) {
			if name != "npm" && name != "pnpm" {
				onlyIfThorough(t)
			}
			p := newProjectIn(t, "sandbox", "projects/node-workspace", "node")
			p.write("packages/app/package.json", fmt.Sprintf(`{"name": "app", "version": "1.0.0", "dependencies": {"sibling": %q, "ms": "2.1.3"}}`, c.sibling))
			p.shell(c.lock)
			p.commit()
			p.run(verdict.Stable, quick+"--count 1 -C packages/app --check -- node check.js")
		})
	}
}
