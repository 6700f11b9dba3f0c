package report

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"repro/orchestrator/verdict"
)

var markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~#@$!:]")

func escape(text string) string { return markup.ReplaceAllString(text, `\$0`) }

// fence sets text as a code block, whatever backticks it holds.
func fence(text string) string {
	ticks := "```"
	for strings.Contains(text, ticks) {
		ticks += "`"
	}
	return ticks + "text\n" + text + "\n" + ticks + "\n\n"
}

func markdown(w io.Writer, r verdict.Result) error {
	v := viewOf(r)
	var out strings.Builder
	fmt.Fprintf(&out, "## repro: %s\n\n", v.Verdict)
	if len(v.Rows) > 0 {
		fmt.Fprintf(&out, "| %s |\n|%s\n", strings.Join(v.Header, " | "), strings.Repeat("---|", len(v.Header)))
		for _, row := range v.Rows {
			for _, cell := range row {
				out.WriteString("| " + escape(cell) + " ")
			}
			out.WriteString("|\n")
		}
		out.WriteString("\n")
	}
	for _, b := range v.Blocks {
		fmt.Fprintf(&out, "**%s**: %s\n\n", b.Verdict, escape(b.Headline))
		for _, it := range b.Items {
			if it.Message != "" {
				out.WriteString(fence(strings.TrimSpace(it.Count + " " + it.Message)))
			}
			for _, detail := range it.Details {
				out.WriteString("- " + escape(detail) + "\n\n")
			}
		}
	}
	for _, note := range v.Notes {
		out.WriteString("Note: " + escape(note) + "\n\n")
	}
	_, err := io.WriteString(w, out.String()+"Next:\n\n"+strings.TrimSuffix(fence(v.Next), "\n"))
	return err
}
