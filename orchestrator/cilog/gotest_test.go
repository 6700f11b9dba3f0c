package cilog

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"repro/orchestrator/cilog/cilogtest"
)

func outputEvent(pkg, test, output string) string {
	line, _ := json.Marshal(struct{ Time, Action, Package, Test, Output string }{"2026-03-01T10:11:12.123456789Z", "output", pkg, test, output})
	return string(line) + "\n"
}

const goTests = `package bus

import (
	"strings"
	"testing"
)

func TestSend(t *testing.T) {
	t.Log("before <\"é\\>")
	t.Run("a/b", func(t *testing.T) {
		t.Run("deep", func(t *testing.T) { t.Error("one\ntwo") })
		t.Log(strings.Repeat("long ", 1000))
	})
	t.Run("skipped", func(t *testing.T) { t.Skip("no") })
	t.Error("after")
}

func TestParallel(t *testing.T) {
	t.Run("sub", func(t *testing.T) { t.Parallel(); t.Error("late") })
	t.Log("early")
}
`

func TestRealEventsBecomeVerboseOutput(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"go.mod": "module bus\n", "bus_test.go": goTests} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	run := func(flag string) string {
		cmd := exec.Command("go", "test", "-vet=off", flag, ".")
		cmd.Dir = dir
		out, _ := cmd.Output() // the tests fail
		return regexp.MustCompile(`\d+\.\d+s`).ReplaceAllString(string(out), "0s")
	}
	want := strings.TrimSuffix(run("-v"), "FAIL\n") // the go command's own last word is no event
	for name, log := range cilogtest.Wrappings(run("-json"), commit) {
		if got := mustRead(t, string(log)).Excerpts[0]; !slices.Equal(got, []string{want}) {
			t.Fatalf("%s: got\n%s\nwant\n%s", name, got, want)
		}
	}
}

func TestInterleavedPackagesDoNotMix(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		a, b := outputLines(rt), outputLines(rt)
		var log strings.Builder
		for i := range max(len(a), len(b)) {
			if i < len(b) {
				log.WriteString(outputEvent("b", "", b[i]))
			}
			if i < len(a) {
				log.WriteString(outputEvent("a", "", a[i]+"\n"))
			}
			if i < len(b) {
				log.WriteString(outputEvent("b", "", "\n"))
			}
		}
		log.WriteString(`{"Action":"fail","Package":"a","Elapsed":0.1}` + "\n" + `{"Elapsed": 1, "Action": "pass", "Package": "b"}`)
		if got, want := mustRead(t, log.String()).Excerpts, around(slices.Concat(a, b)); !reflect.DeepEqual(got, want) {
			rt.Fatalf("got %q\nwant %q", got, want)
		}
	})
}

func TestEventsAreReadAsEncodingJSONReadsThem(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.OneOf(rapid.String(), rapid.StringMatching(`(["\\<\n]|"Output":"){0,8}`))
		test, output := text.Draw(t, "test"), text.Draw(t, "output")
		e, ok := parseEvent([]byte(strings.TrimSpace(outputEvent("bus", test, output))))
		if !ok || string(appendUnquoted(nil, e.test)) != test || string(appendUnquoted(nil, e.output)) != output {
			t.Fatalf("%v, %q", ok, e)
		}
	})
}

func TestEventsThatAreCutShortKeepTheirFailures(t *testing.T) {
	got := mustRead(t, outputEvent("a", "T", "=== RUN   T\n")+outputEvent("b", "U", "--- FAIL: U")+outputEvent("a", "T/x", "--- FAIL: T/x (0s)\n"))
	if want := []string{"=== RUN   T\n    --- FAIL: T/x (0s)\n", "--- FAIL: U\n"}; !slices.Equal(got.Excerpts[0], want) {
		t.Errorf("got %q", got.Excerpts[0])
	}
}
