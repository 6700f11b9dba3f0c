package jvm

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"repro/lazy"
	"repro/plugins"
)

// A Kind is the framework that a test is written for.
type Kind string

// The kinds.
const (
	KindJupiter Kind = "JUnit Jupiter"
	KindJUnit4  Kind = "JUnit 4"
	KindJUnit3  Kind = "JUnit 3"
	KindTestNG  Kind = "TestNG"
)

// A Test is one test method of one concrete class. It can be kept as JSON, in a Built.Template.
type Test struct {
	// Declared has Test, Spellings and Unit, and Where once Locate has run. Why is set if the test is
	// disabled, is written so that its framework passes it over, has no engine, or is filtered out by
	// the fork's tags, engines, IncludeTests or ExcludeTests. Class patterns are left to the driver.
	plugins.Declared
	Kind Kind
	// Class is the one that its name has. Root is the one that the build tool must select: for a @Nested class, the outermost.
	Class, Root string
	// Tags holds its tags, its categories with their supertypes, or its groups.
	Tags []string `json:",omitempty"`
	// Included and Excluded say whether Root matches the fork's Include (or there is none) and Exclude.
	Included, Excluded bool
	// Source is the file that has the method, below its source folder: "pkg/Base.kt".
	Source string
	Line   int
	// RootSource is the same for Root.
	RootSource string
	// Helper, if set, is why Root need not be run itself: other tests extend it, or take it as a sample. It applies where no pattern selects Root.
	Helper plugins.Reason `json:",omitzero"`
	// Excuse, if set, is why it may leave no receipt although its class is run: a condition, or an empty list of cases.
	Excuse plugins.Reason `json:",omitzero"`
}

// Ran returns the declaration of a test whose class the tool is known to have run. Where the
// tool did not (a skipped task, a class pattern), set Why yourself, unless Why.OnPurpose.
func (t Test) Ran() plugins.Declared {
	t.Why = cmp.Or(t.Why, t.Excuse)
	return t.Declared
}

// Declare lists the tests in a fork's TestDirs, and the class files that could not be read (for Inventory.Unread).
// It uses Unit, TestDirs, ClassPath, Framework, Parameters and the filters. With no Framework, no engine is missed.
//
// With collected nil, it reads the host's folders and jars. Otherwise it reads only those
// files, which are the Result.Files of a command in a worker that collects ClassFiles.
func (f Fork) Declare(collected map[string][]byte) (tests []Test, unread []string) {
	classes := newClassPath(slices.Concat(f.TestDirs, f.ClassPath), collected)
	defer classes.close()
	d := discovery{classPath: classes, generator: f.Parameters[generatorParameter]}
	for _, dir := range f.ClassPath {
		if d.generator == "" && path.Ext(dir) != ".jar" {
			d.generator = Parameters(string(classes.file(dir, "junit-platform.properties")))[generatorParameter]
		}
	}
	included, excluded, filtered := matcher(f.Include), matcher(f.Exclude), f.filters()
	place := map[string]int{}
	own := classes.in(f.TestDirs)
	helpers := d.helpers(own)
	for _, c := range own {
		for _, t := range d.testsOf(c) {
			t.RootSource, t.Helper = sourceOf(c), helpers[c.Name]
			if t.unsure && len(f.IncludeTags)+len(f.ExcludeTags) > 0 {
				t.Excuse = cmp.Or(t.Excuse, plugins.OnPurpose("tag filter", "a library's annotation or class may carry a tag that is left out"))
			}
			t.Unit, t.Included, t.Excluded = f.Unit, len(f.Include) == 0 || included(classFile(t.Root)), excluded(classFile(t.Root))
			if !t.Why.OnPurpose {
				t.Why = cmp.Or(filtered(t.Test), t.Why, f.engineFault(t.Kind))
			}
			// An inherited @Nested class has one name under every subclass, and reports may keep only one of them.
			if i, seen := place[t.key]; !seen {
				place[t.key], tests = len(tests), append(tests, t.Test)
			} else if t.Included && !t.Excluded && t.Why.Name == "" {
				tests[i] = t.Test
			}
		}
	}
	return tests, classes.unread
}

// Locate sets each test's Where, from files that are relative to the repository. It prefers those below home.
// A test whose source is not among them keeps an empty Where: it is generated, inherited from a jar, or stale.
func Locate(tests []Test, home string, files []string) {
	byName := map[string][]string{}
	for _, file := range files {
		byName[path.Base(file)] = append(byName[path.Base(file)], file)
	}
	for i, t := range tests {
		best := 0
		for _, file := range byName[path.Base(t.Source)] {
			score := 0
			if strings.HasSuffix("/"+file, "/"+t.Source) {
				score += 2
			}
			if plugins.Within(home, file) { // Kotlin's folders need not follow its packages
				score++
			}
			if score > best {
				if best, tests[i].Where = score, file; t.Line > 0 {
					tests[i].Where = fmt.Sprint(file, ":", t.Line)
				}
			}
		}
	}
}

var parameter = lazy.MustCompile(`(?m)^\s*([^#!\s=:]+)[ \t]*[=:][ \t]*(.*?)\s*$`)

// Parameters reads the text of a junit-platform.properties.
func Parameters(text string) map[string]string {
	all := map[string]string{}
	for _, m := range parameter().FindAllStringSubmatch(text, -1) {
		all[m[1]] = m[2]
	}
	return all
}
