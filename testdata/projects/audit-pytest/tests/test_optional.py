import pytest

pytest.importorskip("not_installed")


def test_optional() -> None:
    assert False
