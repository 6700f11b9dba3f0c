package plugins

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestPieces(t *testing.T) {
	for _, text := range []string{"", "short", strings.Repeat("語", longestPiece)} {
		pieces := Pieces(text)
		if strings.Join(pieces, "") != text {
			t.Errorf("the pieces of %d bytes do not add up to them", len(text))
		}
		for _, piece := range pieces {
			if len(piece) > longestPiece || !utf8.ValidString(piece) {
				t.Errorf("a piece of %d bytes is too long, or cuts a character", len(piece))
			}
		}
	}
}
