// Package report writes results and progress for people and for other programs.
//
// Test names, messages and logs are outside text. Every format escapes them,
// so they cannot move a cursor, start a tag, break a table or command a CI runner.
package report

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"repro/lazy"
	"repro/orchestrator/verdict"
)

// Formats lists the values of --format.
var Formats = []string{"table", "json", "markdown", "junit", "html"}

// Write writes a result in one of the Formats. Only the table has colour, and only the page uses extras.
func Write(w io.Writer, r verdict.Result, format string, colour bool, extras Extras) error {
	switch format {
	case "json":
		return JSON(w, r)
	case "markdown":
		return markdown(w, r)
	case "junit":
		return junit(w, r)
	case "html":
		return page(w, r, extras)
	case "table":
		return text(w, r, colour)
	}
	return fmt.Errorf("unknown format %q", format)
}

// The runner of GitHub Actions obeys :: at the start of a line, and ##[ anywhere in one.
// Its comparison may pass over invisible characters, so they neither hide a command nor defuse one.
var (
	lineCommand   = lazy.MustCompile(`(?m)^([\t\pZ\p{Cf}\pM]*:)([\p{Cf}\pM]*:)`)
	inlineCommand = lazy.MustCompile(`(#[\p{Cf}\pM]*#[\p{Cf}\pM]*)\[`)
	// leftRaw holds the controls that encoding/json does not escape.
	leftRaw = lazy.MustCompile(`[\x7f-\x9f\x{61c}\x{200e}\x{200f}\x{202a}-\x{202e}\x{2066}-\x{2069}]`)
)

// JSON writes one indented value. It decodes to the very same text, and is safe to print.
func JSON(w io.Writer, value any) error {
	var out strings.Builder
	enc := json.NewEncoder(&out)
	enc.SetIndent("", "  ")
	enc.SetEscapeHTML(false)
	if err := enc.Encode(value); err != nil {
		return err
	}
	text := leftRaw().ReplaceAllStringFunc(out.String(), func(c string) string { return fmt.Sprintf(`\u%04x`, []rune(c)[0]) })
	_, err := io.WriteString(w, inlineCommand().ReplaceAllString(text, `${1}\u005b`))
	return err
}

// Plain returns text that a terminal shows as it is: no escapes, and no controls but newline and tab.
// A space splits the sign of each command to a CI runner.
func Plain(text string) string {
	text = strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return -1
		case r != '\n' && r != '\t' && unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, ansi.Strip(strings.ToValidUTF8(text, string(unicode.ReplacementChar))))
	return inlineCommand().ReplaceAllString(lineCommand().ReplaceAllString(text, "$1 $2"), "$1 [")
}

// oneLine is Plain for a table cell or a headline.
func oneLine(text string) string { return strings.Join(strings.Fields(Plain(text)), " ") }

// clip keeps the first characters of a text.
func clip(text string, most int) string {
	for i := range text {
		if most--; most < 0 {
			return text[:i] + "…"
		}
	}
	return text
}
