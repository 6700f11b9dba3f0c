class Contract:
    size = 0

    def test_size(self) -> None:
        assert self.size > 0
