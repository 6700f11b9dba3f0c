def test_misfiled() -> None:
    assert [1]
