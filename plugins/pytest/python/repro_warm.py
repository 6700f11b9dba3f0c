"""Fills the byte-code and assertion-rewrite caches, which attempts cannot keep.

    repro_warm.py [--stdlib] PACKAGE...
    repro_warm.py --edited FILE...

It imports no test and no conftest.py: what they did on import would end up in every attempt.
"""

from __future__ import annotations

import compileall
import glob
import importlib.util
import os
import re
import sys
import sysconfig
from pathlib import Path
from typing import Any, Iterable

# A __pycache__ among a test's data could change what the test sees.
NOT_CODE = re.compile(r"/(tests?|testing|testdata|data|fixtures|templates)/")
NOT_IMPORTED = re.compile(r"/(tests?|idlelib|lib2to3|turtledemo|tkinter|site-packages)/")


def compile_project(root: Path) -> None:
    for folder in (root, root / "src"):
        sources = [file for file in folder.glob("*.py") if file.name != "setup.py"]
        for marker in folder.glob("*/__init__.py"):
            sources += marker.parent.rglob("*.py")
        for file in sources:
            if not NOT_CODE.search("/" + str(file.relative_to(root))):
                compileall.compile_file(str(file), quiet=2)


def rewrite_tests(files: Iterable[Path]) -> None:
    import pytest
    from _pytest.assertion import rewrite

    class Rewriter:
        @pytest.hookimpl(tryfirst=True)
        def pytest_load_initial_conftests(self, early_config: Any) -> None:
            """By now pytest has imported its plugins, and so has cached those."""
            hook, patterns = early_config.pluginmanager.rewrite_hook, early_config.getini("python_files") + ["conftest.py"]
            rewrite.exec = lambda *_: None  # the loader caches a module, and then would run it
            for file in files:
                if any(file.match(pattern) for pattern in patterns):
                    spec = importlib.util.spec_from_file_location(file.stem, str(file), loader=hook)
                    try:
                        hook.exec_module(importlib.util.module_from_spec(spec))
                    except Exception:  # for the attempts to report
                        continue
            os._exit(0)

    pytest.main([], plugins=[Rewriter()])


def renew(edited: list[Path]) -> None:
    for file in edited:
        if os.path.exists(importlib.util.cache_from_source(str(file))):
            compileall.compile_file(str(file), quiet=2, force=True)
    # Starting pytest takes longer than all else here.
    rewritten = [file for file in edited if any(file.parent.glob("__pycache__/%s.*-pytest-*.pyc" % glob.escape(file.stem)))]
    if rewritten:
        rewrite_tests(rewritten)


def main(args: list[str]) -> None:
    if args[:1] == ["--edited"]:
        return renew([Path(name) for name in args[1:]])
    if args[:1] == ["--stdlib"]:  # the official images come without its byte code
        compileall.compile_dir(sysconfig.get_path("stdlib"), rx=NOT_IMPORTED, quiet=2, workers=0)
        del args[0]
    for root in [os.path.dirname(__file__), *args]:
        compile_project(Path(root))
    rewrite_tests(Path.cwd().rglob("*.py"))


if __name__ == "__main__":
    main(sys.argv[1:])
