package node_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"repro/orchestrator/signature"
	"repro/plugins"
	"repro/plugins/jest"
	"repro/plugins/junit"
	"repro/plugins/node"
	"repro/plugins/vitest"
)

const logs = "../../testdata/logs/"

var drivers = map[string]node.Driver{"vitest": vitest.Driver(), "jest": jest.Driver()}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func logOf(name string) (log plugins.Log) {
	data := must(os.ReadFile(logs + name))
	if filepath.Ext(name) != ".xml" {
		return plugins.Log{Excerpts: []string{ansi.Strip(string(data))}}
	}
	for _, c := range must(junit.Parse(data)) {
		if c.Status == plugins.Failed {
			log.Reported = append(log.Reported, plugins.Reported{Class: c.Class, Name: c.Name, Message: c.Problems[0].Message, Text: c.Problems[0].Text})
		}
	}
	return log
}

// sight also checks that Detect finds each target.
func sight(t rapid.TB, d node.Driver, root string, log plugins.Log) []plugins.Sighting {
	t.Helper()
	_ = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			log.Files = append(log.Files, name)
		}
		return err
	})
	found := must(d.Next(context.Background(), plugins.Turn{Stage: plugins.Triage, Source: root, Log: log})).Sightings
	for _, s := range found {
		got := must(d.Detect(context.Background(), plugins.Query{Root: root, Dir: s.Dir, Files: log.Files, Targets: s.Target}))
		if len(got.Projects) != 1 || len(got.Unknown) > 0 || strings.Contains(s.Test, " > ") && !slices.Equal(got.Projects[0].Tests, []string{s.Test}) {
			t.Errorf("%q is detected as %+v", s.Target, got)
		}
	}
	return found
}

func signatureOf(c plugins.Case) string { return signature.Of(c.Test, c.Kind, c.Function, c.Message) }

func TestSpecimenLogs(t *testing.T) {
	want := plugins.Case{Test: "src/specimen.test.js > group > fails", Kind: plugins.KindAssertion, Function: "src/specimen.test.js", Message: "got 1, want 2"}
	for name, d := range drivers {
		log := logOf(name + ".log")
		if got := sight(t, d, "../../testdata/projects/"+name, log); len(got) != 1 || got[0].Partial || signatureOf(got[0].Case) != signatureOf(want) {
			t.Errorf("%s: got %+v", name, got)
		}
		if !slices.ContainsFunc(must(d.Describe(context.Background())).Signs, func(sign string) bool { return strings.Contains(log.Excerpts[0], sign) }) {
			t.Errorf("%s: no sign is in its log", name)
		}
	}
}

// parsed.json is what `repro run` reports for the project beside it.
func TestLogsAgreeWithParse(t *testing.T) {
	const read, load = "src/bus.test.js > reads a file", "src/load.test.js"
	for _, c := range []struct {
		runner, log      string
		seed             int64
		inexact, missing []string
	}{
		{"vitest", "default.txt", 7, nil, nil},
		{"vitest", "verbose.txt", 0, []string{load}, nil},
		{"vitest", "github.txt", 0, []string{load, "vitest"}, nil},
		{"vitest", "junit.xml", 0, []string{read, load}, []string{"vitest"}},
		{"jest", "default.txt", -7, []string{read}, nil},
		{"jest", "junit.xml", 0, nil, nil},
	} {
		t.Run(c.runner+"/"+c.log, func(t *testing.T) {
			dir := c.runner + "-shapes/"
			var want []plugins.Case
			if err := json.Unmarshal(must(os.ReadFile(logs+dir+"parsed.json")), &want); err != nil {
				t.Fatal(err)
			}
			want = slices.DeleteFunc(want, func(w plugins.Case) bool { return slices.Contains(c.missing, w.Test) })
			got := sight(t, drivers[c.runner], logs+dir, logOf(dir+c.log))
			if len(got) != len(want) {
				t.Errorf("got %d sightings, want %d", len(got), len(want))
			}
			for _, w := range want {
				i := slices.IndexFunc(got, func(s plugins.Sighting) bool { return s.Test == w.Test })
				if i < 0 {
					t.Errorf("%s is missing", w.Test)
					continue
				}
				s := got[i]
				agrees := (s.Kind == "" || s.Kind == w.Kind) && (s.Function == "" || s.Function == w.Function) &&
					(s.Message == "" || s.Message == w.Message || s.Partial && strings.HasPrefix(w.Message, s.Message))
				if exact := signatureOf(s.Case) == signatureOf(w); !agrees || exact == slices.Contains(c.inexact, w.Test) || s.Seed != c.seed || s.Replays {
					t.Errorf("got  %+v\nwant %+v", s, w)
				}
			}
			for other, d := range drivers {
				if got := sight(t, d, logs+dir, logOf(dir+c.log)); other != c.runner && len(got) > 0 {
					t.Errorf("%s claims %+v", other, got)
				}
			}
		})
	}
}

func monorepo(t *testing.T, runner string) string {
	root, files := t.TempDir(), fstest.MapFS{"package.json": {Data: []byte(`{"workspaces":["packages/*"]}`)}}
	for _, name := range []string{"api", "web"} {
		files["packages/"+name+"/package.json"] = &fstest.MapFile{Data: fmt.Appendf(nil, `{"name":"@acme/%s","scripts":{"test":%q}}`, name, runner)}
		files["packages/"+name+"/src/a.test.ts"] = &fstest.MapFile{Data: fmt.Appendf(nil, `test("both", f); test("in %s", f); test("both (2 times)", f)`, name)}
	}
	if err := os.CopyFS(root, files); err != nil {
		t.Fatal(err)
	}
	return root
}

