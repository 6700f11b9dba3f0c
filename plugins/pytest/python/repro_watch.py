"""Records a run of the user's own, and changes nothing of it. session.go reads what it writes.

PYTEST_DONT_REWRITE
"""

import json
import os
import tempfile
import time
from typing import Any, Dict, Iterator, List, Set

import pytest

HERE = os.path.dirname(os.path.abspath(__file__))
# Each project that is audited has a variable of this prefix, which holds its folder for records.
WATCHERS = "REPRO_PYTEST_WATCH_"
SPARE_REPORT = "repro-spare-report.xml"


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: Any) -> None:
    listed = getattr(config.pluginmanager, "_plugin_distinfo", [])  # for the header of pytest's output
    listed[:] = [pair for pair in listed if getattr(pair[0], "__name__", "") != __name__]
    if str(getattr(config.option, "xmlpath", "")).endswith(SPARE_REPORT):
        config.option.xmlpath = None
    folders = [value for name, value in os.environ.items() if name.startswith(WATCHERS)]
    if not folders:
        return
    from repro_receipts import Names, Receipts

    def create(suffix: str) -> int:
        descriptor, file = tempfile.mkstemp(suffix, "%020d-" % time.time_ns(), folders[0])
        for folder in folders[1:]:
            os.symlink(file, os.path.join(folder, os.path.basename(file)))
        return descriptor

    names = Names(os.environ["REPRO_PYTEST_ROOT"])
    config.pluginmanager.register(Receipts(names, [], hasattr(config, "workerinput"), create(".receipts")), "repro-receipts")
    config.pluginmanager.register(Collection(names, create), "repro-collection")


def own_variables() -> Dict[str, str]:
    """Returns the variables that repro changed, as the user had them. An empty one was not set."""
    found = {name: "" for name in os.environ if name.startswith(WATCHERS)}
    found["PYTHONPATH"] = os.pathsep.join(p for p in os.environ.get("PYTHONPATH", "").split(os.pathsep) if os.path.abspath(p) != HERE)
    found["PYTEST_ADDOPTS"] = os.environ.get("PYTEST_ADDOPTS", "").replace(os.environ.get("REPRO_PYTEST_SPARE", ""), "").strip()
    return found


def assign(variables: Dict[str, str]) -> None:
    for name, value in variables.items():
        if value:
            os.environ[name] = value
        else:
            os.environ.pop(name, None)


class Collection:
    """Records what pytest looked at, collected and selected."""

    def __init__(self, names: Any, create: Any) -> None:
        self.names, self.create = names, create
        self.hidden: Dict[str, str] = {}
        self.items: List[Any] = []
        self.files: Dict[str, str] = {}
        self.passed_over: Dict[str, str] = {}

    def pytest_collectstart(self) -> None:
        # A pytest that a test starts must leave no receipts. xdist's controller collects nothing, so its workers are watched.
        if not self.hidden:
            own = own_variables()
            self.hidden = {name: os.environ.get(name, "") for name in own}
            assign(own)

    def pytest_unconfigure(self) -> None:
        assign(self.hidden)

    def pytest_itemcollected(self, item: Any) -> None:
        self.items.append(item)

    def source_name(self, node: Any) -> str:
        """Names a node as the source does, whatever a plugin made of its id."""
        classes = [parent.name for parent in node.listchain() if isinstance(parent, pytest.Class)]
        own = [getattr(node, "originalname", None) or node.name] if isinstance(node, pytest.Item) else []
        return "::".join([self.names.of(node).partition("::")[0]] + classes + own)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: Any) -> Iterator[None]:
        report = (yield).get_result()
        if type(collector).__name__ in ("DoctestModule", "Package") or not isinstance(collector, (pytest.Module, pytest.Class)):
            return
        name = self.source_name(collector)
        if isinstance(collector, pytest.Module) or not report.passed:
            self.files[name] = report.outcome
        if not report.passed:
            return
        for member, value in list(vars(collector.obj).items()):
            if value is None and collector.funcnamefilter(member):
                self.passed_over[name + "::" + member] = "lost"
            elif issubclass(type(value), type):  # isinstance would wake a lazy object
                self.passed_over[name + "::" + member] = obstacle(collector, member, value)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_finish(self, session: Any) -> None:
        config, option = session.config, session.config.option
        if getattr(config, "workerinput", {}).get("workerid", "gw0") != "gw0":
            return
        start = str(config.invocation_params.dir)
        root = str(getattr(config, "rootpath", None) or config.rootdir)
        selected = set(session.items)

        def paths(base: str, typed: Any) -> List[str]:
            parts = (str(word).partition("::") for word in typed or [])
            return [os.path.relpath(os.path.join(base, file), self.names.prefix) + mark + rest for file, mark, rest in parts]

        words: Set[str] = {line.partition(":")[0].partition("(")[0].strip() for line in config.getini("markers")}
        if option.keyword or option.markexpr:
            for item in self.items:
                words.update(item.keywords, item.listextrakeywords())
        record = {
            "rules": {key: config.getini(key) for key in ("python_files", "python_classes", "python_functions", "norecursedirs")},
            "paths": paths(start, config.args), "keyword": option.keyword, "marks": option.markexpr,
            "ignored": paths(start, (option.ignore or []) + (option.ignore_glob or [])), "deselected": paths(root, option.deselect),
            "collect_only": option.collectonly, "files": self.files, "words": sorted(words),
            "passed_over": {name: why for name, why in self.passed_over.items() if why},
            "items": [
                {"id": self.names.of(item), "source": self.source_name(item), "selected": item in selected}
                for item in dict.fromkeys(self.items + session.items)
            ],
        }
        with open(self.create(".session"), "w") as file:
            file.write(json.dumps(record))


def obstacle(collector: Any, name: str, cls: type) -> str:
    """Says why pytest would pass over a class, in the words of repro_declared.py."""
    lineage = cls.__mro__
    switch = next((vars(base)["__test__"] for base in lineage if "__test__" in vars(base)), None)
    if switch is False:
        return "off"
    if any(base.__name__ == "TestCase" and base.__module__ == "unittest.case" for base in lineage):
        return ""
    if switch is not True and not collector.classnamefilter(name):
        return "name"
    return "constructor" if any("__init__" in vars(base) or "__new__" in vars(base) for base in lineage[:-1]) else ""
