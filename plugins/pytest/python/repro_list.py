"""Prints, as JSON, the tests that a project's source declares. It imports none of it.

    repro_list.py REQUEST     in the repository's root; listing.go describes both ends
"""

from __future__ import annotations

import ast
import fnmatch
import gc
import json
import os
import posixpath
import re
import subprocess
import sys
import warnings
from typing import Any

from repro_declared import Lister
from repro_source import Repository, dotted, literal, on_import

FOREIGN = re.compile(r"(^|/)(\.[^/]+|node_modules|site-packages|venv|testdata|_?vendor(ed)?)/")
SAMPLES = re.compile(r"(^|/)\w*(data|fixtures?|examples?|samples?|resources|templates?|assets|snapshots|inputs?|scripts|docs?|typing)/")
NEVER_TESTS = ("conftest.py", "setup.py", "noxfile.py")
# Files that may run a script of tests by its name.
RUNNERS = re.compile(r"(^|/)(Makefile|[Jj]ustfile|tox\.ini|setup\.cfg|pyproject\.toml|[^/]*\.sh)$|^\.[^/]*(/.*)?\.ya?ml$")
SKIPS = re.compile(rb"importorskip|allow_module_level|SkipTest")
DROPS_ITEMS = re.compile(rb"pytest_deselected|items\[:\]|items\.(remove|pop|clear)|del items|_nodeid|pytest_pycollect_make|config\.option\.\w+ *=[^=]")
ADDS_MARKS = re.compile(rb"add_marker|extra_keyword_matches|marks *=")


def repository_files() -> list[str]:
    try:
        listed = subprocess.run(["git", "ls-files", "-zco", "--exclude-standard"], capture_output=True, check=True).stdout
        return sorted(set(os.fsdecode(listed).split("\0")[:-1]))
    except (OSError, subprocess.CalledProcessError):
        return sorted(posixpath.join(folder, name)[2:] for folder, _, names in os.walk(".") for name in names)


def within(folder: str, file: str) -> bool:
    return folder == "." or (file + "/").startswith(folder + "/")


