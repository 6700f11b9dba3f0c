package e2e

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"repro/orchestrator/verdict"
)

// pytestPackages installs, once, what the developers of these projects have.
var pytestPackages = sync.OnceValues(func() (string, error) {
	dir := filepath.Join(scratch, "pytest-packages")
	_, err := output(nil, "python3", "-m", "pip", "install", "--quiet", "--target", dir, "pytest-randomly", "pytest-rerunfailures", "pytest-xdist")
	return dir, err
})

// preparePytest gives a project the environment that its developer tests in, with one package that it never declared.
func preparePytest(p *project) {
	p.t.Helper()
	packages, err := pytestPackages()
	need(p.t, err)
	_, err = output(nil, "python3", "-m", "venv", "--without-pip", filepath.Join(p.dir, ".venv"))
	must(p.t, err)
	site, err := fs.Glob(os.DirFS(p.dir), ".venv/lib/*/site-packages")
	must(p.t, err)
	p.write(site[0]+"/installed.pth", packages+"\n"+p.dir+"/src\n")
	p.write(site[0]+"/undeclared.py", "HERE = True\n")
	p.env = append(p.env, "VIRTUAL_ENV=", "PYTHONDONTWRITEBYTECODE=")
}

const pytestSpecimen = "tests/test_specimen.py::"

func TestPytestConforms(t *testing.T) {
	sideBySide(t, "pytest")
	const in = pytestSpecimen
	conform(t, specimen{
		driver: "pytest", twin: true, folder: "pytest", image: "python", prepare: preparePytest, ran: 9,
		passes: in + "test_passes", misspelt: in + "test_pases", skips: in + "test_skips", fails: in + "test_fails", retried: in + "test_retried",
		hangs: in + "test_hangs", victim: in + "test_victim", once: in + "TestRepeat::test_once", throttled: in + "test_throttled",
	})
}

// The project has requirements files, a local package, and xdist's workers.
func TestPytestCases(t *testing.T) {
	sideBySide(t, "pytest")
	p := newProjectIn(t, "sandbox", "projects/pytest-cases", "python")
	preparePytest(p)
	within := func(t *testing.T) *project {
		same := *p
		same.t = t
		return &same
	}

	t.Run("statuses", func(t *testing.T) {
		p := within(t)
		const file = "tests/test_statuses.py::"
		want := map[string]string{
			"tests/more/test_borrows.py":         "No module named 'undeclared'",
			file + "test_fail_setup":             "in setup: OSError: no database",
			file + "test_fail_teardown":          "in teardown: OSError: still open",
			file + "test_fail_strict_xpass":      "XPASS(strict)",
			file + "test_fail_retried":           "assert 1 > 1",
			file + "Subtests::test_fail_subtest": "(n=1)",
		}
		o := p.run(verdict.Broken, quick+"--count 5")
		got := map[string]string{}
		for _, f := range o.Findings {
			got[f.Test] = f.Message
			o.contains(f.Message, want[f.Test])
		}
		o.require(slices.Equal(slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want))), "want findings for %q", want)
		o.require(o.arm("clean").TestsRun == 5*15 && o.arm("clean").Skipped == 5, "want 15 receipts and one skip in each attempt")
	})
	t.Run("a package that only the developer has", func(t *testing.T) {
		o := within(t).run(verdict.Borrowed, "--profile clean --count 5 test_borrows")
		o.contains(o.only("tests/more/test_borrows.py::test_borrows").Message, "No module named 'undeclared'")
	})
	t.Run("one parameter", func(t *testing.T) {
		o := within(t).run(verdict.Stable, quick+"--count 1", "test_pass_parameters[a::b]")
		o.require(o.arm("clean").TestsRun == 1, "want one receipt")
	})
	t.Run("a path and a test", func(t *testing.T) {
		o := within(t).run(verdict.Stable, quick+"--count 1 tests/more/test_process.py", "tests/test_statuses.py::test_pass_parameters[a::b]")
		o.require(o.arm("clean").TestsRun > 2, "want receipts for both")
	})
	t.Run("repeats start afresh", func(t *testing.T) {
		o := within(t).run(verdict.Stable, "--repeat 3 --host-count 0 --count 1 tests/more/test_process.py test_fresh")
		o.require(o.Arms[0].TestsRun == 3, "want three receipts")
	})
	t.Run("a failed subtest is not held against later repeats", func(t *testing.T) {
		o := within(t).run(verdict.Broken, "--env CASE_FIRST=1 --repeat 3 --host-count 0 --count 5 test_first")
		o.contains(o.only("tests/more/test_process.py::test_first").Message, "its first run")
	})
	t.Run("hashes follow the seed", func(t *testing.T) {
		const args = "--env CASE_HASH=1 --host-count 0 --count 10 --seed 1 test_hash"
		first, second := within(t).run(verdict.Flaky, args), within(t).run(verdict.Flaky, args)
		second.require(first.Arms[0].Failed == second.Arms[0].Failed, "want %d failures again", first.Arms[0].Failed)
	})
	t.Run("a hang in a worker", func(t *testing.T) {
		onlyIfThorough(t)
		o := within(t).run(verdict.Broken, "--env CASE_HANG=1 --host-count 0 --count 5 --jobs 5 --timeout 8s --test-arg=-n1 tests/more/test_process.py")
		o.contains(o.only("tests/more/test_process.py::test_hangs").Function, "wait_forever")
	})
}

func TestPytestInstallsForACommand(t *testing.T) {
	sideBySide(t, "pytest")
	p := newProjectIn(t, "sandbox", "projects/pytest", "python")
	o := p.run(verdict.Stable, quick+"--count 1 --junit report.xml -- pytest --junitxml report.xml -k test_passes")
	o.require(o.arm("clean").TestsRun == 1, "want one receipt")
}
