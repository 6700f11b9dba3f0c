def test_library():
    assert "other" == "file"
