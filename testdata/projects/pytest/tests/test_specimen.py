import os
import re
import time
from pathlib import Path

import pytest
import specimen

seen: set[str] = set()


def first_time(what: str) -> bool:
    first = what not in seen
    seen.add(what)
    return first


def test_passes() -> None:
    assert specimen.one() == 1


def test_skips() -> None:
    pytest.skip("not today")


def test_fails() -> None:
    assert specimen.one() == 2, "got 1, want 2"


@pytest.mark.flaky(reruns=1)
def test_retried() -> None:
    assert not first_time("retried")


def test_hangs() -> None:
    if os.environ.get("CONFORMANCE_HANG"):
        specimen.wait_forever()


def test_victim() -> None:
    if "polluter" in seen:
        pytest.fail("the state is polluted")


def test_polluter() -> None:
    seen.add("polluter")


class TestRepeat:
    def test_once(self) -> None:
        assert first_time("once")


def throttles() -> list[str]:
    files = [Path("/sys/fs/cgroup/cpu/cpu.stat"), Path("/sys/fs/cgroup/cpu.stat")]
    return re.findall(r"nr_throttled \d+", "".join(file.read_text() for file in files if file.exists()))


def test_throttled() -> None:
    if not os.environ.get("CONFORMANCE_QUOTA"):
        return
    before, start = throttles(), time.process_time()
    while time.process_time() - start < 0.2:
        pass
    assert throttles() == before, "the work was throttled"
