package cargo

import (
	"path"
	"slices"
	"strings"

	"repro/plugins"
)

// A test is one that a binary holds.
type test struct {
	Name   string   // as reports print it
	Within []string // the targets that stand for it and are not its name
}

// A chooser says which of the built tests a target means.
type chooser struct {
	filter
	binaries []binary
	named    []string
	holders  map[string]int // how many binaries have a test of each name
}

func newChooser(binaries []binary, f filter, named []string) chooser {
	c := chooser{binaries: binaries, filter: f, named: named, holders: map[string]int{}}
	for _, bin := range binaries {
		for _, name := range bin.Tests {
			c.holders[name]++
		}
	}
	// Receipts form a tree, so a name that stands for more tests must come first.
	breadth := map[string]int{}
	for _, bin := range binaries {
		chosen, _ := c.choose(bin)
		for _, t := range chosen {
			for _, typed := range t.Within {
				breadth[typed]++
			}
		}
	}
	c.named = slices.SortedStableFunc(slices.Values(named), func(a, b string) int { return breadth[b] - breadth[a] })
	return c
}

func (c chooser) nameOf(bin binary, name string) string {
	if c.holders[name] > 1 {
		return qualify(bin.File, name)
	}
	return name
}

// choose returns a binary's chosen tests by libtest's names, and the user's names that they answer to.
func (c chooser) choose(bin binary) (chosen map[string]test, named []string) {
	chosen = map[string]test{}
	for _, name := range bin.Tests {
		t, wanted := test{Name: c.nameOf(bin, name)}, len(c.named) == 0 && c.onPaths(bin, name)
		for _, typed := range c.named {
			if !c.means(typed, bin, name) {
				continue
			}
			if wanted, named = true, addOnce(named, typed); typed != t.Name {
				t.Within = append(t.Within, typed)
			}
		}
		for _, rel := range c.Paths {
			if c.Apart && c.holds(rel, bin, name) {
				t.Within = append(t.Within, groupOf(rel))
			}
		}
		if wanted {
			chosen[name] = t
		}
	}
	return chosen, named
}

func (c chooser) onPaths(bin binary, name string) bool {
	return len(c.Paths) == 0 || slices.ContainsFunc(c.Paths, func(rel string) bool { return c.holds(rel, bin, name) })
}

// holds reports whether a file or folder has a test. Modules are taken to lie where Rust looks for them by default.
func (c chooser) holds(rel string, bin binary, name string) bool {
	if plugins.Within(rel, bin.File) {
		return true
	}
	module, below := strings.CutPrefix(rel, strings.TrimPrefix(path.Dir(bin.File)+"/", "./"))
	module = strings.ReplaceAll(strings.TrimSuffix(strings.TrimSuffix(module, ".rs"), "/mod"), "/", "::")
	isRoot := func(other binary) bool { return other.File == rel }
	return below && strings.HasPrefix(strings.ReplaceAll(name, "r#", ""), module+"::") && !slices.ContainsFunc(c.binaries, isRoot)
}

// means reports whether a typed name stands for a test. If no test has that very
// name, whole parts of one will do: a function, a module, or the two together.
func (c chooser) means(typed string, bin binary, name string) bool {
	file, typed := splitName(typed)
	if name != typed && !strings.Contains("::"+name+"::", "::"+typed+"::") {
		return false
	}
	inScope := func(bin binary, name string) bool {
		return file == "" && c.onPaths(bin, name) || file != "" && c.holds(file, bin, name)
	}
	return inScope(bin, name) && (name == typed || c.holders[typed] == 0 || !slices.ContainsFunc(c.binaries, func(other binary) bool {
		return slices.Contains(other.Tests, typed) && inScope(other, typed)
	}))
}

// known lists every test as reports would print it.
func (c chooser) known() (names []string) {
	for _, bin := range c.binaries {
		for _, name := range bin.Tests {
			names = append(names, c.nameOf(bin, name))
		}
	}
	return names
}
