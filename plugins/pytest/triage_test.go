package pytest

import (
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"repro/orchestrator/signature"
	"repro/plugins"
	"repro/plugins/junit"
	"repro/plugins/plugintest"
)

const (
	logs   = "../../testdata/logs/"
	shapes = logs + "pytest-shapes/"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func logOf(name string) (log plugins.Log) {
	data := must(os.ReadFile(name))
	if filepath.Ext(name) != ".xml" {
		return plugins.Log{Excerpts: []string{string(data)}}
	}
	for _, c := range must(junit.Parse(data)) {
		if c.Status == plugins.Failed {
			log.Reported = append(log.Reported, plugins.Reported{Class: c.Class, Name: c.Name, Message: c.Problems[0].Message, Text: c.Problems[0].Text})
		}
	}
	return log
}

// sight also checks that Detect finds each target.
func sight(t rapid.TB, root string, log plugins.Log) []plugins.Sighting {
	t.Helper()
	_ = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			log.Files = append(log.Files, name)
		}
		return err
	})
	found := must(Driver{}.Next(context.Background(), plugins.Turn{Stage: plugins.Triage, Source: root, Log: log})).Sightings
	for _, s := range found {
		if got := must(Driver{}.Detect(context.Background(), plugins.Query{Root: root, Dir: s.Dir, Files: log.Files, Targets: s.Target})); len(got.Projects) != 1 || len(got.Unknown) > 0 {
			t.Errorf("%q is detected as %+v", s.Target, got)
		}
	}
	return found
}

func signatureOf(c plugins.Case) string { return signature.Of(c.Test, c.Kind, c.Function, c.Message) }

func TestSpecimenLog(t *testing.T) {
	want := plugins.Case{
		Test: "tests/test_specimen.py::test_fails", Kind: plugins.KindAssertion, Function: "test_specimen.test_fails",
		Message: "test_specimen.py:27: AssertionError: got 1, want 2\nassert 1 == 2\n +  where 1 = <function one at 0x7fa0bd0cc900>()\n" +
			" +    where <function one at 0x7fa0bd0cc900> = specimen.one",
	}
	if got := sight(t, "../../testdata/projects/pytest", logOf(logs+"pytest.log")); len(got) != 1 || got[0].Partial || signatureOf(got[0].Case) != signatureOf(want) {
		t.Errorf("got %+v", got)
	}
}

// parsed.json is what `repro run` reports for the project beside it.
func TestLogsAgreeWithParse(t *testing.T) {
	var want []plugins.Case
	if err := json.Unmarshal(must(os.ReadFile(shapes+"parsed.json")), &want); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		log                string
		seed               int64
		exact, withMessage int
	}{{"default.txt", 7, 10, 10}, {"short-xdist.txt", 7, 10, 10}, {"junit.xml", 0, 10, 10}, {"line.txt", 7, 2, 7}, {"summary.txt", 7, 0, 3}} {
		got, exact, withMessage := sight(t, shapes, logOf(shapes+c.log)), 0, 0
		for _, s := range got {
			i := slices.IndexFunc(want, func(w plugins.Case) bool { return w.Test == s.Test })
			if i < 0 {
				t.Fatalf("%s: %s did not fail", c.log, s.Test)
			}
			w, said, own := want[i], signature.Title(s.Message), signature.Title(want[i].Message)
			if s.Kind != "" && s.Kind != w.Kind || s.Function != "" && s.Function != w.Function || s.Seed != c.seed ||
				said != "" && said != own && (!s.Partial || !strings.HasPrefix(own, said)) {
				t.Errorf("%s:\ngot  %+v\nwant %+v", c.log, s, w)
			}
			if signatureOf(s.Case) == signatureOf(w) {
				exact++
			}
			if said != "" {
				withMessage++
			}
		}
		if len(got) != len(want) || exact != c.exact || withMessage != c.withMessage {
			t.Errorf("%s: %d sightings, %d exact, %d with a message: %+v", c.log, len(got), exact, withMessage, got)
		}
	}
}

