package cilog

import (
	"reflect"
	"strings"
	"testing"

	"repro/orchestrator/cilog/cilogtest"
)

const (
	exit1 = "##[error]Process completed with exit code 1.\n"
	step  = "##[group]Run make\nmake\n##[endgroup]\n"
)

func TestFacts(t *testing.T) {
	other := strings.Repeat("a", 40)
	tool := func(name, version string) Facts { return Facts{Toolchains: map[string]string{name: version}} }
	for log, want := range map[string]Facts{
		"git log -1 --format='%H'\n'" + commit + "'\ngit log -1 --format=%H\n" + other:                                     {Commit: commit},
		"git log -1 --format=%H\n--upload-pack=x\nHEAD is now at main\nChecking out -x as y":                               {},
		"git reset --hard HEAD\nHEAD is now at 1111111 Old\nHEAD is now at ABCDEF1 New":                                    {Commit: "abcdef1"},
		"Loading library ci@main\nChecking out Revision " + other + " (main)\nChecking out Revision " + commit + " (main)": {System: jenkins, Commit: commit},

		"go version go1.22.1 linux/amd64\ngo: downloading go1.26.0 (linux/amd64)": tool("go", "1.26.0"),
		`openjdk version "17.0.9" 2023-10-17`:                                     tool("java", "17.0.9"),
		"Java version: 21.0.2, vendor: Eclipse Adoptium":                          tool("java", "21.0.2"),
		"node: v24.14.1": tool("node", "24.14.1"),
		"platform linux -- Python 3.12.1, pytest-8.0.0, pluggy-1.4.0": tool("python", "3.12.1"),
		"rustc 1.80.0 (051478957 2024-07-21)":                         tool("rustc", "1.80.0"),
		"Using Docker executor with image golang:1.26-alpine ...":     tool("go", "1.26"),

		"Requested labels: ubuntu-slim":                          {Runner: "ubuntu-slim", CPUs: 1, Memory: 5 << 30},
		"Image: macos-15-arm64":                                  {Runner: "macos-15-arm64", CPUs: 3, Memory: 7 << 30},
		"Runner name: 'big-16-cores_ab'\nImage: ubuntu-24.04":    {Runner: "big-16-cores_ab", CPUs: 16},
		"Runner name: 'basement'\nImage: ubuntu-24.04":           {Runner: "basement"},
		"Image: ubuntu-24.04\nCPU(s):    4\nMemTotal:   1024 kB": {Runner: "ubuntu-24.04", CPUs: 4, Memory: 1 << 20},
	} {
		if got := mustRead(t, log).Facts; !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, want %+v", log, got, want)
		}
	}
}

