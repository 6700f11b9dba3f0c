package cilog

import (
	"bytes"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"repro/orchestrator/cilog/cilogtest"
	"repro/plugins"
	_ "repro/testdata/seeded"
)

const (
	commit = "9fceb02d0ae598e95dc970b74767f19372d61af8"
	stamp  = "2026-03-01T10:11:12.1234567Z "
)

var signs = [][]string{{"--- FAIL", "FAIL\t"}, nil, {"●", ""}}

func mustRead(t *testing.T, log string) Log {
	t.Helper()
	got, err := Read(t.Context(), strings.NewReader(log), signs)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

// around is the contract, written the slow way.
func around(lines []string) [][]string {
	all := make([][]string, len(signs))
	for i, list := range signs {
		kept := make([]bool, len(lines))
		for n, line := range lines {
			if slices.ContainsFunc(list, func(sign string) bool { return sign != "" && strings.Contains(line, sign) }) {
				for k := max(0, n-plugins.LinesBefore); k <= min(len(lines)-1, n+plugins.LinesAfter); k++ {
					kept[k] = true
				}
			}
		}
		for n, line := range lines {
			if kept[n] && (n == 0 || !kept[n-1]) {
				all[i] = append(all[i], "")
			}
			if kept[n] {
				all[i][len(all[i])-1] += line + "\n"
			}
		}
	}
	return all
}

// outputLines draws lines among runs of filler whose lengths lie at the edges of a stretch.
func outputLines(t *rapid.T) []string {
	line := rapid.OneOf(rapid.StringMatching(`[ \t]{0,3}[a-zé世 \t:+$]{0,12}`), rapid.SampledFrom([]string{
		"--- FAIL: TestSend (0.00s)", "  ● bus › sends", "FAIL\tbus\t0.1s", "--- fail: not a sign", "ok  \tbus\t0.1s", "+ Received", "$ jest", "", `{"level":"info"}`,
	}))
	lines := []string{"first"}
	for range rapid.IntRange(1, 8).Draw(t, "parts") {
		for range rapid.SampledFrom([]int{0, 0, 0, 98, 99, 100, 199, 200, 299, 300, 301, 402, 650}).Draw(t, "filler") {
			lines = append(lines, fmt.Sprint("    line ", len(lines)))
		}
		lines = append(lines, line.Draw(t, "line"))
	}
	return lines
}

func TestEveryWrappingGivesTheStretchesOfTheOutput(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		lines := outputLines(rt)
		want := around(lines)
		logs := cilogtest.Wrappings(strings.Join(lines, "\n")+"\n", commit)
		for _, name := range rapid.Permutation(slices.Sorted(maps.Keys(logs))).Draw(rt, "wrappings")[:3] {
			got, err := Read(t.Context(), bytes.NewReader(logs[name]), signs)
			if err != nil || !reflect.DeepEqual(got.Excerpts, want) || got.Trouble != "" || got.Cut {
				rt.Fatalf("%s: %v, %+v\n got %q\nwant %q", name, err, got.Facts, got.Excerpts, want)
			}
		}
	})
}