func TestLogsOfAMonorepo(t *testing.T) {
	root := plugintest.Write(t, t.TempDir(), map[string]string{
		"api/setup.py": "", "api/tests/test_a.py": "def test_both(): pass\ndef test_api(): pass\n", "api/src/api/db.py": "",
		"web/setup.py": "", "web/tests/test_a.py": "def test_both(): pass\n",
	})
	const head = "=== FAILURES ===\n___ test_api ___\ntests/test_a.py:2: in test_api\n    db.get()\n"
	for _, c := range []struct{ why, log, want string }{
		{"by root", "rootdir: /ci/repo/web\nFAILED tests/test_a.py::test_both", "web/tests/test_a.py::test_both||"},
		{"on Windows", "rootdir: D:\\a\\web, configfile: tox.ini\nFAILED tests\\test_a.py::test_both", "web/tests/test_a.py::test_both||"},
		{"by name, cut", "FAILED tests/test_a.py::test_api - assert 1 in [2, 3...", "api/tests/test_a.py::test_api||test_a.py:#: assert 1 in…"},
		{"either project", "FAILED tests/test_a.py::test_both", ""},
		{"another repository", "FAILED tests/test_b.py::test_api", ""},
		{"stopped early", "tests/test_a.py::test_api[1] FAILED   [ 50%]", "api/tests/test_a.py::test_api[1]||"},
		{"in a group", "[gw1] [ 50%] FAILED tests/test_a.py::test_api@db ", "api/tests/test_a.py::test_api||"},
		{"passed when run again", "tests/test_a.py::test_api RERUN [ 50%]\ntests/test_a.py::test_api PASSED [ 50%]", ""},
		{"expected to fail", "=== XFAILURES ===\n___ test_api ___\ntests/test_a.py:2: in test_api\nE   assert 0\n", ""},
		{"installed", head + ".tox/py/lib/python3.12/site-packages/api/db.py:7: in get\nE   KeyError: 1\n=== 1 failed ===", "api/tests/test_a.py::test_api|db.get|db.py:7: KeyError: 1"},
		{"a library", head + "/usr/lib/python3/dist-packages/other/db.py:7: in get\nE   KeyError: 1", "api/tests/test_a.py::test_api|test_a.test_api|test_a.py:2: KeyError: 1…"},
		{"no innermost place", head + "    def get():\n>       raise KeyError(1)\nE       KeyError: 1", "api/tests/test_a.py::test_api||"},
		{"a subtest", "=== FAILURES ===\n___ test_api [a b] (i=1) ___\ntests/test_a.py:2: in test_api\nE   assert 0\n___ test_api ___\ncontains 1 failed subtest\n" +
			"=== short test summary info ===\nSUBFAILED[a b] (i=1) tests/test_a.py::test_api - assert 0\nFAILED tests/test_a.py::test_api - contains 1 failed subtest",
			"api/tests/test_a.py::test_api|test_a.test_api|test_a.py:2: in subtest [a b] (i=1): assert 0"},
		{"only a subtest's summary", "SUBFAILED(p='f(x) + 1') tests/test_a.py::test_api[x y]", "api/tests/test_a.py::test_api[x y]||"},
		{"a subtest under -v", "tests/test_a.py::test_api SUBFAILED(i=1) [ 50%]", "api/tests/test_a.py::test_api||"},
		{"no subtest", "=== FAILURES ===\n___ test_api[[1] [2]] ___\ntests/test_a.py:2: in test_api\nE   assert 0\n=== 1 failed ===",
			"api/tests/test_a.py::test_api[[1] [2]]|test_a.test_api|test_a.py:2: assert 0"},
		{"dash", "FAILED api/tests/test_a.py::--pdb", ""},
		{"control character", "FAILED api/tests/test_a.py::test_api[\x07]", ""},
		{"too long", "FAILED api/tests/test_a.py::test_api[" + strings.Repeat("a", 1024) + "]", ""},
	} {
		var got []string
		for _, s := range sight(t, root, plugins.Log{Excerpts: []string{c.log}}) {
			got = append(got, s.Test+"|"+s.Function+"|"+s.Message+map[bool]string{true: "…"}[s.Partial])
		}
		if strings.Join(got, "\n") != c.want {
			t.Errorf("%s: got %q, want %q", c.why, got, c.want)
		}
	}
}

func TestAnotherToolsReportIsNotClaimed(t *testing.T) {
	log := logOf(logs + "jest-shapes/junit.xml")
	log.Reported = append(log.Reported, plugins.Reported{Class: "bus", Name: "TestSend"}, plugins.Reported{Class: "Suite", Name: "test_both"})
	if got := sight(t, shapes, log); len(got) > 0 {
		t.Errorf("got %+v", got)
	}
}

func TestAnyLogGivesOnlyTargetsThatExist(t *testing.T) {
	printed := rapid.SampledFrom(strings.Split(logOf(shapes + "default.txt").Excerpts[0]+logOf(shapes + "line.txt").Excerpts[0], "\n"))
	line := rapid.OneOf(printed, printed, rapid.String(), rapid.Custom(func(t *rapid.T) string {
		whole := printed.Draw(t, "whole")
		return whole[:rapid.IntRange(0, len(whole)).Draw(t, "cut")]
	}))
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(line, 0, 60).Draw(t, "lines"), "\n")
		reported := plugins.Reported{Class: "tests.test_bus", Name: line.Draw(t, "name"), Message: line.Draw(t, "message"), Text: text}
		sight(t, shapes, plugins.Log{Excerpts: []string{text}, Reported: []plugins.Reported{reported}})
	})
}
