package e2e

import (
	"archive/zip"
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"repro/orchestrator/verdict"
)

func TestGoFailures(t *testing.T) {
	sideBySide(t)
	p := newProject(t, "sandbox", "projects/cases")
	for _, c := range []struct{ args, test, kind, function, message string }{
		{"./subtests", "subtests.TestOneFails/bad", "assertion", "TestOneFails", "subtests_test.go:18: got 1, want 2"},
		{"TestSubtestPanics", "panics.TestSubtestPanics/inner", "panic", "panics.explode", "panic: boom"},
		{"TestGoroutinePanics", "panics.TestGoroutinePanics", "panic", "panics.explode", "panic: boom"},
		{"TestExits", "panics.TestExits", "panic", "panics.TestExits", "os.Exit(0)"},
		{"./example", "example.Example_wrong", "assertion", "Example_wrong", "got:\nno\nwant:\nyes"},
		{"./loud", "loud.TestMiddle", "assertion", "TestMiddle", "lost in the"},
		{"./header", "header", "build", "", "local_answer.h"},
	} {
		o := p.run(verdict.Broken, c.args+" --profile clean --count 5")
		f := o.only(c.test)
		o.require(f.Kind == c.kind && f.Function == c.function, "%s: want a %s in %s", c.args, c.kind, c.function)
		o.contains(f.Message, c.message)
	}
}

func TestGoTargets(t *testing.T) {
	sideBySide(t)
	p := newProject(t, "sandbox", "projects/cases")
	for _, c := range []struct {
		args []string
		ran  int
	}{
		{[]string{"TestTable"}, 4},
		{[]string{"TestTable/a (b) c"}, 1},
		{[]string{"./subtests", "TestTable/x/y", "^TestTable$/^open$"}, 2},
		{[]string{"subtests.TestTable/closed"}, 1},
		{[]string{"example.com/cases/trivial"}, 1},
		{[]string{"trivial/trivial_test.go", "./sleepy/..."}, 2},
		{[]string{"-C", "trivial"}, 1},
		{[]string{"Example_right"}, 1},
		{[]string{"TestTagged", "--build-arg", "-tags slow", "--test-arg", "-short"}, 1},
	} {
		o := p.run(verdict.Stable, "--profile clean --count 1", c.args...)
		o.require(o.arm("clean").TestsRun == c.ran && o.arm("host").TestsRun == c.ran, "%q: want %d tests", c.args, c.ran)
	}
}

func TestGoTimingFactors(t *testing.T) {
	sideBySide(t)
	onBoth(t, func(_ *testing.T, p *project) {
		o := p.run(verdict.Flaky, "TestOnlyOnce --repeat 3 --count 20")
		f := o.only("order.TestOnlyOnce")
		o.require(o.arm("repeat=3").Observed.Repeat == 3 && len(f.Causes) == 1 && f.Causes[0].Kind == "repeat", "want the cause repeat")

		o = p.run(verdict.Flaky, "TestVictim --profile shuffled --count 40")
		o.require(o.arm("shuffled").Observed.Order == "shuffle" && o.arm("shuffled").Observed.Scope == "package", "order was not read back")
	})
}

func TestGoRaceDetector(t *testing.T) {
	onlyIfThorough(t)
	sideBySide(t)
	p := newProject(t, "sandbox", "projects/cases")
	o := p.run(verdict.Flaky, "TestRace --race --count 20")
	f := o.only("racy.TestRace")
	o.require(f.Kind == "race" && f.Function == "racy.write" && o.arm("race=true").Observed.Race, "want a race in write")
}

// moduleProxy serves example.com/dep on loopback.
func moduleProxy(t *testing.T) *httptest.Server {
	const mod = "module example.com/dep\n"
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for name, text := range map[string]string{"go.mod": mod, "dep.go": "package dep\nconst Answer = 42\n"} {
		f, err := w.Create("example.com/dep@v1.0.0/" + name)
		must(t, err)
		_, _ = f.Write([]byte(text))
	}
	must(t, w.Close())
	mux := http.NewServeMux()
	for name, body := range map[string]string{"list": "v1.0.0\n", "v1.0.0.info": `{"Version":"v1.0.0"}`, "v1.0.0.mod": mod, "v1.0.0.zip": archive.String()} {
		mux.HandleFunc("/example.com/dep/@v/"+name, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(body)) })
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server
}

func TestGoDependencies(t *testing.T) {
	for _, backend := range []string{"docker", "sandbox"} {
		t.Run(backend, func(t *testing.T) {
			p := newProject(t, backend, "projects/workspace")
			proxy := moduleProxy(t)
			online := func() []string {
				return []string{"GOPROXY=" + proxy.URL, "GOSUMDB=off", "GOFLAGS=-modcacherw", "GOMODCACHE=" + t.TempDir()}
			}
			goIn := func(dir string, args ...string) {
				_, err := output(online(), append([]string{"go", "-C", filepath.Join(p.dir, dir)}, args...)...)
				must(t, err)
				p.commit()
			}
			goIn("app", "mod", "download", "example.com/dep")
			base := p.env

			p.env = append(slices.Concat(base, online()), "GOPROXY="+proxy.URL+"/nowhere")
			o := p.run(verdict.Error, "")
			o.contains(o.Error, "example.com/dep", "GOPROXY")
			o.require(len(o.Findings) == 0, "a failed download is no test result")

			p.env = slices.Concat(base, online())
			o = p.run(verdict.Stable, "--profile clean")
			o.require(o.arm("clean").TestsRun == 9, "want the tests of both modules, and of the one outside the workspace")

			goIn(".", "work", "vendor")
			must(t, os.RemoveAll(filepath.Join(scratch, "repro", "deps")))
			p.env = append(slices.Concat(base, online()), "GOPROXY=off")
			p.run(verdict.Stable, "./app --profile clean")
		})
	}
}
