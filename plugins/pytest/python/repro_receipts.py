"""Prints a receipt for each try of each test. The Go package plugins/receipts describes the lines."""

from __future__ import annotations

import json
import os
import traceback
from typing import Any, Iterator

import pytest

MARKER = "\x1erepro:"
LINE_LIMIT = 4000

# Taken before pytest captures anything. An xdist worker shares no other stream with its parent.
CHANNEL = os.dup(2)
# Tests patch these, and their patches are still in force while their fixtures end.
_write, _dumps = os.write, json.dumps


def say(text: str, to: int = CHANNEL) -> None:
    _write(to, text.encode("utf-8", "replace"))


def emit(event: str, to: int = CHANNEL, **fields: Any) -> None:
    while True:
        # Stalls know a test's start by the line's first bytes.
        line = MARKER + _dumps({"event": event, **fields}, ensure_ascii=False, separators=(",", ":")) + "\n"
        long = max(("message", "stack"), key=lambda name: len(fields.get(name, "")))
        if len(line.encode("utf-8", "replace")) <= LINE_LIMIT or not fields.get(long):
            return say(line, to)
        fields[long] = fields[long][: min(LINE_LIMIT, len(fields[long]) * 3 // 4)]


class Names:
    """Spells node ids from the repository's root, wherever pytest's own root is."""

    def __init__(self, root: str) -> None:
        self.prefix = os.path.join(root, "")

    def of(self, node: Any) -> str:
        file = str(getattr(node, "path", None) or node.fspath)
        _, separator, rest = node.nodeid.partition("::")
        return file[len(self.prefix):] + separator + rest if file.startswith(self.prefix) else node.nodeid

    def lineage(self, node: Any) -> list[str]:
        """Returns a test's file, classes and parameterised function, and last its own name."""
        name = self.of(node)
        file, _, rest = name.partition("::")
        names = [file]
        for part in filter(None, rest.partition("[")[0].split("::")):
            names.append(names[-1] + "::" + part)
        return names if names[-1] == name else names + [name]

    def owns(self, file: str) -> bool:
        return file.startswith(self.prefix) and "/site-packages/" not in file


def explain(report: Any) -> str:
    if hasattr(report, "wasxfail"):
        return ("expected to fail: " + report.wasxfail).rstrip(": ")
    if isinstance(report.longrepr, tuple):
        return str(report.longrepr[2]).replace("Skipped: ", "", 1)
    crash = getattr(report.longrepr, "reprcrash", None)
    if crash is not None:
        return crash.message
    text = str(report.longrepr)
    return "\n".join(line[1:].strip() for line in text.splitlines() if line.startswith("E ")) or text


class Try:
    """One run of one test, from its setup to its teardown."""

    def __init__(self, lineage: list[str]) -> None:
        self.identity = {"test": lineage[-1], "within": lineage[:-1]}
        self.reports: list[tuple[Any, Any]] = []  # each with its exception
        self.raised: Any = None


class Receipts:
    """Watches reports as they are made, since plugins that retry keep them from being logged."""

    def __init__(self, names: Names, named: list[str], worker: bool, to: int = CHANNEL) -> None:
        self.names, self.named, self.worker, self.to = names, named, worker, to
        self.open: dict[Any, Try] = {}
        self.unshown: dict[int, Any] = {}  # failures that pytest will not print

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_setup(self, item: Any) -> Iterator[None]:
        current = self.open.get(item)
        if current and current.raised:  # it is retried with no report between
            kind, error, trace = current.raised
            self.fail(self.open.pop(item), "%s: %s" % (kind.__name__, error), trace)
        if item not in self.open:
            self.open[item] = Try(self.names.lineage(item))
            emit("start", self.to, **self.open[item].identity)
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_call(self, item: Any) -> Iterator[None]:
        outcome = yield
        if item in self.open:
            self.open[item].raised = outcome.excinfo

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: Any, call: Any) -> Iterator[None]:
        outcome = yield
        if item in self.open and outcome.excinfo is None:
            self.open[item].reports.append((outcome.get_result(), call.excinfo))
            if call.when == "teardown":
                self.end(self.open.pop(item))

    def end(self, ended: Try) -> None:
        for report, excinfo in ended.reports:
            if report.outcome not in ("passed", "skipped"):
                if not getattr(report, "repro_shown", False):
                    self.unshown[id(report)] = report
                phase = "" if report.when == "call" else "in %s: " % report.when
                return self.fail(ended, phase + getattr(report, "repro_subtest", "") + explain(report), excinfo and excinfo.tb)
        # Subtests report before their test does, and one that is skipped does not skip it.
        own = {report.when: report for report, _ in ended.reports}
        last = own.get("call") or own.get("setup")
        if last and last.skipped:
            emit("end", self.to, status="skip", message=explain(last), **ended.identity)
        elif "call" in own:
            emit("end", self.to, status="pass", **ended.identity)
        else:
            emit("end", self.to, status="skip", message="it was set up and never called", **ended.identity)

    def fail(self, ended: Try, message: str, trace: Any) -> None:
        frames = [(frame.f_code, line) for frame, line in traceback.walk_tb(trace) if self.names.owns(frame.f_code.co_filename)]
        stack = ""
        if frames:  # in faulthandler's form, so that one parser reads both
            code, line = frames[-1]
            stack = '  File "%s", line %s in %s' % (code.co_filename, line, code.co_name)
            message = "%s:%s: %s" % (code.co_filename.rpartition("/")[2], line, message)
        emit("end", self.to, status="fail", message=message, stack=stack, **ended.identity)

    def pytest_runtest_logreport(self, report: Any) -> None:
        if not report.failed:
            return
        self.unshown.pop(id(report), None)
        for current in self.open.values():
            if current.reports and current.identity["test"].endswith(report.nodeid.partition("::")[2]):
                made = current.reports[-1][0]  # a subtest's report is a copy of this
                made.repro_shown = True
                if hasattr(report, "context"):
                    made.repro_subtest = "in subtest %s: " % report.head_line.partition(" ")[2]

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_make_collect_report(self, collector: Any) -> Iterator[None]:
        report = (yield).get_result()
        if report.passed or self.worker and os.environ.get("PYTEST_XDIST_WORKER") != "gw0":
            return
        *within, name = self.names.lineage(collector)
        if report.failed:
            # A folder is no group of its tests, so in a suite its failure is the whole project's.
            whole = not within and not self.named and not os.path.isfile(self.names.prefix + name)
            emit("end", self.to, test="" if whole else name, within=within, status="fail", kind="load", message=explain(report))
            return
        for test in [test for test in self.named if test.startswith((name + "::", name + "/"))] or [name]:
            emit("end", self.to, test=test, within=within, status="skip", message=explain(report))

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, exitstatus: int) -> None:
        for report in self.unshown.values():
            say("\n%s failed, and was tried again:\n%s\n" % (report.nodeid, report.longreprtext), self.to)
        if not self.worker and exitstatus in (0, 1, 5):  # the others mean that it was cut short
            emit("done", self.to)
