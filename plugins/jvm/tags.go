package jvm

import (
	"slices"
	"strings"

	"repro/lazy"
	"repro/plugins"
)

// filters returns a function that says which of the fork's filters leaves a test out, if any does.
func (f Fork) filters() func(Test) plugins.Reason {
	included, excluded := anyExpression(f.IncludeTests), anyExpression(f.ExcludeTests)
	return func(t Test) plugins.Reason {
		tagged := func(expression string) bool { return matchesTags(expression, t) }
		engine := engines[t.Kind].id
		switch {
		case len(f.IncludeTags) > 0 && !slices.ContainsFunc(f.IncludeTags, tagged):
			return plugins.OnPurpose("tag filter", "only the tags "+strings.Join(f.IncludeTags, ", ")+" are included")
		case slices.ContainsFunc(f.ExcludeTags, tagged):
			return plugins.OnPurpose("tag filter", "the tags "+strings.Join(f.ExcludeTags, ", ")+" are excluded")
		case len(f.IncludeEngines) > 0 && !slices.Contains(f.IncludeEngines, engine) || slices.Contains(f.ExcludeEngines, engine):
			return plugins.OnPurpose("engine filter", "the engine "+engine+" is left out")
		case len(f.IncludeTests) > 0 && !included(t.Test) || excluded(t.Test):
			return plugins.OnPurpose("name filter", "left out by a filter on test names")
		}
		return plugins.Reason{}
	}
}

// anyExpression reports whether one of the regular expressions matches all of a text. One that only Java understands matches nothing.
func anyExpression(sources []string) func(string) bool {
	var patterns []string
	for _, source := range sources {
		if _, ok, _ := patternRegexp("%regex[" + source + "]"); ok {
			patterns = append(patterns, "%regex["+source+"]")
		}
	}
	return matcher(patterns)
}

var tagToken = lazy.MustCompile(`(?:any|none)\(\)|&&|\|\||[!&|(),]|[^\s!&|(),]+`)

// matchesTags evaluates a Platform tag expression, one of Surefire's over categories, or a TestNG group's pattern.
func matchesTags(expression string, t Test) bool {
	if t.Kind == KindTestNG && slices.ContainsFunc(t.Tags, anyExpression([]string{expression})) {
		return true
	}
	e := tagExpression{tagToken().FindAllString(expression, -1), t}
	return e.either()
}

type tagExpression struct {
	tokens []string
	test   Test
}

func (e *tagExpression) accept(tokens ...string) bool {
	ok := len(e.tokens) > 0 && slices.Contains(tokens, e.tokens[0])
	if ok {
		e.tokens = e.tokens[1:]
	}
	return ok
}

func (e *tagExpression) either() bool {
	value := e.both()
	for e.accept("|", "||", ",", "OR") {
		value = e.both() || value
	}
	return value
}

func (e *tagExpression) both() bool {
	value := e.operand()
	for e.accept("&", "&&", "AND") {
		value = e.operand() && value
	}
	return value
}

func (e *tagExpression) operand() bool {
	switch {
	case e.accept("!", "NOT"):
		return !e.operand()
	case e.accept("("):
		defer e.accept(")")
		return e.either()
	case e.accept("any()"):
		return len(e.test.Tags) > 0
	case e.accept("none()"):
		return len(e.test.Tags) == 0
	case len(e.tokens) == 0:
		return false
	}
	name := strings.TrimSuffix(e.tokens[0], ".class")
	e.tokens = e.tokens[1:]
	// Surefire takes a category without its package too.
	return slices.ContainsFunc(e.test.Tags, func(tag string) bool {
		return tag == name || e.test.Kind != KindJupiter && strings.HasSuffix(tag, "."+name)
	})
}
