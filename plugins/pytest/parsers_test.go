package pytest

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"repro/plugins"
	_ "repro/testdata/seeded"
)

var identifier = rapid.StringMatching(`[a-z][a-z0-9_]{0,8}`)

func TestLinesSurviveAnyLayout(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOf(rapid.StringMatching(`[a-z]{1,5}(==1\.\d|@https://h\.example/a#egg=a)?`)).Draw(t, "lines")
		var text string
		for _, line := range want {
			cut := rapid.IntRange(0, len(line)).Draw(t, "cut")
			text += rapid.SampledFrom([]string{"", "\n", "# a \\\n", "  "}).Draw(t, "before") + line[:cut] +
				rapid.SampledFrom([]string{"", "\\\n", "\\\r\n"}).Draw(t, "break") + line[cut:] +
				rapid.SampledFrom([]string{"\n", "\r\n", " # b\n"}).Draw(t, "after")
		}
		if got := logicalLines(text); !slices.Equal(got, want) {
			t.Fatalf("%q gives %q", text, got)
		}
	})
}

func TestINIKeepsEveryLineOfAValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.MapOf(identifier, rapid.SliceOf(rapid.StringMatching(`[a-z\[][a-z:=\]]{0,6}`))).Draw(t, "values")
		text := "[other]\nx = 1\n[it]\n"
		for key, lines := range want {
			text += key + " =\n; note\n\t" + strings.Join(lines, "\n\n  ") + "\n"
		}
		for key, lines := range want {
			if got := parseINI(text)["it"][key]; !slices.Equal(got, lines) {
				t.Fatalf("%s is %q in\n%s", key, got, text)
			}
		}
	})
}

func TestOutlineFindsTestsAndNothingLikeThem(t *testing.T) {
	shapes := [][2]string{
		{"def test_N():\n    def test_inner(): pass\n", "test_N"},
		{"class TestN:\n\t@mark('def test_no')\n\tasync def test_a(self,\n): pass\n", "TestN::test_a"},
		{"class CaseN(unittest.TestCase):\n  def testIt(self): pass\n", "CaseN::testIt"},
		{"class PlainN:\n  def test_no(self): pass\nif True:\n    def test_N(): pass\n", "test_N"},
		{"N = '''\ndef test_no(): pass\n'''  # it's\n", ""},
	}
	rapid.Check(t, func(t *rapid.T) {
		var source string
		var want []string
		for _, name := range rapid.SliceOfDistinct(identifier, rapid.ID).Draw(t, "names") {
			shape := rapid.SampledFrom(shapes).Draw(t, "shape")
			source += strings.ReplaceAll(shape[0], "N", name)
			want = append(want, strings.Fields(strings.ReplaceAll(shape[1], "N", name))...)
		}
		if got := scan(source, config{classes: []string{"Test"}, functions: []string{"test"}}).tests; !slices.Equal(got, want) {
			t.Fatalf("got %q from\n%s", got, source)
		}
	})
}

func TestACaretKeepsTheFirstNumberThatIsNotZero(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		zeros, number := strings.Repeat("0.", rapid.IntRange(0, 2).Draw(t, "zeros")), rapid.IntRange(1, 99).Draw(t, "number")
		version := fmt.Sprint(zeros, number, rapid.StringMatching(`(\.\d){0,2}(rc1)?`).Draw(t, "rest"))
		if got, want := requirement("a", table{"version": "^" + version}), fmt.Sprintf("a>=%s,<%s%d", version, zeros, number+1); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	})
}

func TestAnyDeclarationGivesAPlan(t *testing.T) {
	line := rapid.OneOf(rapid.String(), rapid.StringMatching(`(-[rcef] ?|\[)?[a./\[\]"@:= \\#]{0,8}`), rapid.Just("-r requirements.txt"))
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(line).Draw(t, "lines"), "\n")
		p, _ := planFor(map[string]string{"requirements.txt": text, "setup.cfg": text, "tox.ini": text, "pyproject.toml": text}, ".")
		if !slices.Contains(p.Choices[0].Lines, "pytest") {
			t.Fatalf("got %+v", p)
		}
	})
}

func TestAHangNamesTheProjectsFunction(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		function := identifier.Draw(t, "function")
		other := `  File "/usr/lib/threading.py", line 3 in wait` + "\n" + `  File "/caf\xe9/.venv/lib/site-packages/x.py", line 4 in call` + "\n"
		log := "\x1erepro:" + `{"event":"start","test":"test_a.py::test_a"}` + "\n" + rapid.StringMatching(`[.F ]*`).Draw(t, "progress") +
			strings.Repeat("Thread 0x01 (most recent call first):\n"+`  File "/caf\xe9/pool.py", line 9 in work`+"\n\n", rapid.IntRange(0, 3).Draw(t, "threads")) +
			"Current thread 0x02 (most recent call first):\n" + strings.Repeat(other, rapid.IntRange(0, 3).Draw(t, "depth")) +
			`  File "/caf\xe9/bus.py", line 7 in ` + function + "\n" + `  File "/caf\xe9/test_a.py", line 2 in test_a` + "\n"
		report, err := Driver{}.Parse(context.Background(), plugins.Output{
			Context: plugins.Pack(parseContext{Root: "/café"}), Log: []byte(log), Stopped: plugins.KindHang,
		})
		if err != nil || len(report.Cases) != 1 || report.Cases[0].Function != "bus."+function {
			t.Fatalf("got %+v, %v", report, err)
		}
	})
}
