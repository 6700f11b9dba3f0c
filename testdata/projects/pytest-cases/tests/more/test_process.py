import os
import threading

import pytest


def wait_forever() -> None:
    threading.Event().wait()


def test_hangs() -> None:
    if os.environ.get("CASE_HANG"):
        wait_forever()


def test_hash() -> None:
    assert not os.environ.get("CASE_HASH") or hash("repro") % 2


def test_first(subtests: pytest.Subtests) -> None:
    with subtests.test():
        assert not os.environ.pop("CASE_FIRST", None), "its first run"


class TestFresh:
    @pytest.fixture
    def items(self) -> list[int]:
        return []

    def test_fresh(self, items: list[int]) -> None:
        assert not items and not vars(self)
        items.append(1)
        self.used = True
