package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"repro/orchestrator/verdict"
)

func TestEachAttemptHasAReceipt(t *testing.T) {
	sideBySide(t)
	onBoth(t, func(_ *testing.T, p *project) {
		o := p.run(verdict.Stable, "TestTrivial --cpus 0.5,2 --count 300")
		for profile, cpus := range map[string]float64{"cpus=0.5": 0.5, "cpus=2": 2} {
			a := o.arm(profile)
			o.require(a.Attempts == 300 && a.TestsRun == 300 && a.Observed.CPUs == cpus && a.Backend == p.backend, "wrong counts under %s", profile)
		}
		o.require(o.arm("host").Attempts == 30, "the host arm of one test has 30 attempts")
		o.contains(o.stderr, "projected time")
		o.require(p.repro("show", "--format", "json").stdout == o.stdout, "show differs from what run printed")
	})
}

func TestQuotaThrottles(t *testing.T) {
	onBoth(t, func(_ *testing.T, p *project) {
		o := p.run(verdict.Stable, "TestHeavy --cpus 0.1 --count 5 --host-count 0")
		o.require(o.arm("cpus=0.1").Observed.ThrottledPeriods > 0, "no period was throttled")
	})
}

// An attempt meets the quota's end about two times in five. At even one in five, all 70 miss it once in six million runs.
func TestShortWorkMeetsTheQuota(t *testing.T) {
	onBoth(t, func(_ *testing.T, p *project) {
		o := p.run(verdict.Flaky, "TestUnthrottled --cpus 0.5,2 --count 70")
		starved := o.arm("cpus=0.5")
		o.require(starved.Failed > 0 && starved.Failed < 70 && o.arm("cpus=2").Failed == 0, "want some failures at 0.5 CPU, and only there")
	})
}

func TestIgnoredFileIsBorrowed(t *testing.T) {
	sideBySide(t)
	onBoth(t, func(_ *testing.T, p *project) {
		p.write("ignored/fixture.local", "here")
		o := p.run(verdict.Borrowed, "./ignored")
		o.contains(o.only("ignored.TestFixture").Message, "fixture.local")

		// With a quota in every profile, only a control can tell this from a timing failure.
		o = p.run(verdict.Borrowed, "TestFixture --cpus 0.5 --count 5")
		o.require(len(o.Checks) == 1 && o.Checks[0].Check == "control", "no control was run")

		p.configure("include: [ignored/*.local]")
		p.run(verdict.Stable, "./ignored")
	})
}

func TestUntrackedFileIsNamed(t *testing.T) {
	sideBySide(t)
	onBoth(t, func(_ *testing.T, p *project) {
		p.write("fresh/fresh_test.go", "package fresh\nimport \"testing\"\nfunc TestFresh(t *testing.T) {}\n")
		o := p.run(verdict.Borrowed, "TestFresh --count 5")
		o.contains(o.stderr, "fresh/fresh_test.go", "git add -N")
		p.git("add", "-N", "fresh")
		p.run(verdict.Stable, "TestFresh --count 5")
	})
}

func TestHostHeaderIsBorrowed(t *testing.T) {
	sideBySide(t)
	onBoth(t, func(t *testing.T, p *project) {
		headers := t.TempDir()
		must(t, os.WriteFile(filepath.Join(headers, "local_answer.h"), []byte("#define ANSWER 42\n"), 0o644))
		p.env = append(p.env, "CGO_CFLAGS=-O2 -g -I"+headers)
		o := p.run(verdict.Borrowed, "TestAnswer --count 5")
		o.contains(o.only("header.TestAnswer").Message, "local_answer.h")
	})
}

func TestGlibcIsBorrowedUnderMusl(t *testing.T) {
	onlyIfThorough(t)
	p := newProject(t, "docker", "projects/cases")
	p.images = "images: {default: " + image(t, "go") + ", musl: " + image(t, "go-musl") + "}\n"
	p.configure("")
	o := p.run(verdict.Borrowed, "./glibc --profile clean,musl")
	o.contains(o.only("glibc").Message, "gnu/libc-version.h")
	o.require(o.arm("clean").Failed == 0 && strings.HasPrefix(o.arm("clean").Observed.Libc, "glibc 2."), "it should pass on glibc")

	o = p.run(verdict.Stable, "TestFixedNames --profile musl --count 1 --host-count 0")
	o.contains(o.arm("musl").Observed.Libc, "musl 1.")
}

func TestFailureOnTheHostAlone(t *testing.T) {
	sideBySide(t)
	onBoth(t, func(_ *testing.T, p *project) {
		p.env = append(p.env, "TZ=Pacific/Kiritimati")
		p.run(verdict.HostOnly, "TestZone --count 10").only("factors.TestZone")
	})
}

