package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"

	"repro/orchestrator/verdict"
)

// Table writes rows in aligned columns, with no rules.
func Table(w io.Writer, header []string, rows [][]string) error {
	alignment := make(tw.Alignment, len(header))
	for i, name := range header {
		if alignment[i] = tw.AlignLeft; slices.Contains(numeric, name) {
			alignment[i] = tw.AlignRight
		}
	}
	var out strings.Builder
	table := tablewriter.NewTable(&out,
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{
			Borders: tw.BorderNone, Settings: tw.Settings{Separators: tw.SeparatorsNone, Lines: tw.LinesNone},
		})),
		tablewriter.WithAlignment(alignment), tablewriter.WithHeaderAutoFormat(tw.Off),
		tablewriter.WithHeaderAutoWrap(tw.WrapNone), tablewriter.WithRowAutoWrap(tw.WrapNone),
	)
	table.Header(header)
	if err := table.Bulk(rows); err != nil {
		return err
	}
	if err := table.Render(); err != nil {
		return err
	}
	for line := range strings.Lines(out.String()) {
		if _, err := fmt.Fprintln(w, strings.TrimRight(line, " \n")); err != nil {
			return err
		}
	}
	return nil
}

func text(w io.Writer, r verdict.Result, colour bool) error {
	v := viewOf(r, shownFindings)
	var out strings.Builder
	if len(v.Facts) > 0 {
		fmt.Fprintf(&out, " %s:\n", v.Given)
		for _, f := range v.Facts {
			fmt.Fprintf(&out, "   %-10s %s\n", f.Name, f.Value)
		}
		out.WriteString("\n")
	}
	if err := textTable(&out, "", v.Counts); err != nil {
		return err
	}
	textBlocks(&out, v.Blocks, colour)
	if len(v.Others) > 0 {
		fmt.Fprintf(&out, "\n %s:\n", othersHeading)
		textBlocks(&out, v.Others, colour)
	}
	for _, note := range v.Notes {
		fmt.Fprintf(&out, " Note:  %s\n", note)
	}
	if err := textTable(&out, "\n", v.Ranked); err != nil {
		return err
	}
	fmt.Fprintf(&out, " Next:  %s\n", v.Next)
	_, err := io.WriteString(w, out.String())
	return err
}

func textTable(out *strings.Builder, before string, t table) error {
	if len(t.Rows) == 0 {
		return nil
	}
	out.WriteString(before)
	defer out.WriteString("\n")
	return Table(out, t.Header, t.Rows)
}

func textBlocks(out *strings.Builder, blocks []block, colour bool) {
	const indent = "        "
	for _, b := range blocks {
		label := fmt.Sprintf("%-5s", strings.ToUpper(b.label()))
		if colour {
			label = ansi.NewStyle().Bold().ForegroundColor(colours[toneOf(b.Verdict)]).Styled(label)
		}
		fmt.Fprintf(out, " %s  %s\n", label, b.Headline)
		for _, it := range b.Items {
			lead, hang := indent, indent
			if it.Count != "" {
				lead, hang = indent+it.Count+"  ", indent+strings.Repeat(" ", len([]rune(it.Count))+2)
			}
			for line := range strings.Lines(it.Message) {
				out.WriteString(lead + strings.TrimRight(line, "\n") + "\n")
				lead = hang
			}
			for _, detail := range it.Details {
				out.WriteString(hang + detail + "\n")
			}
		}
	}
}

var colours = map[string]ansi.Color{"good": ansi.Green, "open": ansi.Yellow, "bad": ansi.Red}

// toneOf says whether a verdict is good news, bad news or leaves the matter open.
func toneOf(v verdict.Verdict) string {
	switch v {
	case verdict.Stable, verdict.Fixed:
		return "good"
	case verdict.Hollow, verdict.Interrupted, verdict.Inconclusive, verdict.NotReproduced, verdict.Infrastructure:
		return "open"
	default:
		return "bad"
	}
}
