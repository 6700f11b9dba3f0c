package jvm

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"repro/lazy"
)

// A repository maps what a log calls a test to its sources.
type repository struct {
	root    string
	tests   []*sourceFile
	byName  map[string][]string // a JVM source's own name to its paths
	classes map[string][]located
}

type sourceFile struct {
	path, text string
	parsed     bool
	classes    []class
	// annotated maps each class or method that has annotations to their names, and shown to its display name.
	annotated map[string][]string
	shown     map[string]string
}

type located struct {
	class
	in *sourceFile
}

// A resolved is a test, or a class if the log does not tell the method.
type resolved struct{ file, class, method, index string }

func (t resolved) String() string {
	if t.method == "" {
		return t.class
	}
	return t.class + "#" + t.method + t.index
}

func newRepository(root string, files []string) *repository {
	r := &repository{root: root, byName: map[string][]string{}, classes: map[string][]located{}}
	for _, file := range files {
		if name := path.Base(file); IsTestSource(name) {
			r.byName[name] = append(r.byName[name], file)
		}
		if IsTestSource(file) {
			r.tests = append(r.tests, &sourceFile{path: file, text: r.read(file)})
		}
	}
	return r
}

func (r *repository) read(file string) string {
	data, _ := os.ReadFile(filepath.Join(r.root, file)) // then it declares nothing
	return string(data)
}

func moduleOf(file string) string {
	module, _, _ := strings.Cut("/"+file, "/src/")
	return module
}

// modulesOf returns the modules that have the source of a frame.
func (r *repository) modulesOf(className, place string) (modules []string) {
	name, _, _ := strings.Cut(place, ":")
	own := packageOf(className)
	for _, file := range r.byName[name] {
		if own != "" && strings.HasSuffix(path.Dir(file), "/"+strings.ReplaceAll(own, ".", "/")) ||
			slices.ContainsFunc(declaredIn(r.read(file)), func(c class) bool { return packageOf(c.name) == own }) {
			modules = append(modules, moduleOf(file))
		}
	}
	return modules
}

func (f *sourceFile) parse() {
	if f.parsed {
		return
	}
	f.parsed, f.classes, f.annotated, f.shown = true, declaredIn(f.text), map[string][]string{}, map[string]string{}
	words := slices.DeleteFunc(token().FindAllString(f.text, -1), func(word string) bool { return word[0] == '/' })
	var marks []string
	shown, parens := "", 0
	for i := 2; i < len(words); i++ {
		word, name := words[i], ""
		switch {
		case parens > 0 && word[0] == '"' && words[i-2] == "DisplayName":
			shown, _ = strconv.Unquote(word)
		case word == ")":
			parens = max(0, parens-1)
		case parens == 0 && words[i-1] == "@":
			marks = append(marks, word)
		case parens == 0 && words[i-1] == "class":
			name = word
		case word == "(":
			if parens++; parens == 1 && words[i-2] != "@" && words[i-2] != "." {
				name = words[i-1]
			}
		case parens == 0 && word == ";": // they were a field's
			marks = nil
		}
		if name = unquoted(name); name != "" && len(marks) > 0 {
			f.annotated[name], f.shown[name] = marks, strings.TrimSpace(shown)
			marks, shown = nil, ""
		}
	}
}

// calls reports whether a log's word is the display name of a class or method.
func (f *sourceFile) calls(name, word string) bool {
	return word != "" && (f.shown[name] == word || strings.ReplaceAll(name, "_", " ") == word)
}

func (f *sourceFile) isFixture(method string) bool {
	return slices.ContainsFunc(f.annotated[method], func(mark string) bool { return strings.HasPrefix(mark, "Before") || strings.HasPrefix(mark, "After") })
}

// named returns the classes that a full, simple or display name may mean.
func (r *repository) named(word string) []located {
	found, ok := r.classes[word]
	if ok || word == "" {
		return found
	}
	for _, f := range r.tests {
		if !strings.Contains(f.text, simpleName(word)) && !strings.Contains(f.text, strings.ReplaceAll(word, " ", "_")) {
			continue
		}
		f.parse()
		for _, c := range f.classes {
			if strings.HasSuffix("."+dotted(c.name), "."+dotted(word)) || f.calls(simpleName(c.name), word) {
				found = append(found, located{c, f})
			}
		}
	}
	r.classes[word] = found
	return found
}

// resolve finds the test of a failure. Where several classes fit, the name lacks its package, and stands for them all.
func (r *repository) resolve(l Logged) (resolved, bool) {
	for i, word := range l.Path { // suites and executors may come first
		var fits []resolved
		for _, c := range r.named(word) {
			if t, ok := r.within(c, l.Path[i+1:], l.Trace); ok {
				fits = append(fits, t)
			}
		}
		for _, better := range []func(resolved) bool{
			func(t resolved) bool { return t.method != "" },
			func(t resolved) bool { return t.class == word || strings.Contains(l.Trace, t.class+".") },
			func(t resolved) bool { return r.reaches(t.file, cmp.Or(l.Place, path.Base(t.file)+":"+l.Line)) },
		} {
			if slices.ContainsFunc(fits, better) {
				fits = slices.DeleteFunc(fits, func(t resolved) bool { return !better(t) })
			}
		}
		if len(fits) == 0 {
			continue
		}
		t := fits[0]
		if slices.ContainsFunc(fits, func(other resolved) bool { return other.class != t.class }) {
			t.class = t.class[strings.LastIndex(t.class, ".")+1:]
		}
		return t, true
	}
	return resolved{}, false
}

