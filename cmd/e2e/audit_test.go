package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"repro/orchestrator/record"
	"repro/orchestrator/verdict"
)

// audit runs `repro audit` with arguments that hold no spaces, and requires a verdict and its exit code.
func (p *project) audit(want verdict.Verdict, args string, more ...string) outcome {
	p.t.Helper()
	return p.judged("audit", want, args, more...)
}

// blames requires a finding for each test, with a mend and a cause of that kind whose name or detail holds the text.
func (o outcome) blames(kind, text string, tests ...string) {
	o.t.Helper()
	for _, test := range tests {
		o.require(slices.ContainsFunc(o.Findings, func(f verdict.Finding) bool {
			return f.Test == test && f.Mend != "" && slices.ContainsFunc(f.Causes, func(c verdict.Cause) bool {
				return c.Kind == kind && strings.Contains(c.Name+"\n"+c.Detail, text)
			})
		}), "no finding for %s with the cause %s (%s)", test, kind, text)
	}
}

// counts requires the numbers of declared tests that ran, were left out or excused, and are missing.
func (o outcome) counts(ran, leftOut, missing int) {
	o.t.Helper()
	o.require(o.Audit != nil, "no audit")
	a := o.Audit
	o.require(a.Ran == ran && a.LeftOut+a.Excused == leftOut && a.Missing == missing, "want %d ran, %d left out, %d missing; got %+v", ran, leftOut, missing, a.Count)
}

func TestAuditGo(t *testing.T) {
	sideBySide(t)
	p := newProject(t, "sandbox", "projects/audit-go")
	for _, args := range []string{"", "-- go test -count=1 ./...", "-- go test -json -count=1 ./..."} {
		o := p.audit(verdict.Hollow, args)
		o.blames(verdict.Undiscovered, "TestMain", "silent.TestHidden")
		o.counts(2, 2, 1)
	}
	p.run(verdict.Hollow, "--count 1 --profile clean --host-count 0").blames(verdict.Undiscovered, "TestMain", "silent.TestHidden")
	for _, format := range []string{"table", "markdown", "junit", "html"} {
		o := p.repro("audit", "--format", format)
		o.contains(o.stdout, "silent.TestHidden", "2 of 5 declared tests ran", "m.Run()")
	}

	p.configure("excuse: {silent: it needs a printer}\n")
	p.audit(verdict.Stable, "").counts(2, 3, 0)
	p.configure("excuse: {silent: }\n")
	refused := p.repro("audit")
	refused.require(refused.code == 2 && strings.Contains(refused.stderr, "reason"), "an excuse needs a reason")

	p.configure("")
	p.shell(`sed -i 's/os.Exit(0)/os.Exit(m.Run())/' silent/silent_test.go && echo "// $$ $(date +%N)" > silent/new.go && echo 'package silent' >> silent/new.go`)
	mended := p.audit(verdict.Stable, "")
	mended.counts(3, 2, 0)
	mended.require(mended.Audit.Proved && mended.Audit.Cases == 5 && mended.Arms[0].TestsRun == 4, "want 4 proved runs of 5 cases")
	p.audit(verdict.Stable, "-- go test -count=1 -tags slow ./...").counts(4, 1, 0)
	p.audit(verdict.Stable, "-- go test -count=1 -run Table/a ./sound").counts(1, 4, 0)
	nothing := p.audit(verdict.Hollow, "-- go test -count=1 -run Typo ./...")
	nothing.contains(nothing.Summary, "-run Typo")

	p.audit(verdict.Hollow, "-- go test -count=1 -run Table/typo ./sound").blames(verdict.Undiscovered, "matches nothing", "sound.TestTable")
	p.audit(verdict.Hollow, "-- env A=b go test -count=1 -run Table|Typo ./sound").only("Typo")

	// The go command caches no result that rests on a file changed in the last two seconds.
	p.shell(`find . -name .git -prune -o -exec touch -d '1 hour ago' {} + && go test -v ./silent`)
	p.audit(verdict.Hollow, "-- go test -v ./silent").blames(verdict.Cached, "cache", "silent.TestHidden")

	p.env = append(p.env, "BREAK=1")
	hidden := p.audit(verdict.Broken, "-- sh -c", "go test -count=1 ./... || true")
	hidden.contains(hidden.only("sound.TestPlain").Message, "told to break")
	p.audit(verdict.Flaky, "-- sh -c", "go test -count=1 ./... || BREAK= go test -count=1 ./sound").blames(verdict.Retried, "1 of 2", "sound.TestPlain")
	p.audit(verdict.Broken, "-- sh -c", "BREAK= go test -count=1 ./... && exit 7").contains(p.repro("show").stdout, "exit status 7")
	p.write("sound/main_test.go", "package sound\nimport (\"os\"; \"testing\")\nfunc TestMain(m *testing.M) { m.Run(); os.Exit(0) }\n")
	masked := p.audit(verdict.Broken, "-- env MY_TOKEN=hunter2hunter2 go test -count=1 ./sound")
	masked.require(!strings.Contains(masked.stdout+masked.stderr, "hunter2"), "a secret got out")
	p.audit(verdict.Error, "-- no-such-program")
}

func TestAuditReports(t *testing.T) {
	sideBySide(t)
	p := &project{t: t, dir: t.TempDir(), program: program, env: []string{"XDG_STATE_HOME=" + t.TempDir()}}
	report := func(name, timestamp, cases string) {
		p.write(name, fmt.Sprintf(`<testsuite name="s" tests="99" timestamp=%q>%s</testsuite>`, timestamp, cases))
	}
	const two = `<testcase name="a"/><testcase name="b"><skipped/></testcase>`
	report("new.xml", time.Now().Format(time.RFC3339), two)
	report("restored.xml", time.Now().Add(-48*time.Hour).Format(time.RFC3339), two)
	report("untimed.xml", "", two)
	report("old.xml", "", two)
	report("none.xml", "", "")
	p.write("cut.xml", `<testsuite><testcase name="a"/>`)
	must(t, os.Chtimes(filepath.Join(p.dir, "old.xml"), time.Time{}, time.Now().Add(-48*time.Hour)))

	fresh := p.audit(verdict.Stable, "--reports new.xml --since 1h")
	fresh.require(fresh.Audit.Proved && fresh.Audit.Count == record.Count{Cases: 2, TestsRun: 1, Skipped: 1}, "wrong counts")
	for _, args := range []string{"--reports new.xml", "--reports untimed.xml --since 1h"} {
		o := p.audit(verdict.Stable, args)
		o.require(!o.Audit.Proved && strings.Contains(o.Summary, "freshness could not be shown"), "it passed for proved")
	}
	for _, name := range []string{"restored.xml", "old.xml"} {
		p.audit(verdict.Hollow, "--since 1h --reports "+name).blames(verdict.Cached, "earlier run", "s#a")
	}
	for name, want := range map[string]string{"cut.xml": "not well-formed", "none.xml": "no test ran", "*.junit": "no file matches"} {
		o := p.audit(verdict.Hollow, "--reports "+name)
		o.contains(o.Summary, want)
	}
	p.audit(verdict.Hollow, "--reports restored.xml -- touch restored.xml")
	p.audit(verdict.Stable, "--reports copy.xml -- cp untimed.xml copy.xml")
}
