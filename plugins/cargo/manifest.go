package cargo

import (
	"cmp"
	"os"
	"path"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"repro/plugins"
)

const manifestName = "Cargo.toml"

// A manifest is the part of a Cargo.toml that detection needs.
type manifest struct {
	Package   *struct{ Name, Workspace string }
	Workspace *struct{ Members, Exclude []string }
	Lib       target
	Bin       []target
	Test      []target
	Bench     []target
	Example   []target
}

type target struct {
	Name, Path             string
	Test, Doctest, Harness *bool
}

func is(flag *bool, byDefault bool) bool { return flag == nil && byDefault || flag != nil && *flag }

// A crate is a folder with a manifest: a package, the root of a workspace, or both.
type crate struct {
	manifest
	dir        string
	uses       []string // the folders of its path dependencies
	registries bool
	files      []string // its Rust sources
	root       *crate   // nil if cargo would refuse it, as a stranger within a workspace
	scanned    *scan
}

// An index holds a repository's crates by folder.
type index struct {
	root   string
	crates map[string]*crate
	sorted []*crate
}

func newIndex(root string, files []string) *index {
	x := &index{root: root, crates: map[string]*crate{}}
	for _, file := range files {
		if path.Base(file) == manifestName {
			c := readCrate(root, path.Dir(file))
			x.crates[c.dir], x.sorted = c, append(x.sorted, c)
		}
	}
	slices.SortFunc(x.sorted, func(a, b *crate) int { return cmp.Compare(a.dir, b.dir) })
	for _, file := range files {
		if path.Ext(file) != ".rs" {
			continue
		}
		if c := x.around(path.Dir(file)); c != nil {
			c.files = append(c.files, file)
		}
	}
	for _, c := range x.sorted {
		slices.Sort(c.files) // for flagsFor, which searches them
		if x.rootOf(c) == c {
			x.enrol(c, c)
		}
	}
	return x
}

func readCrate(root, dir string) *crate {
	c := &crate{dir: dir}
	data, err := os.ReadFile(path.Join(root, dir, manifestName))
	var tables map[string]any
	if err != nil || toml.Unmarshal(data, &tables) != nil || toml.Unmarshal(data, &c.manifest) != nil {
		// It passes for a package, so that cargo gets to say what is wrong with it.
		c.Package = &struct{ Name, Workspace string }{Name: path.Base(dir)}
	}
	delete(tables, "lib")
	delete(tables, "patch")
	c.findDependencies(tables)
	return c
}

// findDependencies looks through all tables, since each platform and kind of dependency has its own.
func (c *crate) findDependencies(table map[string]any) {
	for key, value := range table {
		switch value := value.(type) {
		case map[string]any:
			c.findDependencies(value)
		case string:
			if c.registries = c.registries || key == "registry"; key == "path" {
				c.uses = append(c.uses, path.Join(c.dir, value))
			}
		}
	}
}

// around returns the nearest crate at or above dir, or nil.
func (x *index) around(dir string) *crate {
	if dir, ok := plugins.Upwards(dir, func(dir string) bool { return x.crates[dir] != nil }); ok {
		return x.crates[dir]
	}
	return nil
}

// rootOf returns the crate that cargo takes for the root of c's workspace.
func (x *index) rootOf(c *crate) *crate {
	if c.Package != nil && c.Package.Workspace != "" {
		return x.crates[path.Join(c.dir, c.Package.Workspace)]
	}
	dir, ok := plugins.Upwards(c.dir, func(dir string) bool {
		above := x.crates[dir]
		return above != nil && above.Workspace != nil && (above == c || !above.excludes(c.dir))
	})
	if !ok {
		return c
	}
	return x.crates[dir]
}

func (c *crate) excludes(dir string) bool {
	holds := func(entry string) bool { return plugins.Within(path.Join(c.dir, entry), dir) }
	return slices.ContainsFunc(c.Workspace.Exclude, holds) && !slices.ContainsFunc(c.Workspace.Members, func(entry string) bool {
		return path.Clean(entry) != "." && holds(entry)
	})
}

// enrol makes c a member of root's workspace, and with it those that it lists or depends on.
func (x *index) enrol(root, c *crate) {
	if c == nil || c.root != nil || x.rootOf(c) != root {
		return
	}
	c.root = root
	for _, dir := range c.uses {
		x.enrol(root, x.crates[dir])
	}
	if c.Workspace == nil {
		return
	}
	for _, pattern := range c.Workspace.Members {
		for _, other := range x.sorted {
			if ok, _ := path.Match(path.Join(plugins.Literal(c.dir), pattern), other.dir); ok {
				x.enrol(root, other)
			}
		}
	}
}

// selectionOf returns the selection that builds just the chosen members of a workspace.
func (x *index) selectionOf(root *crate, chosen []*crate) (sel selection) {
	for _, c := range x.sorted {
		if c.root != root {
			continue
		}
		if sel.Registries = sel.Registries || c.registries; c.Package != nil && !slices.Contains(chosen, c) {
			sel.Exclude = append(sel.Exclude, c.Package.Name)
		}
	}
	return sel
}

// ownHarness names the targets that `cargo test` runs and that do not use libtest.
func (c *crate) ownHarness() (names []string) {
	for _, kind := range []struct {
		name    string
		targets []target
		tested  bool
	}{{"lib", []target{c.Lib}, true}, {"bin", c.Bin, true}, {"test", c.Test, true}, {"bench", c.Bench, false}, {"example", c.Example, false}} {
		for _, t := range kind.targets {
			if is(t.Test, kind.tested) && !is(t.Harness, true) {
				names = append(names, kind.name+" "+cmp.Or(t.Name, c.Package.Name))
			}
		}
	}
	return names
}
