import undeclared


def test_borrows() -> None:
    assert undeclared.HERE