func TestEveryWrappingGivesItsFacts(t *testing.T) {
	for name, log := range cilogtest.Wrappings("--- FAIL: TestSend (0.00s)\n", commit) {
		want := Facts{System: github, Commit: commit, Runner: "ubuntu-24.04", CPUs: 2, Memory: 8 << 30}
		switch system, _, _ := strings.Cut(name, "-"); system {
		case "plain":
			want = Facts{}
		case "gitlab":
			want.System, want.Commit, want.Runner = gitlab, commit[:8], "blue-3.saas-linux-small-amd64.runners-manager.gitlab.com/default"
		case "jenkins":
			want = Facts{System: jenkins, Commit: commit, Runner: "agent-1"}
		}
		if got := mustRead(t, string(log)).Facts; !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

func TestNoiseIsRemovedInEveryWrapping(t *testing.T) {
	long := strings.Repeat("世", 100_000)
	for _, c := range [][2]string{
		{"\x1b[2m Tests \x1b[22m \x1b[1m\x1b[31m1 failed\x1b[39m", " Tests  1 failed"},
		{"\t\x1b]8;;file:///a\x1b\\a.go\x1b]8;;\a\x1b(B\x1b[m:1", "\ta.go:1"},
		{"10%\r50%\r\x1b[K  done", "  done"},
		{strings.Repeat("50%\r", 100_000) + "done", "done"},
		{"\x1b[90m[10:11:12]\x1b[0m own time", "own time"},
		{"2026-03-01T10:11:12.123Z own time", "2026-03-01T10:11:12.123Z own time"},
		{"[10:11:12 INFO] up", "[10:11:12 INFO] up"},
		{long, long[:maxLine/3*3]},
	} {
		for name, log := range cilogtest.Wrappings("●\n"+c[0]+"\nend\n", commit) {
			if name == "github-errors" && strings.Contains(c[0], "\r") {
				continue // GitHub ends a line at a carriage return
			}
			if got := mustRead(t, string(log)).Excerpts[2]; !slices.Equal(got, []string{"●\n" + c[1] + "\nend\n"}) {
				t.Errorf("%s: %.80q gave %.200q", name, c[0], got)
			}
		}
	}
}

func TestFrames(t *testing.T) {
	const lab = "2026-03-01T10:11:12.123456Z "
	for name, c := range map[string][2]string{
		"a group of the tool's own":  {stamp + "##[group]Run tests\n" + stamp + "● a\n" + stamp + "##[endgroup]\n" + stamp + "b\n", "● a\nb\n"},
		"a header with no colour":    {"##[group]Run echo ●\necho ●\nshell: sh\n##[endgroup]\n● a\n##[debug]b\n", "● a\n"},
		"a message of several lines": {"j\ts\t" + stamp + "##[error]● a\nj\ts\t\tb\tc\nj\ts\t\n", "● a\n\tb\tc\n\n"},
		"escapes spelled out":        {"j\ts\t" + stamp + "^[[31m● a^[[0m\n", "● a\n"},
		"streams that cross":         {lab + "01O ● a\n" + lab + "01E c\n" + lab + "01O+b\n" + lab + "01O 1%\r\n" + lab + "01O+done\n", "● ab\nc\ndone\n"},
		"a section of the job's own": {"● a\nsection_start:1:own[collapsed=true]\r\x1b[0KTitle\nbsection_end:2:own\r\x1b[0K\nc\n", "● a\nb\nc\n"},
		"a console's clock":          {"10:11:12  ● a\n10:11:13      b\n", "● a\n    b\n"},
		"a freestyle job": {"Building in workspace /w\n[w] $ /bin/sh -xe /tmp/j.sh\n+ echo ●\n● a\n" +
			"Build step 'Execute shell' marked build as failure\nFinished: FAILURE\n", "● a\n"},
		"invalid UTF-8": {"● \xe9t\xe9", "● ?t?\n"},
	} {
		if got := mustRead(t, c[0]).Excerpts[2]; !slices.Equal(got, c[1:]) {
			t.Errorf("%s: got %q, want %q", name, got, c[1])
		}
	}
}

func TestExcerptsAreBoundedAndTheFailedJobKeepsItsOwn(t *testing.T) {
	noisy := strings.Repeat("lint\ts\t"+stamp+"● "+strings.Repeat("x", 1000)+"\n", 5000) + "lint\ts\t" + stamp + "Cleaning up orphan processes\n"
	got := mustRead(t, noisy+"test\ts\t"+stamp+"● real\ntest\ts\t"+stamp+"##[error]Process completed with exit code 1.\n")
	if size := len(strings.Join(got.Excerpts[2], "")); !got.Cut || size > maxExcerpts+100 || got.Excerpts[2][0] != "● real\n" {
		t.Errorf("cut %v, size %d, first %.20q", got.Cut, size, got.Excerpts[2][0])
	}
}

func TestMatcherAgreesWithContains(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var words []word
		var want []hit
		line := rapid.StringMatching(`[abAB]{0,20}`).Draw(t, "line")
		for i, text := range rapid.SliceOfN(rapid.StringMatching(`[abA]{1,4}`), 0, 8).Draw(t, "words") {
			w := word{text, hit{i % 2, i}}
			if words = append(words, w); strings.Contains(line, text) || w.kind != aSign && strings.Contains(strings.ToLower(line), strings.ToLower(text)) {
				want = append(want, w.hit)
			}
		}
		got := newMatcher(words).find([]byte(line))
		if slices.SortFunc(got, func(a, b hit) int { return a.index - b.index }); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func FuzzRead(f *testing.F) {
	for _, log := range cilogtest.Wrappings("--- FAIL: TestSend (0.00s)\n"+outputEvent("bus", "TestA", "● \x1b[1m<a>\n"), commit) {
		f.Add(log)
	}
	f.Add([]byte(report))
	f.Fuzz(func(t *testing.T, data []byte) {
		log, err := Read(t.Context(), bytes.NewReader(data), signs)
		if err != nil {
			return
		}
		if len(log.Excerpts) != len(signs) || log.Excerpts[1] != nil || strings.Trim(log.Commit, "0123456789abcdef") != "" || (log.Trouble == "") != (log.Why == "") {
			t.Fatalf("%+v", log)
		}
		for _, stretch := range slices.Concat(log.Excerpts...) {
			if !utf8.ValidString(stretch) || strings.ContainsAny(stretch, "\r\x1b") {
				t.Fatalf("%q is not plain", stretch)
			}
		}
	})
}