// In each log, » marks the start of the text to be quoted.
func TestTrouble(t *testing.T) {
	const (
		full   = "write /tmp/x: no space left on device\n"
		script = "section_start:1:step_script\r\x1b[0K\n"
		after  = "section_end:1:step_script\r\x1b[0K\n\x1b[32;1m$ ./after\x1b[0;m\n"
	)
	for _, c := range [][2]string{
		{runnerLost, "##[error]»The runner has received a shutdown signal.\n##[error]The operation was canceled.\n"},
		{runnerLost, "»ERROR: Job failed (system failure): aborted: terminated\n"},
		{runnerLost, "[Pipeline] sh\n»ERROR: Agent was removed\nFinished: ABORTED\n"},
		{cancelled, "cp: " + full + "##[error]»The operation was canceled.\n"},
		{cancelled, "[Pipeline] sh\n»Aborted by Ada\nFinished: ABORTED\n"},
		{timedOut, "##[error]The operation was canceled.\n##[error]»The job has exceeded the maximum execution time of 6h0m0s\n"},
		{timedOut, script + after + "»ERROR: Job failed: execution took longer than 1h0m0s seconds\n"},
		{killed, "##[error]»Process completed with exit code 137.\n"},
		{outOfMemory, "»[ 81.2] Out of memory: Killed process 7 (java)\n##[error]Process completed with exit code 137.\n"},
		{diskFull, "»cp: " + full},
		{diskFull, "    a_test.go:1: " + full + "»compile: writing output: " + full + "FAIL\ta [build failed]\nok  \tb\t0.1s\n" + exit1},
		{diskFull, "curl: (6) Could not resolve host: a\n»error: " + full + exit1},
		{diskFull, script + "»tar: " + full + after + "ERROR: Job failed: exit code 2\n"},
		{downloadFailed, "npm warn failed to download a\n»npm error code ECONNRESET\nnpm error network aborted\n" + exit1},
		{downloadFailed, `»a.go:4:2: example.com/m@v1.0.0: Get "https://example.com/m.zip": dial tcp: i/o timeout` + "\nFAIL\ta [setup failed]\n" + exit1},
		{downloadFailed, "##[error]»Unexpected HTTP response: 503\nPost job cleanup.\nCleaning up orphan processes\n"},
		{downloadFailed, "»ERROR: Job failed (system failure): failed to pull image \"a\"\n"},
		{downloadFailed, "[INFO] failed to download a\n»[ERROR] Failed to execute goal: Could not transfer artifact a:b\n[ERROR] -> [Help 1]\n"},

		{"", "##[error]    a_test.go:1: " + full + "--- FAIL: TestA (0.00s)\nFAIL\ta\t0.1s\n" + exit1},
		{"", "E   OSError: " + full + "=== 1 failed, 2 passed in 0.1s ===\n"},
		{"", "Error: " + full + "      Tests  1 failed | 2 passed (3)\n"},
		{"", "The runner has received a shutdown signal\nthe operation was canceled\nexit code 137\nok  \ta\t0.1s\n"},
		{"", "##[error]fatal: unable to access 'https://a/'\nWaiting 12 seconds before trying again\n" + step + exit1},
		{"", "error: " + full + step + exit1},
		{"", "error: " + full + strings.Repeat("more\n", lastLines) + exit1},
		{"", "##[warning]Failed to download action\n" + exit1},
		{"", exit1 + step + "error: " + full + exit1 + "##[error]The operation was canceled.\n"},
		{"", script + "error: " + full + after + "Job succeeded\n"},
		{"", "[Pipeline] sh\nerror: " + full + "Finished: SUCCESS\n"},
	} {
		_, want, _ := strings.Cut(c[1], "»")
		want, _, _ = strings.Cut(want, "\n")
		if got := mustRead(t, strings.Replace(c[1], "»", "", 1)); got.Why != c[0] || got.Trouble != want {
			t.Errorf("%q: got %q, %q", c[1], got.Why, got.Trouble)
		}
	}
}

func TestTroubleIsTheSameInEveryWrapping(t *testing.T) {
	const line = "npm error code ETIMEDOUT"
	for name, log := range cilogtest.Wrappings("npm warn old\n"+line+"\nnpm error See the log\n", commit) {
		if got := mustRead(t, string(log)); got.Trouble != line || got.Why != downloadFailed {
			t.Errorf("%s: %+v", name, got.Facts)
		}
	}
}

func TestFactsAreThoseOfTheJobThatFailed(t *testing.T) {
	got := mustRead(t, string(cilogtest.Zip(
		"0_passed.txt", "node: v18\n--- FAIL: TestRetried\n##[error]    a_test.go:1: logged\nok  \ta\t0.1s\nCleaning up orphan processes\n",
		"1_cancelled.txt", "node: v20\n##[error]The operation was canceled.\n",
		"2_lint.txt", "node: v21\n"+exit1,
		"3_failed.txt", "node: v22\n--- FAIL: TestSend\n"+exit1,
		"failed/system.txt", "Requested labels: ubuntu-slim\n",
	)))
	if got.Toolchains["node"] != "22" || got.CPUs != 1 || got.Trouble != "" || len(got.Excerpts[0]) != 2 || !strings.Contains(got.Excerpts[0][0], "TestSend") {
		t.Errorf("%+v", got)
	}
}