class Project:
    def __init__(self, request: dict[str, Any]) -> None:
        self.request, self.all = request, repository_files()
        self.repository = Repository([file for file in self.all if file.endswith(".py") and not FOREIGN.search(posixpath.relpath(file, request["dir"]).replace("../", ""))])
        self.lister = Lister(self.repository, request["rules"])
        self.matched = {file for file in self.repository.files if self.matches(file)}
        self.test_folders = {posixpath.dirname(file) for file in self.matched}

    def matches(self, file: str) -> bool:
        return file in self.request["named"] or any(
            fnmatch.fnmatch("/" + file, "*/" + pattern) if "/" in pattern else fnmatch.fnmatch(posixpath.basename(file), pattern)
            for pattern in self.request["rules"]["python_files"]
        )

    def may_be_misnamed(self, file: str) -> bool:
        """Reports whether a file that no rule matches lies, or is named, as a file of tests would be."""
        folder, name = posixpath.split(file)
        among_tests = folder in self.test_folders and re.search(r"(^|/)(\w+_)?(tests?|testing)(/|$)", folder)
        return bool(
            (among_tests or re.search(r"^tests?(_|[A-Z]|\.py)|(_tests?|[a-z]Tests?)\.py$", name)) and name not in NEVER_TESTS
            and not name.startswith("_test") and not SAMPLES.search(posixpath.relpath(file, self.request["dir"])) and b"def " in self.repository.text(file)
        )

    def is_run_otherwise(self, file: str) -> bool:
        """Reports whether a file is imported whole, or named by a test or a script, which may run it."""
        stem = re.escape(posixpath.basename(file)[:-3].encode())
        by_name = re.compile(rb"""\b%s\.py\b|["'][\w.]*\b%s["']|\b%s +import +\*""" % (stem, stem, stem))
        others = [other for other in self.all if other != file and (other in self.repository.files or RUNNERS.search(other))]
        return not file.endswith("__init__.py") and any(by_name.search(self.repository.text(other)) for other in others)

    def skips_itself(self, file: str) -> bool:
        if not SKIPS.search(self.repository.text(file)):
            return False
        body = ast.Module(body=self.repository.module(file).body)
        return any(isinstance(node, (ast.Name, ast.Attribute)) and re.search(r"(skip|SkipTest)$", dotted(node)) and ".mark." not in dotted(node) for node in on_import(body))

    def may_skip(self, file: str) -> bool:
        """Reports whether importing a file may raise a skip: its own, or one in what it imports or calls."""
        module = self.repository.module(file)
        origins = [binding.origin for binding in module.names.values() if binding.origin] + module.stars
        imported = {self.repository.locate(file, level, name) for level, full in origins for name in (full, full.rpartition(".")[0]) if name or level}
        called = (self.repository.resolve(module, name) for name in module.touched if name)
        return any(self.skips_itself(other) for other in imported | {file} if other) or any(
            not isinstance(it, str) and SKIPS.search(self.repository.text(it.scope.file)) for it in called
        )

    def value_of(self, file: str, node: Any) -> Any:
        """Looks through a name that is assigned once, and used once."""
        binding = self.repository.module(file).names.get(node.id) if isinstance(node, ast.Name) else None
        once = binding and len(re.findall(rb"\b%s\b" % node.id.encode(), self.repository.text(file))) == 2
        return binding.node.value if once and isinstance(binding.node, ast.Assign) else node

    def ignored_by(self, conftest: str) -> list[str]:
        """Returns patterns of the paths that a conftest.py may keep pytest from."""
        folder, patterns = posixpath.dirname(conftest), []
        if b"pytest_ignore_collect" in self.repository.text(conftest):
            patterns.append("*")
        for node in on_import(ast.Module(body=self.repository.module(conftest).body)):
            values = []
            if isinstance(node, (ast.Assign, ast.AugAssign, ast.AnnAssign)) and node.value:
                values = [node.value] if dotted(getattr(node, "target", None) or node.targets[0]).startswith("collect_ignore") else []
            elif isinstance(node, ast.Call) and dotted(node).startswith("collect_ignore"):
                values = node.args
            for value in (literal(self.value_of(conftest, node)) for node in values):
                patterns += [word for word in value if isinstance(word, str)] if isinstance(value, (list, tuple)) else [value if isinstance(value, str) else "*"]
        return [posixpath.normpath(posixpath.join(folder, pattern)) for pattern in patterns]

    def listing(self) -> dict[str, Any]:
        found: dict[str, Any] = {"files": [], "ignored": [], "skipping": [], "hooks": [], "marking": False}
        request, repository = self.request, self.repository
        for file in sorted(repository.files):
            folder, name = posixpath.split(file)
            if not within(request["dir"], file) and not within(folder or ".", request["dir"]):
                continue
            if name == "conftest.py":
                found["ignored"] += self.ignored_by(file)
            if name in ("conftest.py", "__init__.py") and self.skips_itself(file):
                found["skipping"].append(folder or ".")
            # A plugin of the project's own has the hooks that a conftest.py has.
            if re.search("conftest|plugin", file) and b"def pytest_" in repository.text(file):
                found["hooks"] += [file] if DROPS_ITEMS.search(repository.text(file)) else []
                found["marking"] |= bool(ADDS_MARKS.search(repository.text(file)))
            if not any(within(part, file) for part in request["parts"]) or any(within(nested, file) for nested in request["nested"]):
                continue
            if file in self.matched:
                tests = self.lister.tests(file, "")
            elif self.may_be_misnamed(file):
                tests = self.lister.tests(file, "file")
                if not tests or self.is_run_otherwise(file):
                    continue
            else:
                continue
            if self.may_skip(file):
                found["skipping"].append(file)
            grouped = b"xdist_group" in repository.text(file)
            found["files"].append({"name": file, "tests": tests, "error": repository.errors.get(file, ""), "grouped": grouped})
            del repository.modules[file]  # few are needed again, and a tree is large
            gc.collect(0)
        return found


if __name__ == "__main__":
    gc.disable()
    warnings.simplefilter("ignore")
    with open(sys.argv[1]) as given:
        print(json.dumps(Project({"named": [], "nested": [], "parts": [], **json.load(given)}).listing(), separators=(",", ":")), flush=True)
