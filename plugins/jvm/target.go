package jvm

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"repro/plugins"
)

// Covers reports whether the targets take in a class of the module at home.
func (f Filter) Covers(home, class string) bool {
	return slices.ContainsFunc(f.Folders, func(folder string) bool { return plugins.Within(folder, home) }) ||
		slices.ContainsFunc(f.Picks, func(p Pick) bool {
			return p.Test == "" && strings.HasPrefix(class+"$", p.Class+"$") && plugins.Within(home, p.File)
		})
}

// Launched respells tests for the receipts of Parse, which have no class apart from their name, and one name for all overloads.
func Launched(tests []Test) (all []Test) {
	runs := map[string]bool{}
	for _, t := range tests {
		runs[t.Test] = runs[t.Test] || t.Why.Name == ""
	}
	listed := map[string]bool{}
	for _, t := range tests {
		if t.Why.Name == "" && listed[t.Test] {
			continue
		}
		listed[t.Test] = listed[t.Test] || t.Why.Name == ""
		t.Shadowed = t.Why.Name != "" && runs[t.Test]
		var spellings []plugins.Spelling
		for _, s := range t.Spellings {
			if t.Kind != KindJupiter && s.Prefix { // a runner of JUnit 4 names its tests as it likes
				spellings = append(spellings, plugins.Spelling{Name: t.Class + "#" + s.Name, Prefix: true, Pattern: s.Pattern})
			}
		}
		t.Spellings = spellings
		all = append(all, t)
	}
	return all
}

// Sources lists the JVM source files below some folders of the host, relative to root.
func Sources(root string, dirs ...string) (files []string) {
	for _, dir := range dirs {
		_ = filepath.WalkDir(dir, func(file string, _ fs.DirEntry, _ error) error { // a missing folder has no sources
			if rel, err := filepath.Rel(root, file); err == nil && IsTestSource(rel) {
				files = append(files, rel)
			}
			return nil
		})
	}
	return plugins.Set(files)
}

// Uncompiled reports whether a folder of the host has sources that mention @Test, and no class of any of them is compiled.
func Uncompiled(dir string, compiled func(classFile string) bool) (uncompiled bool) {
	for _, file := range Sources(dir, dir) {
		source, _ := os.ReadFile(path.Join(dir, file))
		for _, c := range declaredIn(string(source)) {
			if compiled(classFile(c.name)) {
				return false
			}
			uncompiled = uncompiled || slices.Contains(token().FindAllString(string(source), -1), "Test") && strings.Contains(string(source), "@")
		}
	}
	return uncompiled
}

// Matching returns the classes in the fork's TestDirs on the host that its Include matches.
func (f Fork) Matching() (classes []string) {
	included := matcher(f.Include)
	for _, file := range newClassPath(nil, nil).files(f.TestDirs) {
		if included(file) {
			classes = append(classes, className(file))
		}
	}
	return classes
}

// Names reports whether the fork's IncludeTests, if it has any, match one of the tests.
func (f Fork) Names(tests []string) bool {
	return len(f.IncludeTests) == 0 || slices.ContainsFunc(tests, anyExpression(f.IncludeTests))
}
