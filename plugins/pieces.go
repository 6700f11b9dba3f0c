package plugins

import "unicode/utf8"

// longestPiece leaves room for a name within the 128 KiB that Linux allows an argument or a variable.
const longestPiece = 100 << 10

// Pieces cuts a text, such as the names of hundreds of tests, so that each piece fits in one argument and is still UTF-8.
func Pieces(text string) (pieces []string) {
	for len(text) > longestPiece {
		end := longestPiece
		for end > longestPiece-utf8.UTFMax && !utf8.RuneStart(text[end]) {
			end--
		}
		pieces, text = append(pieces, text[:end]), text[end:]
	}
	return append(pieces, text)
}
