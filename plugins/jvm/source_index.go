package jvm

import (
	"os"
	"path"
	"slices"
	"strings"

	"repro/plugins/jvm/classfile"
)

// A sourceIndex holds a repository's Java and Kotlin files by their last names.
type sourceIndex struct {
	root   string
	byName map[string][]string
}

func newSourceIndex(root string, files []string) sourceIndex {
	s := sourceIndex{root, map[string][]string{}}
	for _, file := range files {
		if ext := path.Ext(file); ext == ".java" || ext == ".kt" {
			s.byName[path.Base(file)] = append(s.byName[path.Base(file)], file)
		}
	}
	return s
}

// find returns the source of a class that was built at a path: the nearest file with the right name and package.
func (s sourceIndex) find(c *classfile.Class, builtAt string) (source string) {
	var best []int
	for _, file := range s.byName[c.SourceFile] {
		// Folders need not follow packages.
		if near := nearness(file, builtAt); slices.Compare(near, best) > 0 && s.packageOf(file) == packageOf(c.Name) {
			source, best = file, near
		}
	}
	return source
}

func (s sourceIndex) packageOf(file string) string {
	text, _ := os.ReadFile(path.Join(s.root, file))
	return packageIn(string(text))
}

// nearness ranks a source by its module, then by whether both are tests or neither, and then by a short path, as java is beside java11.
func nearness(file, builtAt string) []int {
	shared := 0
	for shared < min(len(file), len(builtAt)) && file[shared] == builtAt[shared] {
		shared++
	}
	alike := 0
	if strings.Contains(file[shared:], "/test/") == (strings.Contains(builtAt[shared:], "/test/") || strings.Contains(builtAt[shared:], "/test-classes/")) {
		alike = 1
	}
	return []int{strings.Count(file[:shared], "/"), alike, -len(file)}
}
