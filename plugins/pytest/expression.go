package pytest

import (
	"strings"

	"repro/lazy"
)

// A mark's arguments go with its name, and are not compared.
var expressionToken = lazy.MustCompile(`[()]|[^\s()]+(?:\(\s*\w+\s*=[^)]*\))?`)

// An expression is the argument of -k or -m, as it is being read.
type expression struct {
	tokens []string
	has    func(word string, wanted bool) bool
}

// evaluate asks has about every word. wanted is false for one under an odd number of nots. An empty expression is true.
func evaluate(text string, has func(word string, wanted bool) bool) bool {
	e := expression{expressionToken().FindAllString(text, -1), has}
	return len(e.tokens) == 0 || e.either(true)
}

func (e *expression) accept(token string) bool {
	if len(e.tokens) == 0 || e.tokens[0] != token {
		return false
	}
	e.tokens = e.tokens[1:]
	return true
}

func (e *expression) either(wanted bool) bool {
	value := e.both(wanted)
	for e.accept("or") {
		value = e.both(wanted) || value
	}
	return value
}

func (e *expression) both(wanted bool) bool {
	value := e.single(wanted)
	for e.accept("and") {
		value = e.single(wanted) && value
	}
	return value
}

func (e *expression) single(wanted bool) bool {
	switch {
	case e.accept("not"):
		return !e.single(!wanted)
	case e.accept("("):
		defer e.accept(")")
		return e.either(wanted)
	case len(e.tokens) == 0: // pytest will refuse it
		return false
	}
	word, _, _ := strings.Cut(e.tokens[0], "(")
	e.tokens = e.tokens[1:]
	return e.has(word, wanted)
}
