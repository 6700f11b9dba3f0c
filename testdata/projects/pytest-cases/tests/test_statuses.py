"""Each name begins with the status that the test must be given."""

import os
import sys
import unittest
from typing import Iterator

import app
import helper
import pytest
from flaky import flaky


@pytest.fixture
def bad_setup() -> None:
    raise OSError("no database")


@pytest.fixture
def bad_teardown() -> Iterator[None]:
    yield
    raise OSError("still open")


def test_pass_imports() -> None:
    assert isinstance(app.NAME, helper.TEXT)


@pytest.mark.parametrize("text", ["a::b", "c [d]"])
def test_pass_parameters(text: str, capfd: pytest.CaptureFixture[str]) -> None:
    sys.stderr.write(text)
    assert capfd.readouterr().err == text


def test_fail_setup(bad_setup: None) -> None:
    pass


def test_fail_teardown(bad_teardown: None) -> None:
    pass


@pytest.mark.xfail(reason="known")
def test_skip_xfail() -> None:
    assert False


@pytest.mark.xfail
def test_pass_xpass() -> None:
    pass


@pytest.mark.xfail(strict=True)
def test_fail_strict_xpass() -> None:
    pass


tries: list[int] = []


@flaky
def test_fail_retried() -> None:
    tries.append(os.getpid())
    assert len(tries) > 1


class Subtests(unittest.TestCase):
    def test_fail_subtest(self) -> None:
        for n in range(3):
            with self.subTest(n=n):
                self.assertNotEqual(n, 1)

    def test_pass_beside_skipped_subtest(self) -> None:
        for n in range(2):
            with self.subTest(n=n):
                if n == 1:
                    self.skipTest("not this one")
