package gradle

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"repro/plugins"
	"repro/plugins/jvm"
)

// A task is a Test task as read.gradle describes it.
type task struct {
	jvm.Fork
	Left                  []string // the class files that its patterns leave out
	Matching, NotMatching []string // its filter, in the syntax of --tests
	Reason                string   // why it must run through Gradle, if it must
	// These come from declare.gradle.
	Reports string // the folder of its XML reports, if it writes any
	NoTask  bool   // it is a source set that no task runs
}

func (t task) fork(root string) jvm.Fork {
	f := t.Fork
	f.Home, _ = filepath.Rel(root, f.Home)
	if len(t.Left) > 0 {
		f.Exclude = []string{"%regex[" + strings.Join(each(t.Left, regexp.QuoteMeta), "|") + "]"}
	}
	f.IncludeTests, f.ExcludeTests = each(t.Matching, testPattern), each(t.NotMatching, testPattern)
	// Gradle adds these as it starts a worker.
	f.Args = append([]string{"-Dorg.gradle.test.worker=1"}, f.Args...)
	if !slices.ContainsFunc(f.Args, func(arg string) bool { return strings.HasPrefix(arg, "-Xmx") }) {
		f.Args = append(f.Args, "-Xmx512m")
	}
	if t.Reason != "" {
		f.Delegated = plugins.Pack(t.Reason)
	}
	return f
}

func each(words []string, change func(string) string) (changed []string) {
	for _, word := range words {
		changed = append(changed, change(word))
	}
	return changed
}

// testPattern turns a pattern of Gradle's into an expression for "pkg.Class#method",
// which Go and Java read alike. One that starts with a capital lacks the package.
func testPattern(pattern string) string {
	expression := strings.NewReplacer(`\*`, `.*`, `\.`, `[.#]`).Replace(regexp.QuoteMeta(pattern)) + `(?:[#$].*)?`
	if strings.IndexFunc(pattern, unicode.IsUpper) == 0 {
		return `(?:.*\.)?` + expression
	}
	return expression
}

// admits reports whether a fork's filter lets a test run.
func admits(f jvm.Fork, test string) bool { return admitter(f)(test) }

// admitter is admits for many tests.
func admitter(f jvm.Fork) func(test string) bool {
	anyOf := func(expressions []string) *regexp.Regexp {
		return regexp.MustCompile("^(?:" + strings.Join(expressions, "|") + ")$") // testPattern quoted them
	}
	included, excluded := anyOf(f.IncludeTests), anyOf(f.ExcludeTests)
	return func(test string) bool {
		name := jvm.Method(test)
		return (len(f.IncludeTests) == 0 || included.MatchString(name)) && (len(f.ExcludeTests) == 0 || !excluded.MatchString(name))
	}
}
