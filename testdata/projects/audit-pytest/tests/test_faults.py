from .contract import Contract


class TestBuilt(Contract):
    size = 1

    def __init__(self) -> None:
        self.size = 2


class QueueTests:
    def test_pop(self) -> None:
        assert [1].pop() == 1


def test_twice() -> None:  # first
    assert 1 + 1 == 2


def test_twice() -> None:
    assert 2 + 2 == 4
