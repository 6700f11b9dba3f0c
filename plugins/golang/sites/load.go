package sites

import (
	"errors"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// standard lists the only packages outside the project whose types matter.
var standard = []string{"sync", "sync/atomic", "time", "context"}

// A loader gives types to as much code as it can without the project's dependencies.
type loader struct {
	fset     *token.FileSet
	goroot   string
	sources  map[string][]byte
	own      map[string]Package
	parsed   map[string]*ast.File
	imported map[string]*types.Package
	tested   map[string]*types.Package // with their test files, for external tests
	checking string
}

func newLoader(packages []Package, sources map[string][]byte, goroot string) *loader {
	l := &loader{
		fset: token.NewFileSet(), goroot: goroot, sources: sources, own: map[string]Package{}, parsed: map[string]*ast.File{},
		imported: map[string]*types.Package{"unsafe": types.Unsafe}, tested: map[string]*types.Package{},
	}
	for _, p := range packages {
		l.own[p.Path] = p
	}
	return l
}

func (l *loader) check(p Package) ([]*ast.File, *types.Info) {
	files := l.parse(p, true)
	info := &types.Info{Types: map[ast.Expr]types.TypeAndValue{}, Uses: map[*ast.Ident]types.Object{}, Selections: map[*ast.SelectorExpr]*types.Selection{}}
	l.checking = p.Path
	l.tested[p.Path] = l.typed(p.Path, files, info)
	return files, info
}

// typed reads the bodies of functions only if there is an info to fill.
func (l *loader) typed(importPath string, files []*ast.File, info *types.Info) *types.Package {
	config := types.Config{Importer: l, IgnoreFuncBodies: info == nil, FakeImportC: true, Error: func(error) {}}
	pkg, _ := config.Check(importPath, l.fset, files, info)
	return pkg
}

// Import implements types.Importer. After an error, go/types makes up a package and goes on.
func (l *loader) Import(importPath string) (*types.Package, error) {
	if pkg := l.tested[importPath]; pkg != nil && l.checking == importPath+"_test" {
		return pkg, nil
	}
	if _, seen := l.imported[importPath]; !seen {
		l.imported[importPath] = nil // ends a cycle
		files := l.parse(l.own[importPath], false)
		if slices.Contains(standard, importPath) {
			files = l.parseStandard(importPath)
		}
		if len(files) > 0 {
			l.imported[importPath] = l.typed(importPath, files, nil)
		}
	}
	if pkg := l.imported[importPath]; pkg != nil {
		return pkg, nil
	}
	return nil, errors.ErrUnsupported
}

func (l *loader) parse(p Package, tests bool) (files []*ast.File) {
	for _, name := range p.Files {
		name = path.Join(p.Dir, name)
		if len(l.sources[name]) == 0 || !tests && isTestFile(name) {
			continue
		}
		if _, seen := l.parsed[name]; !seen {
			file, err := parser.ParseFile(l.fset, name, l.sources[name], parser.ParseComments|parser.SkipObjectResolution)
			if err != nil {
				file = nil
			}
			l.parsed[name] = file
		}
		if file := l.parsed[name]; file != nil {
			files = append(files, file)
		}
	}
	return files
}

func (l *loader) parseStandard(importPath string) (files []*ast.File) {
	dir := filepath.Join(l.goroot, "src", importPath)
	listed, _ := build.ImportDir(dir, 0)
	for _, name := range listed.GoFiles {
		// A newer Go's syntax may parse only in part.
		if file, _ := parser.ParseFile(l.fset, filepath.Join(dir, name), nil, parser.SkipObjectResolution); file != nil {
			files = append(files, file)
		}
	}
	return files
}

func isTestFile(name string) bool { return strings.HasSuffix(name, "_test.go") }
