// Package report writes results and progress for people and for other programs.
//
// Test names, messages and logs are outside text. Every format escapes them,
// so they cannot move a cursor, start a tag or break a table.
package report

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"repro/orchestrator/verdict"
)

// Formats lists the values of --format.
var Formats = []string{"table", "json", "markdown", "junit", "html"}

// Write writes a result in one of the Formats. Only the table has colour.
func Write(w io.Writer, r verdict.Result, format string, colour bool) error {
	switch format {
	case "json":
		return JSON(w, r)
	case "markdown":
		return markdown(w, r)
	case "junit":
		return junit(w, r)
	case "html":
		return page.Execute(w, viewOf(r))
	case "table":
		return text(w, r, colour)
	}
	return fmt.Errorf("unknown format %q", format)
}

// JSON writes one indented value.
func JSON(w io.Writer, value any) error {
	enc := json.NewEncoder(w)
	enc.SetIndent("", "  ")
	enc.SetEscapeHTML(false)
	return enc.Encode(value)
}

// Plain returns text that a terminal shows as it is: no escapes, and no controls but newline and tab.
func Plain(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return -1
		case r != '\n' && r != '\t' && unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, ansi.Strip(strings.ToValidUTF8(text, string(unicode.ReplacementChar))))
}

// oneLine is Plain for a table cell or a headline.
func oneLine(text string) string { return strings.Join(strings.Fields(Plain(text)), " ") }
