import bus
import pytest


@pytest.fixture
def port():
    raise OSError("no port is free")


@pytest.fixture
def leak():
    yield
    raise OSError("still open")


class TestBus:
    @pytest.mark.parametrize("name", ["a.b - c"])
    def test_named(self, name):
        print("tests/test_bus.py:1: in noise")
        assert [name, 1, 2] == ["a name that is too long for the summary of a narrow terminal", 1, 2]


def test_library():
    bus.send("{")


def test_chained():
    bus.close()


def test_setup(port):
    pass


def test_teardown(leak):
    pass


def test_both(leak):
    assert 1 == 2


def test_no_fixture(absent):
    pass


@pytest.mark.flaky(reruns=1)
def test_rerun():
    pytest.fail("never")
