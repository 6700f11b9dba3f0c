package pytest

import (
	"path"
	"slices"
	"strings"

	"repro/lazy"
)

// An outline is what a file's text shows of its tests, each spelled as after "file::".
// It serves to find a bare name. Only pytest can say what a file really holds.
type outline struct {
	tests, classes []string
}

var (
	// prose matches strings and comments, which may hold what looks like a test.
	prose      = lazy.MustCompile(`(?s)"""(?:\\.|.)*?"""|'''(?:\\.|.)*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|#[^\n]*`)
	definition = lazy.MustCompile(`(?m)^([ \t]*)(?:(?:async +)?def +([\pL\pN_]+)|class +([\pL\pN_]+)\s*(?:\(([^:]*)\))?|(?:if|try|else|with|for)\b)`)
	word       = lazy.MustCompile(`[\pL\pN_]+`)
)

// A block is a class, or a function whose insides are no tests.
type block struct {
	indent   int
	id       string
	function bool
	collects bool
	unittest bool
	methods  []string
}

func scan(source string, c config) (o outline) {
	module := &block{indent: -1, collects: true}
	open, classes := []*block{module}, map[string]*block{}
	add := func(b *block, method string) {
		if slices.Contains(b.methods, method) {
			return
		}
		if b.methods = append(b.methods, method); b.collects {
			o.tests = append(o.tests, b.id+method)
		}
	}
	for _, m := range definition().FindAllStringSubmatch(prose().ReplaceAllString(source, `""`), -1) {
		indent, function, class := len(m[1]), m[2], m[3]
		for open[len(open)-1].indent >= indent {
			open = open[:len(open)-1]
		}
		switch parent := open[len(open)-1]; {
		case parent.function:
		case function != "":
			if matchesAny(c.functions, function) || parent.unittest && strings.HasPrefix(function, "test") {
				add(parent, function)
			}
			open = append(open, &block{indent: indent, function: true})
		case class != "":
			b := &block{indent: indent, id: parent.id + class + "::"}
			var inherited []string
			for _, name := range word().FindAllString(m[4], -1) {
				if base := classes[name]; base != nil {
					b.unittest, inherited = b.unittest || base.unittest, append(inherited, base.methods...)
				} else if strings.Contains(name, "Test") { // from another file, and most likely a TestCase
					b.unittest = true
				}
			}
			if b.collects = parent.collects && (b.unittest || matchesAny(c.classes, class)); b.collects {
				o.classes = append(o.classes, parent.id+class)
			}
			for _, method := range inherited {
				add(b, method)
			}
			open, classes[class] = append(open, b), b
		}
	}
	return o
}

// matchesAny follows python_classes and python_functions, which hold prefixes or patterns.
func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		ok, _ := path.Match(pattern, name)
		return ok || strings.HasPrefix(name, pattern)
	})
}
