// Package signature gives a failure its identity: the test, the kind of
// failure, the project's first function, and the message without its noise.
// Two failures with one signature are counted as the same bug, across
// attempts, machines and edits that only move lines.
package signature

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"repro/lazy"

	"github.com/charmbracelet/x/ansi"
)

// titleLength keeps the start of a message. Further on come diffs and dumps, which differ each time.
const titleLength = 120

// noise is replaced in this order: a specific form before the general one that would break it up.
var noise = []struct {
	pattern lazy.Regexp
	with    string
}{
	{lazy.MustCompile(`(?i)\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b`), "#"},
	{lazy.MustCompile(`\d{4}[-/]\d\d[-/]\d\d([T ]\d\d:\d\d(:\d\d)?([.,]\d+)?( ?(Z|[+-]\d\d:?\d\d))?( [A-Z]{3,5}\b| [+-]\d+)?( m=[+-][\d.]+)?)?`), "#"},
	// A temporary folder's entries have random names, and any other path differs by machine up to its last element.
	{lazy.MustCompile(`(^|[\s"'(=\[:])(/private)?(/tmp|/var/tmp|/var/folders)/[^\s"':)\]]*`), "$1#"},
	{lazy.MustCompile(`(^|[\s"'(=\[:])/([^\s/"':]+/)+`), "$1"},
	{lazy.MustCompile(`\[[0-9a-fA-F]*:[0-9a-fA-F:]+\]|\b\d+(\.\d+){3}\b`), "#"},
	{lazy.MustCompile(`(?i)-?\b(0x[0-9a-f]+|[0-9a-f]{12,})\b`), "#"},
	{lazy.MustCompile(`-?\b(\d+([.,]\d+)?(ns|µs|us|ms|s|m|h))+\b`), "#"},
	// A word in which letters and digits alternate is a random token, where sha256 and int64 are names.
	{lazy.MustCompile(`\b[A-Za-z]*\d+[A-Za-z]+\d[A-Za-z\d]{4,}\b`), "#"},
	{lazy.MustCompile(`-?\d+([.,]\d+)*(e[+-]?\d+)?`), "#"},
	{lazy.MustCompile(`\[\]|\[#([ ,]+#)*\]`), "[#]"},
	{lazy.MustCompile(`#([ ,.+-]*#)+`), "#"},
}

// Title returns a message without what varies between runs of the same failure.
func Title(message string) string {
	title := strings.Join(strings.Fields(ansi.Strip(message[:min(len(message), 4096)])), " ")
	for _, n := range noise {
		title = n.pattern().ReplaceAllString(title, n.with)
	}
	return strings.TrimSpace(strings.ToValidUTF8(title[:min(len(title), titleLength)], ""))
}

// Of returns the signature of a failure.
func Of(test, kind, function, message string) string {
	return fmt.Sprintf("%.6x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", test, kind, function, Title(message))))
}

// FirstLine returns a message's first line that is not blank.
func FirstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return line
}
