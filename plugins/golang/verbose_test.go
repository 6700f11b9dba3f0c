package golang

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"repro/plugins"
)

func TestVerboseOutputGivesEachResultInEveryForm(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var lines, want []string
		for i := range rapid.IntRange(1, 5).Draw(t, "tests") {
			name, word := fmt.Sprint("Test", i), rapid.SampledFrom([]string{"PASS", "FAIL", "SKIP"}).Draw(t, "word")
			noise := rapid.SampledFrom([]string{"", "half", "    a_test.go:1: child:\n        === RUN   TestChild\n        --- FAIL: " + name + " (0.00s)\n"}).Draw(t, "noise")
			lines = append(lines, strings.Split("=== RUN   "+name+"\n"+noise+"--- "+word+": "+name+" (0.01s)", "\n")...)
			want = append(want, name+string(statuses[word]))
		}
		lines = append(lines, "FAIL", "FAIL\tm/p\t0.1s")
		form := rapid.SampledFrom([]func(string) string{
			func(line string) string { return line },
			func(line string) string { return "\x1b[32m" + line + "\x1b[0m\r" },
			func(line string) string {
				return string(plugins.Pack(map[string]string{"Action": "output", "Package": "m/p", "Output": line + "\n"}))
			},
		}).Draw(t, "form")
		var text strings.Builder
		for _, line := range lines {
			text.WriteString(form(line) + "\n")
		}
		runs := map[string]*packageRun{}
		if err := readLines(strings.NewReader(text.String()), runs); err != nil || runs["m/p"] == nil {
			t.Fatalf("no package: %v", err)
		}
		var got []string
		for _, c := range runs["m/p"].cases {
			got = append(got, c.Test+string(c.Status))
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}
