package e2e

import (
	"strings"
	"testing"

	"repro/orchestrator/verdict"
)

const (
	pytestFaults = "tests/test_faults.py::"
	venvPytest   = "-- .venv/bin/python -m pytest "
	mendPytest   = `mv tests/bus_checks.py tests/test_bus.py &&
		sed -i.old -e s/__init__/setup_method/ -e s/QueueTests/TestQueue/ -e '/# first/s/twice/once/' tests/test_faults.py && rm tests/*.old`
)

func blamesPytestFaults(o outcome) {
	o.t.Helper()
	o.blames(verdict.Undiscovered, "__init__", pytestFaults+"TestBuilt::test_size")
	o.blames(verdict.Undiscovered, "python_classes", pytestFaults+"QueueTests::test_pop")
	o.blames(verdict.Undiscovered, "shadowed", pytestFaults+"test_twice")
	o.blames(verdict.Undiscovered, "python_files", "tests/bus_checks.py::test_misfiled")
	o.require(len(o.Findings) == 4, "want no other finding")
}

func TestAuditPytest(t *testing.T) {
	sideBySide(t, "pytest")
	p := newProject(t, "sandbox", "projects/audit-pytest")
	preparePytest(p)
	for _, args := range []string{"", "--reports own.xml " + venvPytest + "--junitxml=own.xml", "--reports own.xml"} {
		o := p.audit(verdict.Hollow, args)
		blamesPytestFaults(o)
		o.counts(6, 5, 4)
	}
	blamesPytestFaults(p.run(verdict.Hollow, quick+"--count 1"))

	p.shell(mendPytest)
	mended := p.audit(verdict.Stable, "")
	mended.counts(10, 5, 0)
	mended.require(!strings.Contains(mended.stderr, "repro-watch") && !strings.Contains(mended.stderr, "xml"), "pytest's output was changed")
	p.audit(verdict.Hollow, venvPytest+"-k typo").blames(verdict.Undiscovered, "-k typo", pytestFaults+"test_once")
	p.audit(verdict.Hollow, venvPytest+"-k", "once or typo").blames(verdict.Undiscovered, "part of the filter", "typo")

	p.env = append(p.env, "FAIL_ONCE=1")
	p.audit(verdict.Flaky, venvPytest+"--reruns 1 --junitxml=own.xml").blames(verdict.Retried, "1 of 2", "tests/test_sound.py::test_retried")
	reported := p.audit(verdict.Flaky, "--reports own.xml")
	reported.require(len(reported.Findings) == 1 && strings.HasSuffix(reported.Findings[0].Test, "test_retried"), "want the retried test")
}

func TestAuditPytestCommands(t *testing.T) {
	onlyIfThorough(t)
	sideBySide(t, "pytest")
	p := newProject(t, "sandbox", "projects/audit-pytest")
	preparePytest(p)
	blamesPytestFaults(p.audit(verdict.Hollow, "-- sh -c", "PYTHONPATH=. .venv/bin/python -m pytest"))
	p.audit(verdict.Stable, "tests/test_sound.py").counts(5, 3, 0)
	p.audit(verdict.Stable, venvPytest+"-k classic").counts(1, 14, 0)
	p.run(verdict.Stable, quick+"--count 1 tests/test_sound.py")

	p.shell(mendPytest)
	p.commit()
	p.write("tests/test_untracked.py", "def test_new() -> None:\n    assert [1]\n")
	p.run(verdict.Stable, quick+"--count 1")
	p.run(verdict.Stable, quick+"--count 1 --test-arg=--deselect=tests/test_bus.py")
	p.audit(verdict.Hollow, venvPytest+"--collect-only").blames(verdict.Undiscovered, "--collect-only", pytestFaults+"test_once")
	p.audit(verdict.Hollow, "-- true").blames(verdict.Undiscovered, "did not start pytest", pytestFaults+"test_once")

	p.env = append(p.env, "START_PYTEST=1")
	p.audit(verdict.Stable, venvPytest+"-n 2").counts(11, 5, 0)
	p.audit(verdict.Stable, "-- sh -c", ".venv/bin/python -m pytest -k once && .venv/bin/python -m pytest -k 'not once'").counts(11, 5, 0)

	p.write("tests/test_exit.py", "import pytest\n\n\ndef test_leaves() -> None:\n    pytest.exit('enough', returncode=0)\n")
	stopped := p.repro("audit")
	stopped.require(stopped.code != 0, "a run that was cut short passed")
}