// reaches reports whether a place, such as BusTest.java:41, is a line that a file has.
func (r *repository) reaches(file, place string) bool {
	line, err := strconv.Atoi(strings.TrimPrefix(place, path.Base(file)+":"))
	return err == nil && line <= strings.Count(r.read(file), "\n")+1
}

var (
	// Older Surefires put parameters' types in braces. TestNG's arguments are no part of a name.
	decoration = lazy.MustCompile(`\{[\w$.,\[\] ]*\}|\[.*\]\(.*\)$`)
	caseNumber = lazy.MustCompile(`^\[(\d+)\]|^repetition (\d+) of \d+$`)
	identifier = lazy.MustCompile(`^[\pL_$][\pL\pN_$]*$`)
	// classItself is what tools call a failure outside any test.
	classItself = []string{"", "initializationError", "classMethod", "executionError"}
)

// within follows the rest of a path from a class.
func (r *repository) within(c located, rest []string, trace string) (resolved, bool) {
	t := resolved{file: c.in.path, class: c.name}
	if len(rest) == 0 || slices.Contains(classItself, rest[0]) || rest[0] == c.name {
		return t, true
	}
	for _, inner := range c.in.classes {
		if own := simpleName(inner.name); inner.name == c.name+"$"+own && (own == rest[0] || c.in.calls(own, rest[0])) {
			return r.within(located{inner, c.in}, rest[1:], trace)
		}
	}
	if len(rest) > 1 && strings.HasPrefix(rest[0], "[") { // a set of JUnit 4's parameters, which the method's name repeats
		rest = rest[1:]
	}
	typed := readings("#" + decoration().ReplaceAllString(rest[0], ""))[0]
	t.method, t.index = c.method(rest[0], typed.method), typed.index
	// Surefire 2 puts the tests of a nested class under the one around it.
	for _, inner := range c.in.classes {
		if t.method == "" && strings.HasPrefix(inner.name, c.name+"$") && strings.Contains(trace, inner.name+"."+typed.method+"(") {
			return r.within(located{inner, c.in}, rest, trace)
		}
	}
	if t.method == "" && identifier().MatchString(typed.method) && r.inherits(c, typed.method) {
		t.method = typed.method
	}
	if t.method == "" {
		if t.method, t.index = c.methodIn(trace), ""; t.method == "" {
			return t, !identifier().MatchString(typed.method) // a display name, and not a method that is gone
		}
	}
	if c.in.isFixture(t.method) {
		t.method = ""
	}
	for _, word := range rest {
		if m := caseNumber().FindStringSubmatch(word); m != nil {
			t.index += "[" + m[1] + m[2] + "]"
		}
	}
	return t, true
}

// method returns the class's own method that a word of a log, or the name in that word, means.
func (c located) method(word, name string) string {
	if slices.Contains(c.methods, name) || c.in.annotated[name] != nil && !c.elsewhere(name) {
		return name
	}
	var fits []string
	for method := range c.in.annotated {
		if (c.in.calls(method, word) || c.in.calls(method, strings.TrimSpace(name))) && (slices.Contains(c.methods, method) || !c.elsewhere(method)) {
			fits = append(fits, method)
		}
	}
	if len(fits) != 1 {
		return ""
	}
	return fits[0]
}

// elsewhere reports whether a name is that of one of the file's classes, or of their void methods.
func (c located) elsewhere(name string) bool {
	return slices.ContainsFunc(c.in.classes, func(other class) bool { return simpleName(other.name) == name || slices.Contains(other.methods, name) })
}

// methodIn returns the class's outermost test in a stack.
func (c located) methodIn(trace string) (method string) {
	for _, m := range frame().FindAllStringSubmatch(trace, -1) {
		if name := lambda().ReplaceAllString(m[2], "$1"); m[1] == c.name && c.in.annotated[name] != nil && !c.in.isFixture(name) {
			method = name
		}
	}
	return method
}

// inherits reports whether a class may have a method from another: some test source declares it, and the class has a supertype.
func (r *repository) inherits(c located, method string) bool {
	extends := regexp.MustCompile(`\b` + regexp.QuoteMeta(simpleName(c.name)) + `\b[^{;]*(\bextends\b|\bimplements\b|:)`)
	return extends.MatchString(c.in.text) && slices.ContainsFunc(r.tests, func(f *sourceFile) bool {
		if !strings.Contains(f.text, method) {
			return false
		}
		f.parse()
		return slices.ContainsFunc(f.classes, func(other class) bool { return slices.Contains(other.methods, method) })
	})
}
