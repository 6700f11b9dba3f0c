<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="5" failures="6" skipped="0" tests="11" time="0.133" timestamp="2027-01-04T11:26:36.248692+00:00" hostname="runner"><testcase classname="" name="tests.test_load" time="0.000"><error message="collection failure">ImportError while importing test module '/home/runner/work/app/app/tests/test_load.py'.
Hint: make sure your test modules/packages have valid Python names.
Traceback:
/opt/python/lib/python3.11/importlib/__init__.py:126: in import_module
    return _bootstrap._gcd_import(name[level:], package, level)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
tests/test_load.py:1: in &lt;module&gt;
    import missing
E   ModuleNotFoundError: No module named 'missing'</error></testcase><testcase classname="tests.test_other" name="test_library" time="0.001"><failure message="AssertionError: assert 'other' == 'file'&#10;  &#10;  - file&#10;  + other">def test_library():
&gt;       assert "other" == "file"
E       AssertionError: assert 'other' == 'file'
E         
E         - file
E         + other

tests/test_other.py:2: AssertionError</failure></testcase><testcase classname="tests.test_bus.TestBus" name="test_named[a.b - c]" time="0.001"><failure message="AssertionError: assert ['a.b - c', 1, 2] == ['a name that...rminal', 1, 2]&#10;  &#10;  At index 0 diff: 'a.b - c' != 'a name that is too long for the summary of a narrow terminal'&#10;  &#10;  Full diff: (-: missing in left side, +: extra in left side)&#10;    [&#10;  -     'a name that is too long for the summary of a narrow terminal',&#10;  +     'a.b - c',&#10;        1,&#10;        2,&#10;    ]">self = &lt;test_bus.TestBus object at 0x7f24bf169890&gt;, name = 'a.b - c'

    @pytest.mark.parametrize("name", ["a.b - c"])
    def test_named(self, name):
        print("tests/test_bus.py:1: in noise")
&gt;       assert [name, 1, 2] == ["a name that is too long for the summary of a narrow terminal", 1, 2]
E       AssertionError: assert ['a.b - c', 1, 2] == ['a name that...rminal', 1, 2]
E         
E         At index 0 diff: 'a.b - c' != 'a name that is too long for the summary of a narrow terminal'
E         
E         Full diff: (-: missing in left side, +: extra in left side)
E           [
E         -     'a name that is too long for the summary of a narrow terminal',
E         +     'a.b - c',
E               1,
E               2,
E           ]

tests/test_bus.py:20: AssertionError</failure></testcase><testcase classname="tests.test_bus" name="test_teardown" time="0.001"><error message="failed on teardown with &quot;OSError: still open&quot;">@pytest.fixture
    def leak():
        yield
&gt;       raise OSError("still open")
E       OSError: still open

tests/test_bus.py:13: OSError</error></testcase><testcase classname="tests.test_bus" name="test_both" time="0.001"><failure message="assert 1 == 2">leak = None

    def test_both(leak):
&gt;       assert 1 == 2
E       assert 1 == 2

tests/test_bus.py:40: AssertionError</failure></testcase><testcase classname="tests.test_bus" name="test_both" time="0.000"><error message="failed on teardown with &quot;OSError: still open&quot;">@pytest.fixture
    def leak():
        yield
&gt;       raise OSError("still open")
E       OSError: still open

tests/test_bus.py:13: OSError</error></testcase><testcase classname="tests.test_bus" name="test_rerun" time="0.001" /><testcase classname="tests.test_bus" name="test_rerun" time="0.000"><failure message="Failed: never">@pytest.mark.flaky(reruns=1)
    def test_rerun():
&gt;       pytest.fail("never")
E       Failed: never

tests/test_bus.py:49: Failed</failure></testcase><testcase classname="tests.test_bus" name="test_chained" time="0.001"><failure message="RuntimeError: the bus is closed">def close() -&gt; None:
        try:
&gt;           send("")

bus.py:14: 
_ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ 
bus.py:5: in send
    decode(text)
bus.py:9: in decode
    json.loads(text)
/opt/python/lib/python3.11/json/__init__.py:346: in loads
    return _default_decoder.decode(s)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^
/opt/python/lib/python3.11/json/decoder.py:337: in decode
    obj, end = self.raw_decode(s, idx=_w(s, 0).end())
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
_ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ 

