package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"repro/orchestrator/verdict"
)

const (
	withReports = "--profile clean --junit out/**/*.xml "
	greenReport = `<testsuite name="sums"><testcase name="adds"/></testsuite>`
)

func TestCommandCountsFreshReports(t *testing.T) {
	sideBySide(t)
	for _, backend := range []string{"sandbox", "docker"} {
		t.Run(backend, func(t *testing.T) {
			p := newProject(t, backend, "projects/command")
			o := p.run(verdict.Stable, withReports+"--count 5 --host-count 5 -- make test")
			o.require(o.arm("clean").TestsRun == 10 && o.arm("host").TestsRun == 10, "want the cases of every attempt, and not the totals")

			// The command exits with status 0 each time.
			for _, result := range []string{"failure", "flakyFailure"} {
				o = p.run(verdict.Broken, withReports+"--count 5 -- make test RESULT="+result)
				o.contains(o.only("sums#carries").Message, "got 1, want 2")
			}
		})
	}
}

func TestCommandNeedsAReceipt(t *testing.T) {
	sideBySide(t)
	p := newProject(t, "sandbox", "projects/command")
	hollow := func(script, why string) {
		t.Helper()
		o := p.run(verdict.Hollow, withReports+"--count 2 --host-count 2 -- sh -c", script)
		o.contains(o.stdout, why)
		o.require(o.arm("clean").Hollow == 2 && o.arm("host").Hollow == 2, "%s: want no green attempt", script)
	}
	hollow("true", "wrote no file")
	hollow("mkdir -p out; echo '<testsuite tests=\"3\"/>' >out/none.xml", "never started")
	hollow("sh report.sh; head -c 90 out/unit/report.xml >out/cut.xml", "out/cut.xml is no evidence")
	hollow(`sh report.sh '' 'timestamp="2020-01-01T00:00:00Z"'`, "older than this attempt")
	hollow("sh report.sh; touch -t 202001010000 out/unit/report.xml", "wrote no file")

	must(t, os.RemoveAll(filepath.Join(p.dir, "out")))
	p.write("out/old.xml", greenReport)
	hollow("true", "wrote no file")
	p.git("add", "--force", "out/old.xml")
	p.commit()
	hollow("chmod u+w out/old.xml", "wrote no file")
	o := p.run(verdict.Stable, withReports+"--count 1 -- make test")
	o.require(o.arm("clean").TestsRun == 2 && o.arm("host").TestsRun == 2, "the old report must not count beside a new one")
}

func TestCommandThatFailsWithAGreenReport(t *testing.T) {
	sideBySide(t)
	p := newProject(t, "sandbox", "projects/command")
	o := p.run(verdict.Broken, withReports+"--count 5 -- sh -c", "sh report.sh; echo 'error: coverage is too low'; exit 1")
	o.require(len(o.Findings) == 1 && o.Findings[0].Kind == "exit", "want the command's own failure")
	o.contains(o.Findings[0].Message, "exit status 1", "coverage is too low")
}

func TestCommandCheck(t *testing.T) {
	sideBySide(t)
	p := newProject(t, "sandbox", "projects/command")
	p.write("local.mk", "")
	o := p.run(verdict.Borrowed, "--profile clean --count 5 --check -- make check")
	o.contains(o.only("make check").Message, "local.mk")

	p.git("add", "--force", "local.mk")
	o = p.run(verdict.Stable, "--profile clean --count 2 --check -- make check")
	o.require(o.arm("clean").Attempts == 2 && o.arm("clean").TestsRun == 0, "a check counts no tests")
	o.contains(strings.ToLower(p.repro("show").stdout), "no tests counted")
}

func TestCommandUsesAGoProjectsInstall(t *testing.T) {
	sideBySide(t)
	p := newProject(t, "sandbox", "projects/command")
	p.env = append(p.env, "GOPROXY="+moduleProxy(t).URL, "GOSUMDB=off", "GOFLAGS=-modcacherw", "GOMODCACHE="+t.TempDir())
	p.write("go.mod", "module example.com/asker\n\ngo 1.21\n")
	p.write("asker.go", "package asker\n\nimport \"example.com/dep\"\n\nconst Answer = dep.Answer\n")
	_, err := output(p.env, "go", "-C", p.dir, "mod", "tidy")
	must(t, err)
	p.commit()
	p.run(verdict.Stable, quick+"--count 1 --check -- sh -c", "go build .")
}
