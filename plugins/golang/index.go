package golang

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	gomodule "golang.org/x/mod/module"

	"repro/plugins"
)

// An index knows where a repository's modules and tests are.
type index struct {
	root    string
	files   map[string]bool
	tests   map[string][]string // folder to its _test.go files
	modules map[string]*modfile.File
}

func newIndex(root string, files []string) *index {
	x := &index{root: root, files: map[string]bool{}, tests: map[string][]string{}, modules: map[string]*modfile.File{}}
	for _, file := range files {
		dir, name := path.Dir(file), path.Base(file)
		switch {
		case strings.HasSuffix(name, "_test.go") && !ignoredName(name):
			x.tests[dir] = append(x.tests[dir], file)
		case name == "go.mod":
			data, _ := os.ReadFile(filepath.Join(root, file))
			// A go.mod that does not parse is for the go command to explain.
			x.modules[dir], _ = modfile.ParseLax(file, data, nil)
		case name == "go.work" || name == "modules.txt":
			x.files[file] = true
		}
	}
	return x
}

func ignoredName(name string) bool { return name[0] == '_' || name[0] == '.' }

// below lists the folders with tests that the pattern dir/... matches, across modules.
func (x *index) below(dir string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(x.tests)), func(candidate string) bool {
		return !plugins.Visible(dir, candidate, ignoredName) || x.ignores(candidate) && !x.ignores(dir)
	})
}

// ignores reports whether an ignore line of go.mod names a folder: from the module's root if it starts with ./, or else at any depth.
func (x *index) ignores(dir string) bool {
	top, ok := x.moduleOf(dir)
	if !ok || x.modules[top] == nil {
		return false
	}
	rel, _ := filepath.Rel(top, dir)
	return slices.ContainsFunc(x.modules[top].Ignore, func(line *modfile.Ignore) bool {
		at := strings.Index("/"+rel+"/", path.Clean("/"+line.Path)+"/")
		return at == 0 || at > 0 && !strings.HasPrefix(line.Path, "./")
	})
}

func (x *index) moduleOf(dir string) (string, bool) {
	return plugins.Upwards(dir, func(dir string) bool { _, ok := x.modules[dir]; return ok })
}

func (x *index) modulePath(dir string) string {
	if f := x.modules[dir]; f != nil && f.Module != nil {
		return f.Module.Mod.Path
	}
	return ""
}

func (x *index) module(dir string) module {
	m := module{Dir: dir, Path: x.modulePath(dir)}
	top, inWorkspace := plugins.Upwards(dir, func(dir string) bool { return x.files[path.Join(dir, "go.work")] })
	if inWorkspace {
		data, _ := os.ReadFile(filepath.Join(x.root, top, "go.work"))
		work, err := modfile.ParseWork("go.work", data, nil)
		m.Apart = err == nil && !slices.ContainsFunc(work.Use, func(use *modfile.Use) bool { return path.Join(top, use.Path) == dir })
	}
	if inWorkspace = inWorkspace && !m.Apart; !inWorkspace {
		top = dir
	}
	vendored := x.files[path.Join(top, "vendor/modules.txt")]
	m.Fetch = !vendored && (inWorkspace || x.modules[dir] != nil && len(x.modules[dir].Require) > 0)
	return m
}

// unit names a package in reports.
func (x *index) unit(dir string) string {
	if dir != "." {
		return dir
	}
	name := lastName(x.modulePath(dir))
	if _, taken := x.tests[name]; taken {
		return "."
	}
	return name
}

// lastName is an import path's last element that is not a major version.
func lastName(importPath string) string {
	if prefix, major, ok := gomodule.SplitPathVersion(importPath); ok && strings.HasPrefix(major, "/") {
		importPath = prefix
	}
	return path.Base(importPath)
}

// dirOfImport maps an import path to its folder, through the longest module path that fits.
func (x *index) dirOfImport(importPath string) (dir string, ok bool) {
	longest := 0
	for _, moduleDir := range slices.Sorted(maps.Keys(x.modules)) {
		prefix := x.modulePath(moduleDir)
		if rest, fits := strings.CutPrefix(importPath+"/", prefix+"/"); fits && len(prefix) > longest {
			dir, longest = path.Join(moduleDir, rest), len(prefix)
		}
	}
	return dir, longest > 0
}
