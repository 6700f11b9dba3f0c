package cargo

import (
	"slices"
	"strings"

	"repro/lazy"
)

// An outline is what a Rust file declares. It serves for code that no compiler has seen.
type outline struct {
	tests   []sourceTest
	modules []string // those whose bodies are in other files
	texts   []string // string literals, which may name files
}

type sourceTest struct {
	name    string // within the file
	line    int
	ignored bool
}

type token struct {
	text   string
	line   int
	quoted bool
}

var (
	wordStart   = lazy.MustCompile(`^(?:r#)?[\pL\pN_]+`)
	rawStart    = lazy.MustCompile(`^[bc]?r(#*)"`)
	stringStart = lazy.MustCompile(`^"(?s:[^"\\]|\\.)*"`)
	charStart   = lazy.MustCompile(`^'(?:[^'\\]|\\.[^']*)'`)
)

// tokenize drops comments, spaces and characters.
func tokenize(source string) (tokens []token) {
	for line := 1; source != ""; {
		size, t := nextToken(source)
		if t.line = line; t.text != "" {
			tokens = append(tokens, t)
		}
		line, source = line+strings.Count(source[:size], "\n"), source[size:]
	}
	return tokens
}

func nextToken(s string) (size int, t token) {
	switch c := s[0]; {
	case c <= ' ':
		return 1, t
	case strings.HasPrefix(s, "//"):
		comment, _, _ := strings.Cut(s, "\n")
		return len(comment), t
	case strings.HasPrefix(s, "/*"):
		return commentSize(s), t
	case c == '"':
		if text := stringStart().FindString(s); text != "" {
			return len(text), token{text: text[1 : len(text)-1], quoted: true}
		}
	case c == '\'':
		return max(1, len(charStart().FindString(s))), t
	case c == 'r' || c == 'b' || c == 'c':
		if m := rawStart().FindStringSubmatch(s); m != nil {
			text, rest, _ := strings.Cut(s[len(m[0]):], `"`+m[1])
			return len(s) - len(rest), token{text: text, quoted: true}
		}
	}
	size = max(1, len(wordStart().FindString(s)))
	return size, token{text: s[:size]}
}

// commentSize measures a block comment, which may hold others.
func commentSize(s string) int {
	for i, depth := 0, 0; i+1 < len(s); i++ {
		switch s[i : i+2] {
		case "/*":
			depth, i = depth+1, i+1
		case "*/":
			if depth, i = depth-1, i+1; depth == 0 {
				return i + 1
			}
		}
	}
	return len(s)
}

// readOutline takes a function for a test only among a module's own items, and not within a macro or another function.
func readOutline(source string) (o outline) {
	var words []string
	var lines []int
	for _, t := range tokenize(source) {
		if t.quoted {
			o.texts, t.text = append(o.texts, t.text), `""`
		}
		words, lines = append(words, t.text), append(lines, t.line)
	}
	words = append(words, "", "", "")
	var open []string // for each bracket, the module that it begins, if any
	var attributes []string
	for i, word := range words[:len(lines)] {
		switch word {
		case "#":
			if words[i+1] == "[" { // its name ends the path that follows
				at := i + 2
				for at+3 < len(words) && words[at+1] == ":" {
					at += 3
				}
				attributes = append(attributes, words[at])
			}
		case "mod":
			if words[i+2] == ";" {
				o.modules = append(o.modules, strings.TrimPrefix(words[i+1], "r#"))
			} else if words[i+1] == "$" { // a macro's argument, which could be any word
				o.modules = append(o.modules, "*")
			}
		case "fn":
			if slices.Contains(attributes, "test") && !slices.Contains(open, "") {
				name := strings.Join(append(slices.Clone(open), words[i+1]), "::")
				o.tests = append(o.tests, sourceTest{name: name, line: lines[i], ignored: slices.Contains(attributes, "ignore")})
			}
			attributes = nil
		case "{", "(", "[":
			if open = append(open, ""); word == "{" && i >= 2 && words[i-2] == "mod" {
				open[len(open)-1], attributes = words[i-1], nil
			}
		case "}", ")", "]":
			open = open[:max(0, len(open)-1)]
		}
	}
	return o
}