self = &lt;json.decoder.JSONDecoder object at 0x7f24c0150a50&gt;, s = '', idx = 0

    def raw_decode(self, s, idx=0):
        """Decode a JSON document from ``s`` (a ``str`` beginning with
        a JSON document) and return a 2-tuple of the Python
        representation and the index in ``s`` where the document ended.
    
        This can be used to decode a JSON document from a string that may
        have extraneous data at the end.
    
        """
        try:
            obj, end = self.scan_once(s, idx)
        except StopIteration as err:
&gt;           raise JSONDecodeError("Expecting value", s, err.value) from None
E           json.decoder.JSONDecodeError: Expecting value: line 1 column 1 (char 0)

/opt/python/lib/python3.11/json/decoder.py:355: JSONDecodeError

The above exception was the direct cause of the following exception:

    def test_chained():
&gt;       bus.close()

tests/test_bus.py:28: 
_ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ 

    def close() -&gt; None:
        try:
            send("")
        except ValueError as error:
&gt;           raise RuntimeError("the bus is closed") from error
E           RuntimeError: the bus is closed

bus.py:16: RuntimeError</failure></testcase><testcase classname="tests.test_bus" name="test_no_fixture" time="0.000"><error message="failed on setup with &quot;file /home/runner/work/app/app/tests/test_bus.py, line 43&#10;  def test_no_fixture(absent):&#10;E       fixture 'absent' not found&#10;&gt;       available fixtures: capfd, capfdbinary, caplog, capsys, capsysbinary, capteesys, doctest_namespace, leak, monkeypatch, port, pytestconfig, record_property, record_testsuite_property, record_xml_attribute, recwarn, subtests, testrun_uid, tmp_path, tmp_path_factory, tmpdir, tmpdir_factory, worker_id&#10;[+3 more lines; full report in element text]">file /home/runner/work/app/app/tests/test_bus.py, line 43
  def test_no_fixture(absent):
E       fixture 'absent' not found
&gt;       available fixtures: capfd, capfdbinary, caplog, capsys, capsysbinary, capteesys, doctest_namespace, leak, monkeypatch, port, pytestconfig, record_property, record_testsuite_property, record_xml_attribute, recwarn, subtests, testrun_uid, tmp_path, tmp_path_factory, tmpdir, tmpdir_factory, worker_id
&gt;       use 'pytest --fixtures [testpath]' for help on them.

/home/runner/work/app/app/tests/test_bus.py:43</error></testcase><testcase classname="tests.test_bus" name="test_setup" time="0.001"><error message="failed on setup with &quot;OSError: no port is free&quot;">@pytest.fixture
    def port():
&gt;       raise OSError("no port is free")
E       OSError: no port is free

tests/test_bus.py:7: OSError</error></testcase><testcase classname="tests.test_bus" name="test_library" time="0.001"><failure message="json.decoder.JSONDecodeError: Expecting property name enclosed in double quotes: line 1 column 2 (char 1)">def test_library():
&gt;       bus.send("{")

tests/test_bus.py:24: 
_ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ 
bus.py:5: in send
    decode(text)
bus.py:9: in decode
    json.loads(text)
/opt/python/lib/python3.11/json/__init__.py:346: in loads
    return _default_decoder.decode(s)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^
/opt/python/lib/python3.11/json/decoder.py:337: in decode
    obj, end = self.raw_decode(s, idx=_w(s, 0).end())
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
_ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ 

self = &lt;json.decoder.JSONDecoder object at 0x7f24c0150a50&gt;, s = '{', idx = 0

    def raw_decode(self, s, idx=0):
        """Decode a JSON document from ``s`` (a ``str`` beginning with
        a JSON document) and return a 2-tuple of the Python
        representation and the index in ``s`` where the document ended.
    
        This can be used to decode a JSON document from a string that may
        have extraneous data at the end.
    
        """
        try:
&gt;           obj, end = self.scan_once(s, idx)
                       ^^^^^^^^^^^^^^^^^^^^^^
E           json.decoder.JSONDecodeError: Expecting property name enclosed in double quotes: line 1 column 2 (char 1)

/opt/python/lib/python3.11/json/decoder.py:353: JSONDecodeError</failure></testcase></testsuite></testsuites>