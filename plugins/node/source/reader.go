package source

import (
	"cmp"
	"slices"

	"repro/lazy"

	"github.com/tdewolff/parse/v2/js"
)

// A reader follows the code that runs while a file's tests are collected.
type reader struct {
	names *names
	lines lines
	file  File
}

// A context is what a test inherits from the code around it.
type context Test

func (r *reader) block(statements []js.IStmt, c context) {
	for _, statement := range statements {
		if s, ok := statement.(*js.ExprStmt); ok && r.declaration(s.Value, c) {
			continue
		}
		if s, ok := statement.(*js.BlockStmt); ok {
			r.block(s.List, c)
			continue
		}
		r.file.Delegates = r.file.Delegates || !c.Focused && c.Skip == "" && callsHelper(statement)
		inner := c
		inner.Unsure = true
		js.Walk(search{r, inner}, statement)
		// Tests after an early return under a condition may not exist. Those after a plain one are lost by mistake.
		if _, plain := statement.(*js.ReturnStmt); !plain {
			js.Walk(returns{&c.Unsure}, statement)
		}
	}
}

var notHelper = lazy.MustCompile(`^((before|after|around)(All|Each)|require)$`)

func callsHelper(statement js.IStmt) bool {
	if s, ok := statement.(*js.ExprStmt); ok {
		if call, ok := s.Value.(*js.CallExpr); ok {
			name, plain := call.X.(*js.Var)
			return plain && !notHelper().Match(name.Data)
		}
	}
	return false
}

// declaration reads a call of test or describe, and reports whether it was one.
func (r *reader) declaration(node js.INode, c context) bool {
	call, ok := node.(*js.CallExpr)
	if !ok {
		return false
	}
	f := r.names.resolve(call.X)
	if f.kind != test && f.kind != group || f.awaits != "" || len(call.Args.List) == 0 {
		r.names.resolve(call) // it may load a module
		return false
	}
	title := titleOf(call.Args.List[0].Value)
	if f.each {
		title = title.formatted()
	}
	var body js.IExpr
	for _, arg := range call.Args.List[1:] {
		if options, ok := arg.Value.(*js.ObjectExpr); ok {
			f = withOptions(f, options)
		} else if body == nil {
			body = arg.Value
		}
	}
	c.Titles, c.Line = append(slices.Clip(c.Titles), title), r.lines.find(title)
	// The runners differ in what they make of an empty title.
	c.Skip, c.Focused, c.Unsure = cmp.Or(c.Skip, f.skip), c.Focused || f.focus != "", c.Unsure || f.unsure || title == ""
	if f.focus != "" && r.file.Focus == "" && c.Skip == "" {
		r.file.Focus, r.file.FocusLine = f.focus, c.Line
	}
	if f.kind == test {
		if body == nil && len(call.Args.List) == 1 && !call.Args.List[0].Rest {
			c.Skip = cmp.Or(c.Skip, "todo")
		}
		r.file.Tests = append(r.file.Tests, Test(c))
	} else if statements, ok := bodyOf(body); ok {
		r.block(statements, c)
	}
	return true
}

// withOptions applies Vitest's { skip: true } and its like.
func withOptions(f function, options *js.ObjectExpr) function {
	for _, p := range options.List {
		if value, ok := p.Value.(*js.LiteralExpr); ok && value.TokenType == js.TrueToken && p.Name != nil {
			if name := string(p.Name.Literal.Data); name == "skip" || name == "todo" || name == "only" {
				f = f.member(name)
			}
		}
	}
	return f
}

func bodyOf(node js.INode) ([]js.IStmt, bool) {
	switch f := node.(type) {
	case *js.ArrowFunc:
		// The parser makes a return of an expression body.
		if len(f.Body.List) == 1 {
			if s, ok := f.Body.List[0].(*js.ReturnStmt); ok && s.Value != nil {
				return []js.IStmt{&js.ExprStmt{Value: s.Value}}, true
			}
		}
		return f.Body.List, true
	case *js.FuncDecl:
		return f.Body.List, true
	case *js.MethodDecl:
		return f.Body.List, true
	}
	return nil, false
}

// search finds the declarations within loops, conditions and functions.
type search struct {
	*reader
	context context
}

func (s search) Enter(node js.INode) js.IVisitor {
	if s.declaration(node, s.context) {
		return nil
	}
	if statements, ok := bodyOf(node); ok {
		s.context.Helper = true
		s.block(statements, s.context)
		return nil
	}
	switch n := node.(type) {
	case *js.VarDecl:
		for _, element := range n.List {
			s.names.declare(element)
		}
	case *js.CallExpr:
		if dot, ok := n.X.(*js.DotExpr); ok && len(n.Args.List) > 0 && (dot.Y.String() == "forEach" || dot.Y.String() == "map") {
			if statements, ok := bodyOf(n.Args.List[0].Value); ok {
				s.block(statements, s.context)
				return nil
			}
		}
	}
	return s
}

func (search) Exit(js.INode) {}

// returns notes a return from the function in which it starts.
type returns struct{ found *bool }

func (r returns) Enter(node js.INode) js.IVisitor {
	if _, nested := bodyOf(node); nested {
		return nil
	}
	if _, ok := node.(*js.ReturnStmt); ok {
		*r.found = true
	}
	return r
}

func (returns) Exit(js.INode) {}
