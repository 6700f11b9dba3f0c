package sites

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

// facts are what placing a site needs to know of its whole package.
type facts struct {
	*types.Info
	captured map[types.Object]bool // variables that a function literal uses from outside
	started  map[string]bool       // the names of functions that go statements call
	linked   map[string]bool       // those of go:linkname directives
}

func survey(files []*ast.File, info *types.Info) facts {
	f := facts{info, map[types.Object]bool{}, map[string]bool{}, map[string]bool{}}
	for _, file := range files {
		ast.PreorderStack(file, nil, func(n ast.Node, stack []ast.Node) bool {
			switch n := n.(type) {
			case *ast.GoStmt:
				if name := calleeName(n.Call); name != nil {
					f.started[name.Name] = true
				}
			case *ast.Ident:
				if v, ok := info.Uses[n].(*types.Var); ok && !v.IsField() && slices.ContainsFunc(stack, func(around ast.Node) bool {
					_, literal := around.(*ast.FuncLit)
					return literal && v.Pos() < around.Pos()
				}) {
					f.captured[v] = true
				}
			}
			return true
		})
		for _, group := range file.Comments {
			for _, c := range group.List {
				if strings.HasPrefix(c.Text, "//go:linkname") {
					if words := strings.Fields(c.Text); len(words) > 1 {
						f.linked[words[1]] = true
					}
				}
			}
		}
	}
	return f
}

// delicate reports whether a function may run where the scheduler must not be called.
// That includes the callers of linked functions, such as the runtime's procPin.
func (f facts) delicate(fn *ast.FuncDecl) bool {
	if fn.Doc != nil && slices.ContainsFunc(fn.Doc.List, func(c *ast.Comment) bool {
		return strings.HasPrefix(c.Text, "//go:nosplit") || strings.HasPrefix(c.Text, "//go:norace")
	}) {
		return true
	}
	if len(f.linked) > 0 {
		for n := range ast.Preorder(fn) {
			if name, ok := n.(*ast.Ident); ok && f.linked[name.Name] {
				return true
			}
		}
	}
	return false
}

func calleeName(call *ast.CallExpr) *ast.Ident { return lastName(call.Fun) }

// lastName returns the name of a function or type, without package, receiver, pointer or type arguments.
func lastName(e ast.Expr) *ast.Ident {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return e
	case *ast.SelectorExpr:
		return e.Sel
	case *ast.StarExpr:
		return lastName(e.X)
	case *ast.IndexExpr:
		return lastName(e.X)
	case *ast.IndexListExpr:
		return lastName(e.X)
	}
	return nil
}
