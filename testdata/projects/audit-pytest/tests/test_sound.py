"""Nothing here is a missing test."""

import os
import subprocess
import sys
import unittest
from pathlib import Path

import pytest

from . import contract

tries: list[int] = []


@pytest.fixture
def test_client() -> "FakeClient":
    return FakeClient()


class FakeClient:
    def test_connection(self) -> bool:
        return True


class TestList(contract.Contract):
    size = 1

    class TestNested:
        @pytest.mark.parametrize("n", [1, 2])
        def test_each(self, n: int, test_client: FakeClient) -> None:
            assert n and test_client.test_connection()


class Classic(unittest.TestCase):
    def test_classic(self) -> None:
        self.assertEqual(len("a"), 1)


class TestOff:
    __test__ = False

    def test_off(self) -> None:
        assert False


if sys.platform == "win32":

    def test_windows() -> None:
        assert False


@pytest.mark.slow
def test_slow() -> None:
    assert False


@pytest.mark.skip(reason="not yet")
def test_skipped() -> None:
    assert False


def test_retried() -> None:
    tries.append(1)
    assert len(tries) > 1 or "FAIL_ONCE" not in os.environ


def test_starts_pytest(tmp_path: Path) -> None:
    if "START_PYTEST" in os.environ:
        inner = [sys.executable, "-m", "pytest", "-m", "slow", "-p", "no:cacheprovider", f"--basetemp={tmp_path}/inner", __file__]
        assert subprocess.run(inner).returncode == 1
