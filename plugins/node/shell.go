package node

import (
	"slices"
	"strings"
	"unicode"

	"repro/lazy"
)

var plainWord = lazy.MustCompile(`^[\w@%+=:,./*-]+$`)

// splitCommands splits a shell line into its commands' words, and drops redirections.
func splitCommands(line string) (commands [][]string) {
	var words []string
	var word strings.Builder
	var quote rune
	inWord, escaped, redirected := false, false, false
	endWord := func() {
		if inWord && !redirected {
			words = append(words, word.String())
		}
		redirected, inWord = redirected && !inWord, false
		word.Reset()
	}
	for _, c := range line + "\n" {
		switch {
		case escaped:
			if quote != 0 && !strings.ContainsRune("\"\\$`", c) {
				word.WriteRune('\\')
			}
			word.WriteRune(c)
			escaped = false
		case c == '\\' && quote != '\'':
			escaped, inWord = true, true
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
			word.WriteRune(c)
		case c == '"' || c == '\'':
			quote, inWord = c, true
		case c == '>' || c == '<':
			inWord = inWord && word.String() != "1" && word.String() != "2"
			endWord()
			redirected = true
		case c == '&' && redirected && !inWord: // as in 2>&1
		case strings.ContainsRune("&|;()\n", c):
			if endWord(); len(words) > 0 {
				commands, words = append(commands, words), nil
			}
		case unicode.IsSpace(c):
			endWord()
		default:
			word.WriteRune(c)
			inWord = true
		}
	}
	return commands
}

// joinWords quotes words for a shell, but leaves a script's globs to expand.
func joinWords(words []string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		if !plainWord().MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

var quotedWord = lazy.MustCompile(`\S*(?:"[^"]*"|'[^']*'|\\.)\S*`)

// bareGlobs returns the words of a line that have a star outside quotes.
func bareGlobs(line string) (globs []string) {
	for _, word := range slices.Concat(splitCommands(quotedWord().ReplaceAllString(line, ""))...) {
		if strings.Contains(word, "*") {
			globs = append(globs, word)
		}
	}
	return globs
}
