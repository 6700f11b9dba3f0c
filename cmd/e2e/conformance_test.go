package e2e

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"repro/orchestrator/verdict"
)

// A specimen is a project in testdata/projects that shows one driver every case
// of the contract. Each test is spelled as reports print it, which is also how a target names it.
type specimen struct {
	driver, folder, image string
	// twin is set if its run on Docker, which needs an image of its own, is left to `make test-all`.
	twin bool
	// brief leaves quotas, hangs and orders to `make test-all`, as CI has no time for them.
	brief bool
	// prepare, if set, does what a developer has done before running tests, such as installing dependencies.
	prepare func(*project)

	passes   string
	misspelt string // passes, with a slip
	skips    string
	fails    string // always, with a message that holds "got 1, want 2"
	retried  string // fails on its first try only, and the tool retries it; "" if the tool cannot
	hangs    string // in a function whose name holds "wait", if CONFORMANCE_HANG is set; else it passes
	victim   string // passes, unless a test that is declared after it ran first
	once     string // fails on its second run in one process; "" if the driver cannot repeat
	// throttled stands for a test with a tight deadline, but asks the kernel and not the clock. If
	// CONFORMANCE_QUOTA is set, it spins for 200 ms of CPU time and fails if nr_throttled rose meanwhile.
	throttled string
	// ran is the number of receipts in one attempt of the whole project.
	ran int
}

// conform runs a driver's specimen through the built program, and so through the
// plugin transport. What does not depend on the backend runs on the sandbox only.
func conform(t *testing.T, s specimen) {
	for _, backend := range []string{"sandbox", "docker", "kubernetes"} {
		if backend == "kubernetes" && s.driver != "go" { // the test cluster reaches no package registry
			continue
		}
		t.Run(backend, func(t *testing.T) {
			if backend == "docker" && s.twin || backend == "kubernetes" {
				onlyIfThorough(t)
			}
			p := newProjectIn(t, backend, "projects/"+s.folder, s.image)
			if s.prepare != nil {
				s.prepare(p)
			}
			s.wholeSuite(p)
			s.oneTest(p)
			s.edit(p)
			if s.brief && !*thorough {
				return
			}
			s.quota(p)
			if backend == "sandbox" {
				hung := s.startHang(p)
				s.noReceipt(p)
				s.timing(p)
				hung()
			}
		})
	}
}

const quick = "--profile clean --host-count 0 "

func (s specimen) wholeSuite(p *project) {
	o := p.run(verdict.Broken, quick+"--count 5")
	clean := o.arm("clean")
	o.require(clean.Driver == s.driver && clean.TestsRun == 5*s.ran && clean.Skipped == 5, "want %d tests and one skip in each attempt", s.ran)
	var failing []string
	for _, f := range o.Findings {
		if failing = append(failing, f.Test); f.Test == s.fails {
			o.contains(f.Message, "got 1, want 2")
			log := p.log(o, f)
			o.contains(log, "got 1, want 2")
			o.require(!strings.ContainsAny(f.Message+log, "\x0e\x0f\x16\x1e"), "a tool's own codes are shown")
		}
	}
	want := slices.Compact([]string{s.fails, cmp.Or(s.retried, s.fails)})
	o.require(slices.Equal(slices.Sorted(slices.Values(failing)), slices.Sorted(slices.Values(want))), "want findings for %q", want)
}

func (s specimen) oneTest(p *project) {
	o := p.run(verdict.Stable, "--profile clean --count 2", s.passes)
	o.require(o.arm("clean").TestsRun == 2 && o.arm("host").TestsRun == 2, "want one receipt in each attempt")
	o.require(o.arm("clean").Observed.Libc != "" && o.arm("clean").Observed.Scope == "test", "libc and scope were not read back")
	p.run(verdict.Hollow, quick+"--count 1", s.misspelt)
}

// edit shows that what a build takes from an earlier one is not stale.
func (s specimen) edit(p *project) {
	p.shell(`git grep -lz ', want 2' | xargs -0 sed -i 's/, want 2/, want 4/'`)
	o := p.run(verdict.Broken, quick+"--count 1", s.fails)
	o.contains(o.only(s.fails).Message, "got 1, want 4")
	p.git("checkout", "--", ".")
}

func (s specimen) quota(p *project) {
	// It fails in every attempt that gets more than a quarter of a core.
	o := p.run(verdict.Flaky, "--cpus 0.25 --env CONFORMANCE_QUOTA=1 --count 3 --host-count 1", s.throttled)
	o.require(o.only(s.throttled).Failed == o.Findings[0].Rates[1].Failed, "want failures under the quota alone")
}

func (s specimen) noReceipt(p *project) {
	o := p.run(verdict.Hollow, quick+"--count 1", s.misspelt)
	o.require(o.Findings[0].Suggestion == s.passes, "want the suggestion %s", s.passes)
	p.run(verdict.Hollow, quick+"--count 1", s.skips)
}

// startHang begins a run that mostly waits, and returns a function that checks it.
func (s specimen) startHang(p *project) (check func()) {
	start := func(limit time.Duration) func() outcome {
		_, wait := p.start(append(strings.Fields("run --format json --env CONFORMANCE_HANG=1 --host-count 0 --count 5 --jobs 5 --timeout "+limit.String()), s.hangs)...)
		return wait
	}
	waits := func(f verdict.Finding) bool {
		return f.Test == s.hangs && f.Kind == "hang" && strings.Contains(strings.ToLower(f.Function), "wait")
	}
	wait := start(15 * time.Second)
	return func() {
		o := wait().decoded()
		if !slices.ContainsFunc(o.Findings, waits) { // on a busy machine, the runtime's start may outlast the limit
			o = start(2 * time.Minute)().decoded()
		}
		o.require(o.code == 1 && slices.ContainsFunc(o.Findings, waits), "want a hang in the function that waits")
	}
}

func (s specimen) timing(p *project) {
	// With a fixed seed, the orders are the same in every run of this test.
	o := p.run(verdict.Flaky, "--profile shuffled --host-count 0 --count 8 --seed 1", s.victim)
	o.require(o.only(s.victim).Failed < 8 && o.Arms[0].Observed.Order == "shuffle", "want some orders to fail")
	if s.once != "" {
		o = p.run(verdict.Broken, "--repeat 2 --host-count 0 --count 5", s.once)
		o.require(o.Arms[0].TestsRun == 10 && o.Arms[0].Observed.Repeat == 2, "want two receipts in each attempt")
	}
}

func TestGoConforms(t *testing.T) {
	sideBySide(t)
	conform(t, specimen{
		driver: "go", folder: "go", image: "go", ran: 7, twin: true,
		passes: "specimen.TestPasses", misspelt: "specimen.TestPases", skips: "specimen.TestSkips", fails: "specimen.TestFails",
		hangs: "specimen.TestHangs", victim: "specimen.TestVictim", once: "specimen.TestOnce", throttled: "specimen.TestThrottled",
	})
}
