package report

import (
	"fmt"
	"io"
	"strings"

	"repro/lazy"
	"repro/orchestrator/verdict"
)

// A job's summary may hold 1 MiB. A report has six sections and a few lines more.
const (
	sectionBytes = 150 << 10
	lineRunes    = 2000
	fenceRunes   = 8000
)

var (
	markup = lazy.MustCompile("[\\\\`*_\\[\\]<>|&~#@$!:]")
	// A dot after www would start a link.
	bareLink = lazy.MustCompile(`(?i)(www)\.`)
)

func escape(text string) string {
	return bareLink().ReplaceAllString(markup().ReplaceAllString(clip(text, lineRunes), `\$0`), `$1\.`)
}

// fence sets text as a code block, whatever backticks it holds.
func fence(text string) string {
	text, ticks := clip(text, fenceRunes), "```"
	for strings.Contains(text, ticks) {
		ticks += "`"
	}
	return ticks + "text\n" + text + "\n" + ticks + "\n\n"
}

func markdown(w io.Writer, r verdict.Result) error {
	v := viewOf(r, shownFindings)
	var facts, notes []string
	for _, f := range v.Facts {
		facts = append(facts, "- **"+f.Name+"** "+escape(f.Value)+"\n")
	}
	for _, note := range v.Notes {
		notes = append(notes, "Note: "+escape(note)+"\n\n")
	}
	_, err := io.WriteString(w, fmt.Sprintf("## repro: %s\n\n", v.Verdict)+
		section(v.Given, facts)+section("", markdownTable(v.Counts))+section("", markdownBlocks(v.Blocks))+
		section(othersHeading, markdownBlocks(v.Others))+section("", notes)+section(rankedHeading, markdownTable(v.Ranked))+
		"Next:\n\n"+strings.TrimSuffix(fence(v.Next), "\n"))
	return err
}

// section joins as many whole parts as fit.
func section(heading string, parts []string) string {
	if len(parts) == 0 {
		return ""
	}
	var out strings.Builder
	if heading != "" {
		out.WriteString("### " + heading + "\n\n")
	}
	for _, part := range parts {
		if out.Len()+len(part) > sectionBytes {
			out.WriteString("\nThe rest does not fit here; --format json has it.")
			break
		}
		out.WriteString(part)
	}
	return strings.TrimRight(out.String(), "\n") + "\n\n"
}

func markdownTable(t table) (parts []string) {
	if len(t.Rows) > 0 {
		parts = append(parts, fmt.Sprintf("| %s |\n|%s\n", strings.Join(t.Header, " | "), strings.Repeat("---|", len(t.Header))))
	}
	for _, row := range t.Rows {
		line := ""
		for _, cell := range row {
			line += "| " + escape(cell) + " "
		}
		parts = append(parts, line+"|\n")
	}
	return parts
}

func markdownBlocks(blocks []block) (parts []string) {
	for _, b := range blocks {
		parts = append(parts, fmt.Sprintf("**%s**: %s\n\n", b.label(), escape(b.Headline)))
		for _, it := range b.Items {
			if it.Message != "" {
				parts = append(parts, fence(strings.TrimSpace(it.Count+" "+it.Message)))
			}
			for _, detail := range it.Details {
				parts = append(parts, "- "+escape(detail)+"\n\n")
			}
		}
	}
	return parts
}