func TestLogsOfAMonorepo(t *testing.T) {
	const (
		boom  = "\nError: boom\n ❯ src/a.test.ts:1:1\n"
		below = "\n\n    boom\n\n      at Object.<anonymous> (src/a.test.ts:1:1)\n"
		both  = "packages/web/src/a.test.ts > both|packages/web/src/a.test.ts|boom"
	)
	roots := map[string]string{"vitest": monorepo(t, "vitest"), "jest": monorepo(t, "jest")}
	for _, c := range []struct{ why, runner, log, want string }{
		{"by folder", "vitest", " RUN  v3.2.4 /ci/repo/packages/web\n FAIL  src/a.test.ts > both" + boom, both},
		{"on Windows", "vitest", " RUN  v3.2.4 D:/a/repo/packages/web\n FAIL  src/a.test.ts > both" + boom, both},
		{"by label", "vitest", " FAIL  |@acme/web| src/a.test.ts > both" + boom, both},
		{"by coloured label", "vitest", " FAIL   web  src/a.test.ts > both" + boom, both},
		{"by annotation", "vitest", "::error file=/ci/packages/web/src/a.test.ts,title=src/a.test.ts > both,line=1,column=1::Error: boom%0A ❯ src/a.test.ts:1:1", both},
		{"by title", "vitest", " FAIL  src/a.test.ts > in api" + boom, "packages/api/src/a.test.ts > in api|packages/api/src/a.test.ts|boom"},
		{"retried", "vitest", " FAIL  |web| src/a.test.ts > both (initial run, 2 times in 1st retry of 2nd repeat, 3rd repeat)" + boom, both},
		{"no retry", "vitest", " FAIL  |web| src/a.test.ts > both (2 times)" + boom, strings.Replace(both, "both", "both (2 times)", 1)},
		{"either package", "vitest", " FAIL  src/a.test.ts > both" + boom, ""},
		{"another repository", "vitest", " FAIL  src/b.test.ts > both" + boom, ""},
		{"cut short", "vitest", " FAIL  |web| src/a.test.ts > both\nError: bo", "packages/web/src/a.test.ts > both||bo…"},
		{"no summary", "vitest", " × |web| src/a.test.ts > both 3ms (retry x2)\n   → boom\n ✓ other", "packages/web/src/a.test.ts > both||boom"},
		{"control character", "vitest", " FAIL  |web| src/a.test.ts > a\x07b" + boom, ""},
		{"too long", "vitest", " FAIL  |web| src/a.test.ts > " + strings.Repeat("a", 1024) + boom, ""},
		{"dash", "vitest", " FAIL  --config=packages/web/src/a.test.ts > both" + boom, ""},
		{"by label", "jest", "FAIL web src/a.test.ts (5.2 s)\n  ● both" + below, both},
		{"on Windows", "jest", "FAIL packages\\web\\src\\a.test.ts\n  ● both" + below, both},
		{"repeated", "jest", strings.Repeat("FAIL packages/web/src/a.test.ts\n  ● Console\n\n    console.log\n\n  ● both"+below+"\nSummary of all failing tests\n", 2), both},
		{"a passing file", "jest", "FAIL packages/web/src/a.test.ts\nPASS packages/api/src/a.test.ts\n  ● both" + below, ""},
		{"a library's error with a cause", "jest", "FAIL web src/a.test.ts\n  ● both\n\n    outer\n\n      at f (node_modules/x/i.js:1:1)\n\n    Cause:" + below,
			"packages/web/src/a.test.ts > both||outer"},
	} {
		var got []string
		for _, s := range sight(t, drivers[c.runner], roots[c.runner], plugins.Log{Excerpts: []string{c.log}}) {
			got = append(got, s.Test+"|"+s.Function+"|"+s.Message+map[bool]string{true: "…"}[s.Partial])
		}
		if strings.Join(got, "\n") != c.want {
			t.Errorf("%s, %s: got %q, want %q", c.runner, c.why, got, c.want)
		}
	}
}

func TestAnotherToolsReportIsNotClaimed(t *testing.T) {
	log := logOf("pytest-shapes/junit.xml")
	log.Reported = append(log.Reported, plugins.Reported{Class: "com.acme.BusTest", Name: "throws", Text: "java.lang.Error\n\tat com.acme.BusTest.throws(BusTest.java:4)"})
	for name, d := range drivers {
		if got := sight(t, d, logs+name+"-shapes", log); len(got) > 0 {
			t.Errorf("%s claims %+v", name, got)
		}
	}
}

func TestAnyLogGivesOnlyTargetsThatExist(t *testing.T) {
	for name, d := range drivers {
		printed := rapid.SampledFrom(strings.Split(logOf(name + "-shapes/default.txt").Excerpts[0], "\n"))
		line := rapid.OneOf(printed, printed, rapid.String(), rapid.Custom(func(t *rapid.T) string {
			whole := printed.Draw(t, "whole")
			return whole[:rapid.IntRange(0, len(whole)).Draw(t, "cut")]
		}))
		rapid.Check(t, func(t *rapid.T) {
			text := strings.Join(rapid.SliceOfN(line, 0, 60).Draw(t, "lines"), "\n")
			reported := plugins.Reported{Class: line.Draw(t, "class"), Name: line.Draw(t, "name"), Text: text}
			sight(t, d, logs+name+"-shapes", plugins.Log{Excerpts: []string{text}, Reported: []plugins.Reported{reported}})
		})
	}
}
