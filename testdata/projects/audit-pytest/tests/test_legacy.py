def test_legacy() -> None:
    assert False
