def test_sample() -> None:
    assert False
