package golang

import (
	"bytes"
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"
)

// declared lists the tests, fuzz targets and runnable examples of the files
// that contain the given text. It reads as much as it can of a file that does
// not parse, since the compiler explains that better.
func declared(root string, files []string, containing string) (names []string) {
	for _, file := range files {
		source, err := os.ReadFile(filepath.Join(root, file))
		if err != nil || !bytes.Contains(source, []byte(containing)) {
			continue
		}
		f, _ := parser.ParseFile(token.NewFileSet(), file, source, parser.ParseComments|parser.SkipObjectResolution)
		for _, decl := range f.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && fn.Recv == nil && isTest(fn) {
				names = append(names, fn.Name.Name)
			}
		}
		for _, example := range doc.Examples(f) {
			if example.Output != "" || example.EmptyOutput {
				names = append(names, "Example"+example.Name)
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
