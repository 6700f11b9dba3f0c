"""Turns a plan into two folders of wheels: what the tests need, and what builds the project.

    repro_fetch.py PLAN STORE

It prints the name of the folder in STORE that holds the two.
"""

from __future__ import annotations

import hashlib
import importlib.util
import json
import platform
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path
from typing import Any

# Requirements without a pin are resolved again after this many seconds.
FRESH_FOR = 24 * 3600

ASK_BACKEND = """
import functools, importlib, json, sys
module, _, attribute = sys.argv[1].partition(":")
answer, sys.path[:1] = sys.argv[2], sys.argv[3:]
backend = functools.reduce(getattr, filter(None, attribute.split(".")), importlib.import_module(module))
ask = getattr(backend, "get_requires_for_build_editable", None) or getattr(backend, "get_requires_for_build_wheel", list)
with open(answer, "w") as file:
    json.dump(ask(), file)
"""


class PipError(Exception):
    """Holds what pip printed."""


class Fetcher:
    def __init__(self, work: Path, options: list[str]) -> None:
        self.work, self.options, self.python = work, options, sys.executable
        if importlib.util.find_spec("pip") is None:
            if subprocess.call([sys.executable, "-m", "venv", str(work / "venv")], stdout=sys.stderr):
                raise PipError("this Python has neither pip nor ensurepip")
            self.python = str(work / "venv/bin/python")

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.work))

    def pip(self, command: str, lines: list[str], *args: str) -> None:
        listing = self.folder() / "requirements.txt"
        listing.write_text("\n".join(self.options + lines), encoding="utf-8")
        done = subprocess.run(
            [self.python, "-m", "pip", command, "--quiet", "--no-input", "--disable-pip-version-check", "--use-pep517",
             "--src", str(self.folder()), "-r", str(listing), *args],
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8", errors="replace",
        )
        if done.returncode:
            raise PipError(done.stdout.replace(str(listing), "requirements"))

    def wheels(self, lines: list[str], pins: list[str], hashed: list[str]) -> Path:
        """Resolves lines into a new folder. pip saves nothing there for a local project."""
        dest, constraints = self.folder(), self.folder() / "constraints.txt"
        constraints.write_text("\n".join(pins), encoding="utf-8")
        if hashed:  # pip checks all hashes or none, so these go first, and it keeps the files that it finds
            self.pip("download", hashed, "--no-deps", "--dest", str(dest))
        self.pip("download", lines, "--dest", str(dest), "-c", str(constraints))
        # A source archive needs the network once more, for its own build tools.
        sources = [file for file in dest.iterdir() if file.suffix != ".whl"]
        if sources:
            self.pip("wheel", [file.as_uri() for file in sources], "--no-deps", "--wheel-dir", str(dest))
        for file in sources:
            file.unlink()
        return dest

    def dependencies(self, choices: list[dict[str, Any]]) -> Path:
        """Takes the first set of requirements that neither contradicts itself nor needs another Python."""
        first, *others = choices
        try:
            return self.wheels(first["lines"], first["pins"] or [], first["hashed"] or [])
        except PipError as error:
            if not others or not any(sign in str(error).lower() for sign in ("resolutionimpossible", " a different python")):
                raise
        return self.dependencies(others)

    def build_tools(self, package: dict[str, Any]) -> Path:
        """Fetches what a package lists for its build, and what its backend then asks for."""
        listed = package["requires"] or []
        tools, unpacked = self.wheels(listed, [], []), self.folder()
        for wheel in tools.iterdir():
            with zipfile.ZipFile(wheel) as archive:
                archive.extractall(unpacked)
        answer = unpacked / "answer.json"
        subprocess.call(  # if the project is at fault, its build will say so
            [sys.executable, "-S", "-c", ASK_BACKEND, package["backend"], str(answer), *(package["backend_path"] or []), str(unpacked)],
            cwd=package["dir"], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
        )
        further = json.loads(answer.exists() and answer.read_text() or "[]")
        return self.wheels(listed + further, [], []) if further else tools


def key(plan: dict[str, Any]) -> str:
    """Names the wheels of one plan on one system. The checkout's place differs each time."""
    release = Path("/etc/os-release")
    system = [sys.version, sys.base_prefix, platform.machine(), release.exists() and release.read_text()]
    return hashlib.sha256(json.dumps([system, plan["digest"]]).encode()).hexdigest()[:16]


def fetch(plan: dict[str, Any], kept: Path) -> None:
    with tempfile.TemporaryDirectory() as work:
        fetcher = Fetcher(Path(work), plan["options"] or [])
        found = {"run": [fetcher.dependencies(plan["choices"])], "build": [fetcher.build_tools(p) for p in plan["packages"] or []]}
        shutil.rmtree(kept, ignore_errors=True)
        for name, folders in found.items():
            (kept / name).mkdir(parents=True)
            for wheel in (file for folder in folders for file in folder.iterdir()):
                shutil.copyfile(wheel, kept / name / wheel.name)
    (kept / "complete").touch()


def main(plan_file: str, store: str) -> None:
    plan = json.loads(Path(plan_file).read_text(encoding="utf-8"))
    kept = Path(store, key(plan))
    mark = kept / "complete"
    if plan["dynamic"] or not mark.exists() or time.time() - mark.stat().st_mtime > FRESH_FOR:
        try:
            fetch(plan, kept)
        except PipError as error:
            sys.exit(str(error))
    print(kept.name)


if __name__ == "__main__":
    main(*sys.argv[1:])
