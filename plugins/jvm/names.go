package jvm

import (
	"cmp"
	"strings"

	"repro/lazy"
)

// A reading is one way to understand a typed name.
type reading struct {
	class  string // with dots only; it may lack its package, or be empty
	method string
	index  string // of a parameterised test, such as "[2]"
}

var (
	// Parameter types, which names here leave out, and then an index.
	methodTail = lazy.MustCompile(`^(.*?)(?:\([\w$.,\[\] ]*\))?(\[.*\])?$`)
	// JUnit 4 prints "method(pkg.Class)".
	classLast = lazy.MustCompile(`^([^#.(]+)\(([\w$]+(?:\.[\w$]+)+)\)$`)
)

// readings lists what a target may mean, likeliest first.
func readings(target string) []reading {
	with := func(class, method string) reading {
		r := reading{class: dotted(class), method: method}
		if m := methodTail().FindStringSubmatch(method); m != nil && m[1] != "" {
			r.method, r.index = strings.Trim(m[1], "`"), m[2]
		}
		return r
	}
	if class, method, ok := strings.Cut(target, "#"); ok {
		return []reading{with(class, method)}
	}
	if m := classLast().FindStringSubmatch(target); m != nil {
		return []reading{with(m[2], m[1])}
	}
	target = strings.ReplaceAll(target, " > ", ".") // as Gradle prints it
	all := []reading{{class: dotted(target)}}
	head := target[:strings.IndexAny(target+"(", "([")]
	if dot := strings.LastIndex(head, "."); dot > 0 {
		return append(all, with(target[:dot], target[dot+1:]))
	}
	return append(all, with("", target))
}

// word is one that a file must hold to declare what was named.
func (r reading) word() string { return cmp.Or(r.class[strings.LastIndex(r.class, ".")+1:], r.method) }

func dotted(class string) string { return strings.ReplaceAll(class, "$", ".") }

// TestName spells a class and method from a tool's report as repro does.
func TestName(class, method string) string {
	if method == "" || method == class {
		return class
	}
	r := readings(class + "#" + method)[0]
	return class + "#" + r.method + r.index
}

// Method cuts the index off a test's name.
func Method(test string) string {
	name, _, _ := strings.Cut(test, "[")
	return name
}

// Outermost returns the class that holds a nested one.
func Outermost(class string) string {
	name, _, _ := strings.Cut(class, "$")
	return name
}

func packageOf(class string) string { return class[:max(0, strings.LastIndex(class, "."))] }
