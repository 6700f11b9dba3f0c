package jvm

import (
	"slices"
	"strings"

	"repro/lazy"
)

// A class is one that a source file declares.
type class struct {
	name    string // as the JVM spells it
	methods []string
}

// token matches, in this order: comments, text blocks, strings, characters, quoted names, names and punctuation.
var token = lazy.MustCompile(`(?s)//[^\n]*|/\*.*?\*/|""".*?"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|` +
	"`[^`\n]*`" + `|[\pL_$][\pL\pN_$]*|::|[{}().;=@]`)

// declaredIn lists the classes of a Java, Kotlin, Groovy or Scala file. It follows
// braces and no grammar, so it may list a method too many, and never an inherited one.
func declaredIn(source string) (classes []class) {
	words := slices.DeleteFunc(token().FindAllString(source, -1), func(word string) bool { return word[0] == '/' })
	at := func(i int) string {
		if i < 0 || i >= len(words) {
			return ";"
		}
		return words[i]
	}
	const none = -1
	prefix := strings.TrimPrefix(packageIn(source)+".", ".")
	var open []int // for each brace, the class whose body it opens
	pending, parens := none, 0
	for i, word := range words {
		owner := none
		if len(open) > 0 {
			owner = open[len(open)-1]
		}
		switch word {
		case "class", "interface", "enum", "record", "object":
			next := at(i + 1)
			if !isName(next) || next == "class" || at(i-1) == "." || at(i-1) == "::" || at(i-1) == "companion" || len(open) > 0 && owner == none {
				continue
			}
			name := prefix + unquoted(next)
			if owner != none {
				name = classes[owner].name + "$" + unquoted(next)
			}
			pending, parens, classes = len(classes), 0, append(classes, class{name: name})
		case "fun": // a Kotlin class may have no body
			pending = none
		case "{":
			if parens > 0 {
				open = append(open, none)
			} else {
				open, pending = append(open, pending), none
			}
		case "}":
			open = open[:max(0, len(open)-1)]
		case ")":
			parens = max(0, parens-1)
		case "(":
			if owner != none && parens == 0 && slices.Contains([]string{"void", "fun", "def"}, at(i-2)) {
				classes[owner].methods = append(classes[owner].methods, unquoted(at(i-1)))
			}
			parens++
		}
	}
	return classes
}

func isName(word string) bool { return !strings.ContainsAny(word[:1], `{}().;=@:"'`) }

func unquoted(word string) string { return strings.Trim(word, "`\"") }

// packageIn returns the package that a file declares.
func packageIn(source string) string {
	var parts []string
	for rest, wanted := source, "package"; ; {
		at := token().FindStringIndex(rest)
		if at == nil {
			return strings.Join(parts, ".")
		}
		word := rest[at[0]:at[1]]
		switch rest = rest[at[1]:]; {
		case word[0] == '/':
		case wanted == "" && isName(word):
			parts, wanted = append(parts, unquoted(word)), "."
		case word == wanted:
			wanted = ""
		case len(parts) > 0 || word == "import" || word == "{":
			return strings.Join(parts, ".")
		}
	}
}
