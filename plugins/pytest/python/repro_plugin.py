"""repro's pytest plugin: it selects, shuffles and repeats tests, and has hung ones print their stacks.

PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import faulthandler
import json
import os
import random
import signal
import sys
import time
from typing import Any, Iterator

import pytest
from repro_receipts import CHANNEL, Names, Receipts, emit

# Options of pytest and of its plugins that would stop early, wait for a person,
# consult earlier runs or choose an order of their own.
OVERRIDES = {
    "maxfail": 0, "continue_on_collection_errors": True, "usepdb": False, "trace": False, "looponfail": False,
    "lf": False, "failedfirst": False, "newfirst": False, "stepwise": False, "stepwise_skip": False, "testmon": False,
    "randomly_reorganize": False, "random_order_enabled": False, "random_order_bucket": "default:none",
}
# Workers would share out the order and the repeats, and one test has no use for them.
ONE_PROCESS = {"numprocesses": 0, "dist": "no", "distload": False, "tx": []}


def dump_on_quit() -> None:
    faulthandler.register(signal.SIGQUIT, file=CHANNEL, all_threads=True, chain=True)


dump_on_quit()


def pytest_addoption(parser: Any) -> None:
    # As options, these reach xdist's workers and not a pytest that a test starts.
    parser.addoption("--repro-plan", action="append", help="what repro wants run, as pieces of JSON")
    parser.addoption("--repro-seed", type=int, help="the attempt's seed")


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: Any) -> None:
    # Workers that drew the same numbers would meet at the same "random" ports.
    random.seed("%s %s" % (early_config.known_args_namespace.repro_seed, os.environ.get("PYTEST_XDIST_WORKER", "")))


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_cmdline_main(config: Any) -> Iterator[None]:
    plan, seed = json.loads("".join(config.option.repro_plan)), config.option.repro_seed
    overrides = dict(OVERRIDES)
    if not isinstance(getattr(config.option, "randomly_seed", None), int):
        overrides["randomly_seed"] = seed
    if plan["tests"] or plan["shuffle"] or plan["repeat"] > 1:
        overrides.update(ONE_PROCESS)
    for name, value in overrides.items():
        if hasattr(config.option, name):
            setattr(config.option, name, value)
    coverage = config.pluginmanager.get_plugin("_cov")
    if coverage and plan["partial"]:  # a threshold is for the whole suite
        coverage.options.cov_fail_under = 0
    names, worker = Names(plan["root"]), hasattr(config, "workerinput")
    config.pluginmanager.register(Receipts(names, plan["tests"] or [], worker), "repro-receipts")
    config.pluginmanager.register(Arrangement(plan, seed, names, worker), "repro-arrangement")
    yield


class Arrangement:
    """Applies scope, order and repeat, and reads each back."""

    def __init__(self, plan: dict[str, Any], seed: int, names: Names, worker: bool) -> None:
        self.plan, self.seed, self.names, self.worker = plan, seed, names, worker
        self.workers: list[int] = []

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, config: Any, items: list[Any]) -> Iterator[None]:
        # Before other plugins, so that an order which the tests declare still holds.
        if self.plan["shuffle"]:
            items.sort(key=self.place)
        yield
        only = set(self.plan["only"] or [])
        if only:
            folders = tuple(name + "/" for name in only)
            kept, dropped = [], []
            for item in items:
                lineage = self.names.lineage(item)
                (kept if only.intersection(lineage) or lineage[0].startswith(folders) else dropped).append(item)
            items[:] = kept
            config.hook.pytest_deselected(items=dropped)
        emit("setting", name="scope", value=self.plan["scope"])
        emit("setting", name="order", value="shuffle" if self.plan["shuffle"] else "declared")

    def place(self, item: Any) -> list[float]:
        """Keeps each folder, file and class together, so that its fixtures are still set up once."""
        lineage = self.names.lineage(item)
        parts = lineage[0].split("/")
        folders = ["/".join(parts[:depth]) for depth in range(1, len(parts))]
        return [random.Random("%d %s" % (self.seed, name)).random() for name in folders + lineage]

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: Any) -> bool | None:
        emit("setting", name="repeat", value=str(self.plan["repeat"]))
        if self.plan["repeat"] == 1 or session.config.option.collectonly:
            return None
        queue = session.items * self.plan["repeat"]
        doctests = {item: dict(item.dtest.globs) for item in session.items if hasattr(item, "dtest")}
        for item, following in zip(queue, queue[1:] + [None]):
            # pytest tears down only what the next item does not share.
            item.config.hook.pytest_runtest_protocol(item=item, nextitem=item.parent if following is item else following)
            if session.shouldfail or session.shouldstop:
                raise session.Interrupted(session.shouldfail or session.shouldstop)
            renew(item, doctests.get(item))
        return True

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self) -> Iterator[None]:
        dump_on_quit()
        yield
        if self.worker:  # an idle worker's stacks would mingle with a hung one's
            faulthandler.unregister(signal.SIGQUIT)

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_newgateway(self, gateway: Any) -> None:
        self.workers.append(gateway.remote_exec("import os; channel.send(os.getpid())").receive())
        faulthandler.unregister(signal.SIGQUIT)
        signal.signal(signal.SIGQUIT, self.dump_workers)

    def dump_workers(self, *_: Any) -> None:
        for pid in self.workers:
            try:
                os.kill(pid, signal.SIGQUIT)
            except ProcessLookupError:
                continue
            time.sleep(0.1)
        os._exit(128 + signal.SIGQUIT)


def renew(item: Any, doctest_globals: dict[str, Any] | None) -> None:
    """Drops what pytest keeps of a run, so that the next has a new instance of the test's class."""
    item._report_sections.clear()
    failed_subtests = getattr(sys.modules.get("_pytest.subtests"), "failed_subtests_key", None)  # since pytest 9
    if failed_subtests is not None:
        item.config.stash.get(failed_subtests, {}).clear()
    if doctest_globals is not None:
        item.dtest.globs = dict(doctest_globals)
    elif getattr(item, "cls", None):
        vars(item).pop("_instance", None)
        item._obj = None
        if type(item.parent).__name__ == "Instance":  # before pytest 7, the parent holds it
            item.parent.newinstance()
