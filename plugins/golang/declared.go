package golang

import (
	"bytes"
	"cmp"
	"go/ast"
	"go/build/constraint"
	"go/doc"
	"go/parser"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A sourceFile is a parsed test file. Of one that does not parse it holds as much as it can.
type sourceFile struct {
	*ast.File
	name  string // as given
	dir   string // on the host
	lines *token.FileSet
	err   error
}

// A test is a function that the go command would run.
type test struct{ name, where string }

func parseFile(root, file string, source []byte) sourceFile {
	f := sourceFile{name: file, dir: filepath.Dir(filepath.Join(root, file)), lines: token.NewFileSet()}
	f.File, f.err = parser.ParseFile(f.lines, file, source, parser.ParseComments|parser.SkipObjectResolution)
	return f
}

// readPackage parses the test files in a folder of the repository.
func readPackage(root, dir string) (files []sourceFile) {
	entries, _ := os.ReadDir(filepath.Join(root, dir))
	for _, entry := range entries {
		if name := entry.Name(); strings.HasSuffix(name, "_test.go") && !ignoredName(name) {
			source, err := os.ReadFile(filepath.Join(root, dir, name))
			f := parseFile(root, path.Join(dir, name), append(source, '\n'))
			f.err = cmp.Or(err, f.err)
			files = append(files, f)
		}
	}
	return files
}

// tests lists the file's tests, fuzz targets and runnable examples.
func (f sourceFile) tests() (list []test) {
	for _, decl := range f.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && fn.Recv == nil && isTest(fn) {
			list = append(list, f.test(fn.Name.Name, fn.Pos()))
		}
	}
	for _, example := range doc.Examples(f.File) {
		if example.Output != "" || example.EmptyOutput {
			list = append(list, f.test("Example"+example.Name, example.Code.Pos()))
		}
	}
	return list
}

func (f sourceFile) test(name string, at token.Pos) test {
	return test{name, f.name + ":" + strconv.Itoa(f.lines.PositionFor(at, false).Line)}
}

func (f sourceFile) has(function string) bool {
	return slices.ContainsFunc(f.Decls, func(decl ast.Decl) bool {
		fn, ok := decl.(*ast.FuncDecl)
		return ok && fn.Recv == nil && fn.Name.Name == function
	})
}

// uses reports whether the file mentions a name other than where it is declared.
func (f sourceFile) uses(name *ast.Ident) bool {
	for n := range ast.Preorder(f.File) {
		if id, ok := n.(*ast.Ident); ok && id != name && id.Name == name.Name {
			return true
		}
	}
	return false
}

func (f sourceFile) constrained() bool {
	return slices.ContainsFunc(f.Comments, func(group *ast.CommentGroup) bool {
		return group.Pos() < f.Package && slices.ContainsFunc(group.List, func(c *ast.Comment) bool { return constraint.IsGoBuild(c.Text) })
	})
}

// declared lists the tests of the files that contain the given text. That one
// does not parse is for the compiler to explain.
func declared(root string, files []string, containing string) (names []string) {
	for _, file := range files {
		if source, err := os.ReadFile(filepath.Join(root, file)); err == nil && bytes.Contains(source, []byte(containing)) {
			for _, t := range parseFile(root, file, source).tests() {
				names = append(names, t.name)
			}
		}
	}
	return names
}

func isTest(fn *ast.FuncDecl) bool {
	name := fn.Name.Name
	if name == "TestMain" {
		return takes(fn, "T")
	}
	for _, prefix := range []string{"Test", "Fuzz"} {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			first, _ := utf8.DecodeRuneInString(rest)
			return !unicode.IsLower(first)
		}
	}
	return false
}

// takes reports whether fn's one parameter points to a type of the given name.
func takes(fn *ast.FuncDecl, typeName string) bool {
	found := false
	ast.Inspect(fn.Type.Params, func(n ast.Node) bool {
		if star, ok := n.(*ast.StarExpr); ok {
			sel, qualified := star.X.(*ast.SelectorExpr)
			id, bare := star.X.(*ast.Ident)
			found = qualified && sel.Sel.Name == typeName || bare && id.Name == typeName
		}
		return true
	})
	return found
}
