package cilog

import (
	"bytes"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

const (
	bom    = "\ufeff"
	escape = '\x1b'
)

func has(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

// shaped reports whether text starts like shape, in which 0 stands for any digit.
func shaped(text []byte, shape string) bool {
	if len(text) < len(shape) {
		return false
	}
	for i := range len(shape) {
		if c := text[i]; c != shape[i] && (shape[i] != '0' || c-'0' > 9) {
			return false
		}
	}
	return true
}

// uncoloured removes Jenkins' notes, escape sequences and BOMs. It overwrites line.
func uncoloured(line []byte) []byte {
	if bytes.Contains(line, []byte(bom)) {
		line = bytes.ReplaceAll(line, []byte(bom), nil)
	}
	at := bytes.IndexByte(line, escape)
	if at < 0 {
		return line
	}
	out, unusual := line[:0], false
	for ; at >= 0; at = bytes.IndexByte(line, escape) {
		out, line = append(out, line[:at]...), line[at:]
		n := commonSequence(line)
		if n == 0 {
			out, n, unusual = append(out, escape), 1, true
		}
		line = line[n:]
	}
	if out = append(out, line...); unusual {
		// The parser would take an escape for the rest of a broken character.
		return []byte(ansi.Strip(string(bytes.ToValidUTF8(out, []byte("?")))))
	}
	return out
}

// commonSequence returns the length of a note, or of a code such as a colour's, which spares nearly every line the slow parser.
func commonSequence(text []byte) int {
	if has(text, "\x1b[8mha:") {
		_, rest, _ := bytes.Cut(text, []byte("\x1b[0m"))
		return len(text) - len(rest)
	}
	if has(text, "\x1b[") {
		for i, c := range text[2:] {
			if '@' <= c && c <= '~' {
				return i + 3
			} else if c < '0' || c > '?' {
				break
			}
		}
	}
	return 0
}

// lastDrawn returns what remains of a line that was redrawn after carriage returns.
func lastDrawn(line []byte) []byte {
	if bytes.IndexByte(line, '\r') < 0 {
		return line
	}
	line = bytes.TrimRight(line, "\r")
	return line[bytes.LastIndexByte(line, '\r')+1:]
}

// shortened cuts text between two characters.
func shortened(text []byte, limit int) []byte {
	if len(text) <= limit {
		return text
	}
	for least := limit - utf8.UTFMax; limit > least && !utf8.RuneStart(text[limit]); {
		limit--
	}
	return text[:limit]
}

// extended adds a piece to a raw line, up to maxRaw. Of a line that is redrawn past that, it keeps the prefixes and the last drawing.
func extended(line, piece []byte) []byte {
	if len(line)+len(piece) > maxRaw && bytes.IndexByte(piece, '\r') >= 0 {
		if at := bytes.LastIndexByte(bytes.TrimRight(piece, "\r\n"), '\r'); at >= 0 {
			line, piece = line[:min(len(line), 1024)], piece[at:]
		}
	}
	return append(line, piece[:min(len(piece), maxRaw-len(line))]...)
}

const (
	clockShape = "00:00:00"
	dateShape  = "0000-00-00T"
)

// stampLength measures the time at the start of a line, as GitHub or Jenkins' Timestamper writes it.
func stampLength(line []byte) (n int) {
	switch {
	case len(line) < len(clockShape) || line[0] != '[' && line[0]-'0' > 9:
		return 0
	case shaped(line, githubShape):
		n = len(githubShape)
	case shaped(line, clockShape):
		n = len(clockShape)
	case line[0] == '[' && (shaped(line[1:], dateShape+clockShape) || shaped(line[1:], "0000-00-00 "+clockShape) || shaped(line[1:], clockShape)):
		n = len(line) - len(bytes.TrimLeft(line[1+len(clockShape):], "0123456789:.+- TZ"))
		if n = bytes.IndexByte(line[:min(n+1, len(line))], ']') + 1; n == 0 {
			return 0
		}
	}
	if n < len(line) && line[n] != ' ' {
		return 0
	}
	return n
}
