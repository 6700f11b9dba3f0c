"""Makes a new virtual environment that has exactly the wheels in a folder.

    repro_venv.py VENV WHEELS CACHE INSTALL...

Every edit of the project means another build, so CACHE keeps environments as
they were before any of the project's code ran. INSTALL is pip's command.
"""

from __future__ import annotations

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


def copy(source: Path, target: Path) -> None:
    shutil.copytree(source, target, symlinks=True)  # with its times, by which byte code is judged


def make(venv: Path, wheels: list[Path], cache: Path, install: list[str]) -> None:
    digest = hashlib.sha256(repr([sys.version, sys.executable, venv]).encode())
    for wheel in wheels:
        with wheel.open("rb") as file:
            for block in iter(lambda: file.read(1 << 20), b""):
                digest.update(block)
    kept = cache / digest.hexdigest()[:16]
    if kept.exists():
        copy(kept, venv)
        return
    if wheels:
        make(venv, [], cache, install)
    status = subprocess.call([*install, *map(str, wheels)] if wheels else [sys.executable, "-m", "venv", str(venv)])
    if status:
        sys.exit(status)
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache) as aside:
        copy(venv, Path(aside, "venv"))
        try:
            os.rename(Path(aside, "venv"), kept)
        except OSError:
            pass  # another build was first


if __name__ == "__main__":
    make(Path(sys.argv[1]), sorted(Path(sys.argv[2]).iterdir()), Path(sys.argv[3]), sys.argv[4:])
