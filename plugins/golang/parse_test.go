package golang

import (
	"context"
	"fmt"
	"maps"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"repro/plugins"
	"repro/plugins/plugintest"
	_ "repro/testdata/seeded"
)

// parse writes the marker as ^, and each case as test:status, with its kind and function if it has a reason.
func parse(t interface{ Fatal(...any) }, log string, output plugins.Output, tests ...string) string {
	output.Context = plugins.Pack(parseContext{Unit: "p", Tests: tests, Root: "/src", Module: "example.com/m"})
	output.Log = []byte(strings.ReplaceAll(log, "^", marker))
	report, err := Driver{}.Parse(context.Background(), output)
	if err != nil {
		t.Fatal(err)
	}
	var cases []string
	for _, c := range report.Cases {
		cases = append(cases, strings.TrimRight(fmt.Sprintf("%s:%s:%s:%s", c.Test, c.Status, c.Kind, c.Function), ":"))
	}
	return strings.Join(cases, " ")
}

func exit(code int) plugins.Output { return plugins.Output{ExitCode: code} }

const (
	passA = "^=== RUN   A\n^--- PASS: A (0.00s)\n"
	stack = "\n\ngoroutine 7 [running]:\nexample.com/dep.Call()\n\t/deps/dep.go:1 +0x1\nexample.com/m/p.(*T).run(0x1, {0x2})\n\t/src/p/p.go:9 +0x1\n"
	both  = "^=== RUN   A\n^=== PAUSE A\n^=== RUN   B\n^=== PAUSE B\n^=== CONT  A\n^=== CONT  B\n"
)

func TestParse(t *testing.T) {
	for name, c := range map[string]struct {
		log    string
		output plugins.Output
		tests  []string
		want   string
	}{
		"pass":                   {passA + "^PASS\n", exit(0), nil, "p.A:pass"},
		"nothing":                {"testing: warning: no tests to run\n^PASS\n", exit(0), nil, ""},
		"printed pass":           {"=== RUN   A\n--- PASS: A (0.00s)\n", exit(0), nil, ""},
		"end with no start":      {"^--- PASS: A (0.00s)\n", exit(0), nil, ""},
		"half a line":            {"^=== RUN   A\nno newline^--- PASS: A (0.00s)\n^PASS\n", exit(0), nil, "p.A:pass"},
		"exit 0 within a test":   {"^=== RUN   A\n", exit(0), nil, "p.A:fail:exit"},
		"failure with exit 0":    {"^=== RUN   A\n^--- FAIL: A (0.00s)\n^FAIL\n", exit(0), nil, "p.A:fail:assertion:A"},
		"TestMain fails after":   {passA + "^PASS\nleak\n", exit(1), []string{"A"}, "p.A:pass p:fail:exit"},
		"does not load":          {"panic: no config" + stack, exit(2), []string{"A"}, "p.A:fail:load:p.(*T).run"},
		"logged child":           {"^=== RUN   A\n    a_test.go:1: ^=== RUN   X\n        ^--- FAIL: A (0.00s)\n^--- PASS: A (0.00s)\n^PASS\n", exit(0), nil, "p.A:pass"},
		"child on stdout":        {"^=== RUN   A\n^=== RUN   A\n^=== RUN   A/x\n^--- FAIL: A/x (0.00s)\n^--- FAIL: A (0.00s)\n^FAIL\n^--- PASS: A (0.00s)\n^PASS\n", exit(0), nil, "p.A:pass"},
		"printed panic":          {"^=== RUN   A\npanic: handled" + stack + "^--- PASS: A (0.00s)\n^PASS\n", exit(0), nil, "p.A:pass"},
		"unknown parallel":       {both + "panic: boom" + stack, exit(2), nil, "p:fail:panic:p.(*T).run"},
		"named parallel":         {both + "panic: boom" + stack + "created by example.com/m/p.B in goroutine 6\n", exit(2), nil, "p.B:fail:panic:p.(*T).run"},
		"earlier failure":        {"^=== RUN   A\n^--- FAIL: A (0.00s)\n^=== RUN   B\npanic: boom" + stack, exit(2), nil, "p.A:fail:assertion:A p.B:fail:panic:p.(*T).run"},
		"another test fails":     {"^=== RUN   B\n^--- FAIL: B (0.00s)\n" + passA + "^FAIL\n", exit(1), []string{"A"}, "p.A:pass"},
		"another crashes first":  {"^=== RUN   B\npanic: boom" + stack, exit(2), []string{"A"}, "p:fail:panic:p.(*T).run"},
		"another crashes after":  {passA + "^=== RUN   B\npanic: boom" + stack, exit(2), []string{"A"}, "p.A:pass"},
		"parent skips":           {"^=== RUN   A\n^--- SKIP: A (0.00s)\n^PASS\n", exit(0), []string{"A/x"}, "p.A:skip p.A/x:skip"},
		"paused test is no hang": {"^=== RUN   A\n^=== PAUSE A\n^=== RUN   B\nSIGQUIT: quit" + stack, plugins.Output{Stopped: plugins.KindHang}, nil, "p.B:fail:hang:p.(*T).run"},
	} {
		for _, log := range []string{c.log, strings.ReplaceAll(c.log, "\n", "\r\n")} {
			if got := parse(t, log, c.output, c.tests...); got != c.want {
				t.Errorf("%s: got %q, want %q from %q", name, got, c.want, log)
			}
		}
	}
}

