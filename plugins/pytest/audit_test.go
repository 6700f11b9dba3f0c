package pytest

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"repro/plugins"
	"repro/plugins/plugintest"
)

// declareIn audits files as for reports that exist. It returns each test with the name of its reason.
func declareIn(t testing.TB, root string) (tests []string, inventory plugins.Inventory) {
	t.Helper()
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip(err)
	}
	turn := plugins.Turn{
		Project: plugins.Project{Dir: ".", Filter: plugins.Pack(filter{Parts: []string{"."}})}, Layout: plugins.Layout{Root: root, Out: t.TempDir()},
		Toolchain: plugins.Toolchain{Settings: map[string]string{"python": "python3"}}, Subject: plugins.Subject{Existing: true},
	}
	step, err := declare(turn)
	if err != nil {
		t.Fatal(err)
	}
	plugintest.Write(t, "", step.Run.Write)
	cmd := exec.Command(step.Run.Argv[0], step.Run.Argv[1:]...)
	cmd.Dir = root
	out, err := cmd.CombinedOutput()
	if err != nil || !json.Valid(out) {
		t.Fatalf("%v\n%s", err, out)
	}
	turn.Last = &plugins.Result{Stdout: out}
	if step, err = declare(turn); err != nil {
		t.Fatal(err)
	}
	for _, d := range step.Inventory.Tests {
		tests = append(tests, strings.TrimSuffix(d.Test+" "+d.Why.Name, " not reported"))
	}
	return tests, step.Inventory
}

func TestDeclaredInSource(t *testing.T) {
	const method, function = "\n  def test_a(self): assert 1\n", "def test_a(): assert 1\n"
	cases := map[string]struct{ source, want string }{
		"inherits":       {"from lib.bases import Shared as S\nclass TestX(S): pass\nclass TestY(TestX):\n  test_a = None", "TestX::test_a"},
		"star":           {"from lib.bases import *\nclass Checks(Case): pass", "Checks::test_a"},
		"package":        {"import lib\nclass Checks(lib.Case): pass", "Checks::test_a"},
		"constructor":    {"import dataclasses\n@dataclasses.dataclass\nclass TestX:" + method, "TestX::test_a __init__"},
		"mixin":          {"class Reading:" + method + "class TestX(Reading): pass\nclass UnusedMixin:" + method, "TestX::test_a"},
		"class_twice":    {"class TestX:" + method + "class TestX:\n  def test_b(self): pass", "TestX::test_a shadowed,TestX::test_b"},
		"class_extended": {"class TestX:" + method + "class TestX(TestX): pass", "TestX::test_a"},
		"method_twice":   {"import unittest\nclass X(unittest.TestCase):" + method + method, "X::test_a shadowed,X::test_a"},
		"kept":           {function + "test_b = test_a\n" + function, "test_a"},
		"branches":       {"if x:\n  " + function + "else:\n  " + function, ""},
		"deleted":        {function + "del test_a", ""},
		"fixture":        {"from pytest import fixture as f\n@f\n" + function, ""},
		"expanded":       {"from parameterized import parameterized\n@parameterized.expand([])\n" + function, ""},
		"template":       {"class TestX:" + method + "instantiate(TestX, globals())", ""},
		"foreign":        {"import other\nclass Checks(other.Thing):" + method, ""},
		"turned_on":      {"class Off:\n  __test__ = False" + method + "class On(Off):\n  __test__ = True", "On::test_a"},
		"abstract": {
			"import abc\nclass TestA(abc.ABC):\n  @abc.abstractmethod\n  def make(self): pass" + method + "class TestB(TestA): pass\nclass TestC(TestA):\n  def make(self): pass",
			"TestB::test_a abstract class,TestC::test_a",
		},
		"inner":    {"import unittest\nclass X(unittest.TestCase):\n class TestY:" + method, "X::TestY::test_a class within a TestCase"},
		"indented": {"def test_b():\n  " + function, "test_b,test_a nested function"},
		"marked":   {"import pytest\n@pytest.mark.skip\nclass XTests:" + method, "XTests::test_a skip"},
		"optional": {"from lib.needs import numpy\n" + function, "test_a skipped module"},
	}
	files := map[string]string{
		"lib/__init__.py": "from .bases import Case", "lib/needs.py": "import pytest\nnumpy = pytest.importorskip('numpy')",
		"lib/bases.py": "from unittest import TestCase\nclass Shared:" + method + "class Case(Shared, TestCase): pass", "lib/db.py": function,
		"tests/build/test_x.py": function, "tests/by_script.py": function, "Makefile": "python tests/by_script.py", "tests/test_broken.py": "def (",
	}
	want := []string{"tests/build/test_x.py::test_a norecursedirs"}
	for name, c := range cases {
		file := "tests/test_" + name + ".py"
		files[file] = c.source
		for test := range strings.FieldsFuncSeq(c.want, func(r rune) bool { return r == ',' }) {
			want = append(want, file+"::"+test)
		}
	}
	got, inventory := declareIn(t, plugintest.Write(t, t.TempDir(), files))
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
	if len(inventory.Unread) != 1 || !strings.HasPrefix(inventory.Unread[0], "tests/test_broken.py") {
		t.Errorf("unread: %q", inventory.Unread)
	}
}

