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
	v := viewOf(r)
	var out strings.Builder
	if len(v.Rows) > 0 {
		if err := Table(&out, v.Header, v.Rows); err != nil {
			return err
		}
		out.WriteString("\n")
	}
	const indent = "        "
	for _, b := range v.Blocks {
		label := fmt.Sprintf("%-5s", strings.ToUpper(string(b.Verdict)))
		if colour {
			label = ansi.NewStyle().Bold().ForegroundColor(colourOf(b.Verdict)).Styled(label)
		}
		fmt.Fprintf(&out, " %s  %s\n", label, b.Headline)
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
	for _, note := range v.Notes {
		fmt.Fprintf(&out, " Note:  %s\n", note)
	}
	fmt.Fprintf(&out, " Next:  %s\n", v.Next)
	_, err := io.WriteString(w, out.String())
	return err
}

func colourOf(v verdict.Verdict) ansi.Color {
	switch v {
	case verdict.Stable, verdict.Fixed:
		return ansi.Green
	case verdict.Hollow, verdict.Interrupted, verdict.Inconclusive:
		return ansi.Yellow
	default:
		return ansi.Red
	}
}