// The go command itself shows how it marks what a test logs.
func TestAMessageIsTheErrorAsItWasWritten(t *testing.T) {
	dir := plugintest.Write(t, t.TempDir(), map[string]string{"go.mod": "module example.com/m\n", "a_test.go": `package m
		import "testing"
		func TestAmongLogs(t *testing.T) {
			t.Log("before")
			t.Error("got 1")
			t.Log("after")
		}
		func TestParent(t *testing.T) {
			t.Error("its own")
			t.Run("child", func(t *testing.T) { t.Fatal("the child's") })
		}
		func TestQuoting(t *testing.T) { t.Error("saw\x16=== RUN   TestQuoting/phantom") }`})
	if out, err := exec.Command("go", "-C", dir, "test", "-c", "-vet=off", "-o", "m.test").CombinedOutput(); err != nil {
		t.Fatal(err, string(out))
	}
	log, _ := exec.Command(dir+"/m.test", "-test.v=test2json").Output()
	report, err := Driver{}.Parse(t.Context(), plugins.Output{Log: log, ExitCode: 1, Context: plugins.Pack(parseContext{Unit: "m", Source: dir})})
	got := map[string]string{}
	for _, c := range report.Cases {
		got[c.Test] = c.Message
	}
	want := map[string]string{
		"m.TestAmongLogs": "a_test.go:5: got 1", "m.TestParent": "a_test.go:9: its own", "m.TestParent/child": "a_test.go:10: the child's",
		"m.TestQuoting": "a_test.go:12: saw=== RUN   TestQuoting/phantom",
	}
	if err != nil || !maps.Equal(got, want) {
		t.Errorf("got %q, %v from %q", got, err, log)
	}
}

// However a run is cut short, a test passes only if its own line says so, and a bad exit is never silent.
func TestCutOutputProvesNoMore(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var log string
		for i, status := range rapid.SliceOfN(rapid.SampledFrom([]string{"PASS", "FAIL", "SKIP"}), 1, 6).Draw(t, "statuses") {
			noise := strings.NewReplacer(marker, "", "^", "").Replace(rapid.String().Draw(t, "noise"))
			log += fmt.Sprintf("^=== RUN   T%d\n%s^--- %s: T%[1]d (0.00s)\n", i, noise, status)
		}
		log = log[:rapid.IntRange(0, len(log)).Draw(t, "cut")]
		got := parse(t, log, exit(2))
		if strings.Count(got, ":pass") != len(passLine.FindAllString(log, -1)) || !strings.Contains(got, ":fail") {
			t.Fatalf("%q gave %q", log, got)
		}
	})
}

var passLine = regexp.MustCompile(`\^--- PASS: T\d \(0.00s\)`)
