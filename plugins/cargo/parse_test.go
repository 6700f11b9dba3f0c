package cargo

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

const (
	suiteStarted = `{ "type": "suite", "event": "started", "test_count": 2 }` + "\n"
	suiteEnded   = `{ "type": "suite", "event": "ok", "passed": 2 }` + "\n"
)

func started(name string) string {
	return fmt.Sprintf(`{ "type": "test", "event": "started", "name": %q }`+"\n", name)
}

func ended(name, how, stdout string) string {
	return fmt.Sprintf(`{ "type": "test", "name": %q, "event": %q, "stdout": %s }`+"\n", name, how, plugins.Pack(stdout))
}

func parse(t rapid.TB, output plugins.Output, log string) (cases []string) {
	c := parseContext{Unit: "src/lib.rs", Tests: map[string]test{}, Crates: []string{"shop"}}
	for name := range strings.FieldsSeq("a b c d") {
		c.Tests[name] = test{Name: name}
	}
	output.Context, output.Log = plugins.Pack(c), []byte(log)
	report, err := Driver{}.Parse(context.Background(), output)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range report.Cases {
		cases = append(cases, strings.Join(strings.Fields(fmt.Sprint(c.Test, " ", c.Status, " ", c.Kind, " ", c.Function, " ", c.Message)), " "))
	}
	return cases
}

func TestParseEndings(t *testing.T) {
	const dump = `
stack of thread 'b':
   0: std::thread::park
             at /rustc/0/library/std/src/thread/mod.rs:1:1
   1: <shop::Till as core::ops::drop::Drop>::drop
             at ./src/till.rs:9:5
   2: shop::b::{{closure}}
             at ./src/lib.rs:20:1
`
	both := suiteStarted + started("a") + started("b")
	for _, c := range []struct {
		log, stopped, want string
		exit               int
	}{
		{log: suiteStarted + started("a") + ended("a", "ok", ""), want: "a pass; src/lib.rs fail exit exit status 0"},
		{log: "libz.so: not found\n", exit: 127, want: "src/lib.rs fail load exit status 127: libz.so: not found"},
		{log: both + "thread 'b' (7) has overflowed its stack\n", exit: 134, want: "b fail exit exit status 134: thread 'b' has overflowed its stack"},
		{log: both + dump, stopped: plugins.KindHang, want: "a fail hang hung: it gave no stack; " +
			"b fail hang <shop::Till as core::ops::drop::Drop>::drop hung: in <shop::Till as core::ops::drop::Drop>::drop at src/till.rs:9"},
		{log: suiteStarted + started("a") + ended("a", "failed", "") + ended("a", "ok", "") + suiteEnded, want: "a pass"},
		{log: suiteStarted + ended("a", "ok", "") + suiteEnded},
	} {
		got := strings.Join(parse(t, plugins.Output{ExitCode: c.exit, Stopped: c.stopped}, c.log), "; ")
		if got != c.want {
			t.Errorf("%s\ngot %q, want %q", c.log, got, c.want)
		}
	}
}

func TestFailureMessageIsTheSameEverywhere(t *testing.T) {
	for stdout, want := range map[string]string{
		"\nthread 'a' (12) panicked at src/lib.rs:3:5:\nboom\nnote: run with `RUST_BACKTRACE=1`\n":     "src/lib.rs:3: boom",
		"thread 'a' panicked at src/lib.rs:3:5:\nboom\nstack backtrace:\n   0: x\n":                    "src/lib.rs:3: boom",
		"thread 'a' panicked at /home/me/.cargo/registry/src/index-1/dep-1.2.3/src/x.rs:3:5:\nboom\n":  "dep-1.2.3/src/x.rs:3: boom",
		"thread '<unnamed>' panicked at a.rs:1:1:\nboom\nthread 'a' panicked at a.rs:2:1:\nAny { .. }": "a.rs:1: boom",
		"Error: logged\nthread 'a' panicked at a.rs:1:1:\nboom\n":                                      "a.rs:1: boom",
		"working\nError: no luck\n\nStack backtrace:\n   0: x\n":                                       "Error: no luck",
		"": "failed with no message",
	} {
		if got := failureMessage(event{stdout: stdout}, "a", ""); got != want {
			t.Errorf("%q: got %q, want %q", stdout, got, want)
		}
	}
}

func TestWhatTestsPrintChangesNoResult(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		names := rapid.Permutation(strings.Fields("a b c d")).Draw(t, "order")
		noise := rapid.SampledFrom([]string{"", "no newline", "test a ... FAILED\n", "é\x1b[0m\\\"\n", marker, ended("other", "failed", "")})
		var output plugins.Output
		var want []string
		log := suiteStarted
		for _, name := range names {
			log += noise.Draw(t, "noise") + started(name)
		}
		for _, name := range rapid.Permutation(names).Draw(t, "ends") {
			how := rapid.SampledFrom([]string{"ok", "ignored", "failed"}).Draw(t, "how")
			captured := noise.Draw(t, "captured") + ended("a", "ok", "") + "thread 'x' panicked at x.rs:1:2:\n\"é\""
			log += noise.Draw(t, "noise") + ended(name, how, captured)
			if want = append(want, name+" "+string(statuses[how])); how == "failed" {
				output.ExitCode = 101
				want[len(want)-1] += ` assertion x.rs:1: "é"`
			}
		}
		if got := parse(t, output, log+suiteEnded); !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
			t.Fatalf("got %q, want %q", got, want)
		}
		cut := log[:rapid.IntRange(0, len(log)).Draw(t, "cut")]
		if got := strings.Join(parse(t, output, cut), ";"); !strings.Contains(got, "fail exit") && !strings.Contains(got, "fail load") {
			t.Fatalf("output that was cut short gave %q", got)
		}
	})
}

func TestTestArgs(t *testing.T) {
	for typed, want := range map[string]string{
		"--test-threads 1|-q": "[--test-threads 1] false <nil>", "--skip=slow": "[--skip=slow] true <nil>", "net": "[net] true <nil>",
		"--list": "[] false test-arg: in place of --list, use a target",
	} {
		args, filters, err := testArgs(strings.Split(typed, "|"))
		if got := fmt.Sprintf("%v %v %v", args, filters, err); got != want {
			t.Errorf("%s: got %q, want %q", typed, got, want)
		}
	}
}
