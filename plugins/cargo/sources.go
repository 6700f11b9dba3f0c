package cargo

import (
	"cmp"
	"os"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"repro/lazy"
	"repro/plugins"
)

// A scan is what a package's sources suggest. Macros make it a guess, which only
// decides whether a target is this driver's. The built executables list the real tests.
type scan struct {
	texts     []string
	functions []string   // those with a test attribute
	declared  [][]string // the same, for each text
	hasTests  bool
	makesUp   bool // macros or a build script may give tests names that no source holds
}

var (
	testFunction = lazy.MustCompile(`(?s)#\[(?:\w+::)*\w*(?:test|quickcheck)\w*\b.*?\bfn\s+([\pL\pN_#]*)`)
	testOnly     = lazy.MustCompile(`#!?\[cfg\w*\(.*\btest\b`)
	makesUpNames = lazy.MustCompile(`\b(?:fn|mod) +\[<|include!\s*\(\s*concat!|#\[test_resources\(`)
)

func (x *index) scan(c *crate) *scan {
	if c.scanned != nil {
		return c.scanned
	}
	s := &scan{texts: make([]string, len(c.files)), declared: make([][]string, len(c.files))}
	var reading sync.WaitGroup
	for first, readers := 0, runtime.GOMAXPROCS(0); first < readers; first++ {
		reading.Go(func() {
			for i := first; i < len(c.files); i += readers {
				data, _ := os.ReadFile(path.Join(x.root, c.files[i])) // the compiler reports one that cannot be read
				s.texts[i] = string(data)
				for _, m := range testFunction().FindAllStringSubmatch(s.texts[i], -1) {
					s.declared[i] = append(s.declared[i], m[1])
				}
			}
		})
	}
	reading.Wait()
	for i, text := range s.texts {
		s.hasTests = s.hasTests || len(s.declared[i]) > 0 || plugins.Within(path.Join(c.dir, "tests"), c.files[i]) || testOnly().MatchString(text)
		s.declared[i] = slices.DeleteFunc(s.declared[i], func(name string) bool { return name == "" }) // a macro supplies it
		s.functions = append(s.functions, s.declared[i]...)
		s.makesUp = s.makesUp || (strings.Contains(text, "[<") || strings.Contains(text, "include!") || strings.Contains(text, "test_resources")) &&
			makesUpNames().MatchString(text)
	}
	c.scanned = s
	return s
}

// mentions reports whether a word stands where a test or its module could be declared, also by a macro.
func (s *scan) mentions(word string) bool {
	place := regexp.MustCompile(`(?m)(?:\bfn |\bmod |[({\[,;]|^)\s*` + regexp.QuoteMeta(word) + `(?:[^\pL\pN_]|$)`)
	return slices.ContainsFunc(s.texts, func(text string) bool { return strings.Contains(text, word) && place.MatchString(text) })
}

// fit says how well a name fits the sources. It is 0 if no test can have it.
func (s *scan) fit(name string) (score int) {
	parts := strings.Split(name, "::")
	switch {
	case slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(s.functions, part) }):
		score = 2
	case !s.hasTests || len(parts) == 1 && name != strings.ToLower(name): // more likely another language's
		return 0
	case s.mentions(parts[len(parts)-1]):
		score = 2
	case s.makesUp:
		score = 1
	default:
		return 0
	}
	for _, part := range parts[:len(parts)-1] {
		if s.mentions(part) {
			score += 2
		}
	}
	return score
}

// hasDoctests reports whether `cargo test` would run examples from the library's documentation.
func (x *index) hasDoctests(c *crate) bool {
	lib := path.Join(c.dir, cmp.Or(c.Lib.Path, "src/lib.rs"))
	if !is(c.Lib.Doctest, true) || !slices.Contains(c.files, lib) {
		return false
	}
	for i, text := range x.scan(c).texts {
		if plugins.Within(path.Dir(lib), c.files[i]) && holdsExample(text) {
			return true
		}
	}
	return false
}

var rustFence = lazy.MustCompile(`^$|\b(?:rust|no_run|should_panic|compile_fail|ignore|edition\d+|test_harness)\b`)

// holdsExample looks for Rust code in doc comments. It assumes some in documentation that comes from another file.
func holdsExample(source string) bool {
	fenced, block, blank := false, false, false
	for line := range strings.Lines(source) {
		line = strings.TrimSpace(line)
		block = block || strings.HasPrefix(line, "/**") || strings.HasPrefix(line, "/*!")
		doc := strings.TrimPrefix(line, "* ")
		switch {
		case strings.HasPrefix(line, "///") || strings.HasPrefix(line, "//!"):
			doc = line[3:]
		case strings.HasPrefix(line, "#") && strings.Contains(line, "doc") && (strings.Contains(line, "include_str!") || strings.Contains(line, "```")):
			return true
		case !block:
			fenced, blank = false, false
			continue
		}
		block = block && !strings.Contains(line, "*/")
		text := strings.TrimSpace(doc)
		if strings.HasPrefix(text, "```") || strings.HasPrefix(text, "~~~") {
			if fenced = !fenced; fenced && rustFence().MatchString(strings.TrimLeft(text, "`~ ")) {
				return true
			}
		} else if !fenced && blank && strings.HasPrefix(doc, "     ") { // an indented block is Rust too
			return true
		}
		blank = text == ""
	}
	return false
}