func TestDeclaredFollowsSettings(t *testing.T) {
	const source = "import pytest\nclass XSuite:\n  def check_a(self): pass\n  @pytest.mark.slow\n  def check_b(self): pass\n"
	got, _ := declareIn(t, plugintest.Write(t, t.TempDir(), map[string]string{
		"pyproject.toml": `[tool.pytest.ini_options]
			python_files = "spec_*.py"
			python_classes = "*Suite"
			python_functions = "check"
			testpaths = ["specs"]
			addopts = ["-m", "not slow", "--ignore=specs/old"]`,
		"specs/spec_a.py": source, "specs/old/spec_b.py": "def check_c(): pass", "other/spec_c.py": "def check_d(): pass",
	}))
	want := []string{
		"other/spec_c.py::check_d paths", "specs/old/spec_b.py::check_c --ignore",
		"specs/spec_a.py::XSuite::check_a", "specs/spec_a.py::XSuite::check_b -m not slow",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAFlagsValueIsNoPathAndNoFlagIsAValue(t *testing.T) {
	for addopts, want := range map[string][]string{
		"--cov -m 'not slow'":             {"a/test_a.py::test_a -m not slow", "b/test_b.py::test_b"},
		"--junitxml out/report.xml":       {"a/test_a.py::test_a", "b/test_b.py::test_b"},
		"--alluredir out --strict-config": {"a/test_a.py::test_a", "b/test_b.py::test_b"},
		"--strict-config a":               {"a/test_a.py::test_a", "b/test_b.py::test_b paths"},
	} {
		got, _ := declareIn(t, plugintest.Write(t, t.TempDir(), map[string]string{
			"pytest.ini": "[pytest]\naddopts = " + addopts, "out/report.xml": "",
			"a/test_a.py": "import pytest\n@pytest.mark.slow\ndef test_a(): pass", "b/test_b.py": "def test_b(): pass",
		}))
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q", addopts, got)
		}
	}
}

func TestExpressionsEvaluateAsWritten(t *testing.T) {
	var draw func(t *rapid.T, depth int) (string, bool)
	draw = func(t *rapid.T, depth int) (string, bool) {
		kind := rapid.IntRange(0, min(depth, 1)*3).Draw(t, "kind")
		if kind == 0 {
			word := rapid.SampledFrom([]string{"yes", "no", "yes(n=1)", "nothing[a-b]"}).Draw(t, "word")
			return word, strings.HasPrefix(word, "yes")
		}
		a, x := draw(t, depth-1)
		b, y := draw(t, depth-1)
		return []string{"not " + a, "(" + a + " and " + b + ")", "(" + a + " or " + b + " and no)"}[kind-1], []bool{!x, x && y, x}[kind-1]
	}
	rapid.Check(t, func(t *rapid.T) {
		text, want := draw(t, 4)
		has := func(word string, _ bool) bool { return word == "yes" }
		if evaluate(text, has) != want {
			t.Fatalf("%s is not %t", text, want)
		}
		evaluate(text[:rapid.IntRange(0, len(text)).Draw(t, "cut")], has)
	})
}

func BenchmarkDeclare(b *testing.B) {
	var source strings.Builder
	for i := range 100 {
		fmt.Fprintf(&source, "def test_%d(): assert True\n", i)
	}
	files := map[string]string{}
	for i := range 500 {
		files[fmt.Sprintf("tests/test_%d.py", i)] = source.String()
	}
	root := plugintest.Write(b, b.TempDir(), files)
	for b.Loop() {
		if tests, _ := declareIn(b, root); len(tests) != 50_000 {
			b.Fatalf("got %d tests", len(tests))
		}
	}
}