func TestNothingRanIsNeverStable(t *testing.T) {
	sideBySide(t)
	onBoth(t, func(t *testing.T, p *project) {
		if p.backend == "docker" {
			onlyIfThorough(t)
		}
		for target, suggestion := range map[string]string{
			"TestTrivail": "TestTrivial", "TestTable/clsoed": "subtests.TestTable/closed",
			"TestSkips": "", "./skips": "", "TestAllSubtestsSkip": "", "TestTable/skipped": "",
			"./nomain": "", "TestNeverRuns": "", "TestTagged": "", "./tagged": "",
		} {
			o := p.run(verdict.Hollow, target)
			o.require(o.Findings[0].Suggestion == suggestion, "%s: want the suggestion %q", target, suggestion)
			o.contains(o.Next, suggestion)
		}
		p.run(verdict.Hollow, "./nomain ./trivial").only("nomain.TestNeverRuns")
		p.run(verdict.Hollow, "./trivial --test-arg -run=Nothing")
		p.run(verdict.Hollow, "./nomain ./trivial --test-arg -skip=Nothing")
		p.run(verdict.Hollow, "./trivial ./skips").only("every test of ./skips")
		p.run(verdict.Hollow, "./trivial ./tagged").only("every test of ./tagged")
		p.run(verdict.Broken, "./example trivial.TestTrivial")
	})
}

func TestSkipWithinASuiteIsCounted(t *testing.T) {
	o := newProject(t, "sandbox", "projects/cases").run(verdict.Stable, "TestTable --profile clean --count 3")
	o.require(o.arm("clean").Skipped == 3 && o.arm("clean").TestsRun == 12, "wrong counts")
}

func TestTestOnlyOnTheHostIsHollow(t *testing.T) {
	p := newProject(t, "sandbox", "projects/cases")
	p.write("trivial/more_test.go", "package trivial\nimport \"testing\"\nfunc TestOnlyHere(t *testing.T) {}\n")
	p.run(verdict.Hollow, "./trivial").only("trivial.TestOnlyHere")
}

func TestCachedPassIsNotReplayed(t *testing.T) {
	sideBySide(t)
	onBoth(t, func(t *testing.T, p *project) {
		p.run(verdict.Stable, "TestFlag --count 2")
		_, err := output(nil, "go", "-C", p.dir, "test", "./flag")
		must(t, err)
		p.write("flag/state", "bad\n")
		if out, err := output(nil, "go", "-C", p.dir, "test", "./flag"); err != nil || !strings.Contains(out, "(cached)") {
			t.Fatalf("go test should replay its pass: %s %v", out, err)
		}
		p.run(verdict.Broken, "TestFlag --count 2")
		p.run(verdict.Stable, "TestFlag --count 2 --rev HEAD")
	})
}

func TestHangHasADump(t *testing.T) {
	onBoth(t, func(_ *testing.T, p *project) {
		o := p.run(verdict.Broken, "TestHang --timeout 2s --count 5 --profile clean --host-count 0")
		f := o.only("hang.TestHang")
		o.require(f.Kind == "hang" && f.Function == "hang.waitForever", "wrong kind or function")
		o.contains(p.log(o, f), "goroutine", "hang_test.go")
	})
}

func TestOutOfMemoryIsAFailure(t *testing.T) {
	sideBySide(t)
	onBoth(t, func(t *testing.T, p *project) {
		if p.backend == "sandbox" {
			needRoot(t)
		}
		o := p.run(verdict.Borrowed, "TestHungry --memory 64m --count 5")
		o.require(o.only("memory.TestHungry").Kind == "oom" && o.arm("memory=64m").Observed.Memory == 64<<20, "want a kill at 64 MiB")
	})
}

func TestFailFastAndMatch(t *testing.T) {
	sideBySide(t)
	p := newProject(t, "sandbox", "projects/cases")
	// Half of all orders fail, so 300 pass once in 2^300 runs.
	o := p.run(verdict.Flaky, "TestVictim --profile shuffled --count 300 --fail-fast")
	o.require(o.arm("shuffled").Attempts < 300 && o.Findings[0].P == nil, "a run cut short has no p-value")

	o = p.run(verdict.Broken, "TestOneFails --profile clean --count 5 --match timeout")
	o.require(o.arm("clean").Failed == 0 && o.arm("clean").Unmatched == 5 && o.Findings[0].Unmatched, "the failure is not the one asked for")
}

func TestSeedFixesTheOrders(t *testing.T) {
	p := newProject(t, "sandbox", "projects/cases")
	const args = "TestVictim --order shuffle --count 60 --seed 7 --host-count 0 "
	alone, packed := p.run(verdict.Flaky, args+"--jobs 1"), p.run(verdict.Flaky, args)
	alone.require(alone.Arms[0].Failed == packed.Arms[0].Failed, "the same seed gave %d and %d failures", alone.Arms[0].Failed, packed.Arms[0].Failed)
}

func TestBudgetEndsTheRun(t *testing.T) {
	p := newProject(t, "sandbox", "projects/cases")
	o := p.run(verdict.Error, "TestTrivial --budget 1ns")
	o.contains(o.Error, "budget")
	o.contains(o.Next, "repro run TestTrivial", "--budget 30m")
}
