package agent

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	_ "repro/testdata/seeded"
	"repro/workers/wire"
)

func plant(dir string, names ...string) (err error) {
	for _, name := range names {
		name = filepath.Join(dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte("old"), 0o644))
	}
	return err
}

func namesIn[T any](dir string, files map[string]T) string {
	return strings.ReplaceAll(strings.Join(slices.Sorted(maps.Keys(files)), " "), dir+"/", "")
}

func TestFind(t *testing.T) {
	dir := t.TempDir()
	err := plant(dir, "a.xml", "[x]/b.xml", "run/c.xml", "run/deep/d.txt", "dir.xml/e", "node_modules/f.xml", ".git/g.xml")
	if err = errors.Join(err, os.Symlink("run", dir+"/latest"), os.Symlink("a.xml", dir+"/link.xml"), os.Symlink(".", dir+"/loop")); err != nil {
		t.Fatal(err)
	}
	for pattern, want := range map[string]string{
		"*.xml": "a.xml", "**/*.xml": "[x]/b.xml a.xml run/c.xml", "run/**": "run/c.xml run/deep/d.txt", `\[x]/*`: "[x]/b.xml",
		"latest/*.xml": "latest/c.xml", "node_modules/*.xml": "node_modules/f.xml", "absent/**": "", "[": "", "run": "",
	} {
		if got := namesIn(dir, find([]string{dir + "/" + pattern})); got != want {
			t.Errorf("%s: got %q, want %q", pattern, got, want)
		}
	}
}

func TestFindAgreesWithARegexp(t *testing.T) {
	dir := t.TempDir()
	files := map[string]bool{}
	for _, folder := range []string{"", "a/", "b/", "a/a/", "a/b/", "b/a/b/"} {
		for _, name := range []string{"x.xml", "y.txt"} {
			if files[folder+name] = true; plant(dir, folder+name) != nil {
				t.Fatal("cannot write", name)
			}
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		pattern := strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"a/", "b/", "*/", "**/"}), 0, 4).Draw(t, "folders"), "") +
			rapid.SampledFrom([]string{"x.xml", "*.xml", "*", "**"}).Draw(t, "name")
		matches := regexp.MustCompile("^" + strings.NewReplacer("**/", "(.+/)?", "**", ".+", "*", "[^/]*").Replace(pattern) + "$")
		want := maps.Clone(files)
		maps.DeleteFunc(want, func(name string, _ bool) bool { return !matches.MatchString(name) })
		if got := namesIn(dir, find([]string{dir + "/" + pattern})); got != namesIn(dir, want) {
			t.Fatalf("%s: got %q, want %q", pattern, got, namesIn(dir, want))
		}
	})
}

func TestOnlyWhatACommandWroteIsCollected(t *testing.T) {
	s := &server{env: os.Environ()}
	for _, c := range []struct {
		script, want string
		stage        bool
	}{
		{script: "true"},
		{script: "echo new >old.xml; echo new >new.xml", want: "new.xml old.xml"},
		{script: "cp -p old.xml copy; mv copy old.xml"},
		{script: "mv cached restored.xml"},
		{script: "mv cached unpacked.xml", want: "unpacked.xml", stage: true},
		{want: "old.xml"},
	} {
		dir, yesterday := t.TempDir(), time.Now().Add(-24*time.Hour)
		if err := errors.Join(plant(dir, "cached", "old.xml"), os.Chtimes(dir+"/cached", yesterday, yesterday)); err != nil {
			t.Fatal(err)
		}
		command := wire.Command{Dir: dir, Collect: []string{dir + "/*.xml"}, Stdout: c.stage}
		if c.script != "" {
			command.Argv = []string{"sh", "-c", c.script}
		}
		if r := s.runWithFiles(command, wire.Attempt{}, nil); r.Failed() || namesIn(dir, r.Files) != c.want {
			t.Errorf("%q: got %q, want %q (%s%s)", c.script, namesIn(dir, r.Files), c.want, r.StartErr, r.Log)
		}
	}
}

// Such commands follow each other faster than file times advance.
func TestAReportThatIsWrittenAgainAtOnceIsNew(t *testing.T) {
	s, report := &server{env: os.Environ()}, filepath.Join(t.TempDir(), "report.xml")
	for range 20 {
		r := s.runWithFiles(wire.Command{Argv: []string{"sh", "-c", `echo same >"$0"`, report}, Collect: []string{report}}, wire.Attempt{}, nil)
		if string(r.Files[report]) != "same\n" {
			t.Fatalf("got %+v", r)
		}
	}
}

func TestWriteAndOverflow(t *testing.T) {
	s, file := &server{}, filepath.Join(t.TempDir(), "new", "file")
	if r := s.runWithFiles(wire.Command{Write: map[string]string{file: "text"}, Collect: []string{file}}, wire.Attempt{}, nil); string(r.Files[file]) != "text" {
		t.Errorf("got %+v", r)
	}
	if r := s.runWithFiles(wire.Command{Write: map[string]string{file + "/below": ""}}, wire.Attempt{}, nil); r.StartErr == "" {
		t.Error("a file that cannot be written must be an error")
	}
	if err := os.Truncate(file, maxKept+1); err != nil {
		t.Fatal(err)
	}
	if r := s.runWithFiles(wire.Command{Collect: []string{file}}, wire.Attempt{}, nil); !r.Overflow || len(r.Files) > 0 {
		t.Error("a huge file must not be read")
	}
}
