package sites

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"time"
)

// traits are what a statement does itself, apart from its nested blocks.
type traits struct {
	syncs, calls, shares, clock bool
	limit                       time.Duration
	blocks                      []block
}

// A block is a list of statements nested in another.
type block struct {
	list     []ast.Stmt
	from, to token.Pos
	literal  bool // a function's body
}

var (
	timerCalls = strings.Fields(`time.Sleep time.After time.AfterFunc time.NewTimer time.NewTicker time.Tick context.WithTimeout
		context.WithDeadline context.WithTimeoutCause context.WithDeadlineCause`)
	clockCalls = append(strings.Fields("time.Now time.Since time.Until"), timerCalls...)
	syncCalls  = append(strings.Fields("time.Stop time.Reset context.Done context.Err context.Cause context.AfterFunc"), timerCalls...)
	// syncNames stand in where the type is a dependency's.
	syncNames = strings.Fields(`Lock Unlock RLock RUnlock TryLock TryRLock Wait Done Signal Broadcast Go Load Store Swap CompareAndSwap
		LoadOrStore Acquire Release cancel`)
)

func (f facts) traitsOf(root ast.Node) (t traits) {
	var visit func(ast.Node) bool
	walk := func(n ast.Node) {
		if n != nil {
			ast.Inspect(n, visit)
		}
	}
	condition := func(n ast.Node) { t.shares = t.shares || n != nil && f.readsShared(n) }
	clause := func(colon token.Pos, body []ast.Stmt, end token.Pos) {
		t.blocks = append(t.blocks, block{list: body, from: colon + 1, to: end})
	}
	units := map[ast.Expr]bool{} // constants that are scaled by a variable, and so are no limit
	visit = func(n ast.Node) bool {
		if e, ok := n.(ast.Expr); ok && f.Types[e].Value != nil {
			if tv := f.Types[e]; typeName(tv.Type) == "time.Duration" {
				if d, _ := constant.Int64Val(constant.ToInt(tv.Value)); d > 0 {
					if t.clock = true; !units[e] {
						t.limit = max(t.limit, time.Duration(d))
					}
				}
			}
			return false
		}
		switch n := n.(type) {
		case *ast.FuncLit:
			t.blocks = append(t.blocks, block{n.Body.List, n.Body.Pos(), n.Body.End(), true})
			return false
		case *ast.BlockStmt:
			if hasClauses(n) {
				return true
			}
			t.blocks = append(t.blocks, block{list: n.List, from: n.Pos(), to: n.End()})
			return false
		case *ast.CaseClause:
			for _, e := range n.List {
				condition(e)
				walk(e)
			}
			clause(n.Colon, n.Body, n.End())
			return false
		case *ast.CommClause:
			walk(n.Comm)
			clause(n.Colon, n.Body, n.End())
			return false
		case *ast.GoStmt, *ast.SendStmt, *ast.SelectStmt:
			t.syncs = true
		case *ast.UnaryExpr:
			t.syncs = t.syncs || n.Op == token.ARROW
		case *ast.BinaryExpr:
			if n.Op == token.MUL || n.Op == token.QUO || n.Op == token.REM {
				units[n.X], units[n.Y] = true, true
			}
		case *ast.CallExpr:
			f.call(n, &t)
		case *ast.RangeStmt:
			switch f.underlying(n.X).(type) {
			case *types.Chan:
				t.syncs = true
			case *types.Signature:
				t.calls = true
			}
			condition(n.X)
		case *ast.IfStmt:
			condition(n.Init)
			condition(n.Cond)
		case *ast.ForStmt:
			condition(n.Cond)
		case *ast.SwitchStmt:
			condition(n.Init)
			condition(n.Tag)
		case *ast.TypeSwitchStmt:
			condition(n.Assign)
		case *ast.AssignStmt:
			t.shares = t.shares || slices.ContainsFunc(n.Lhs, f.shared)
		case *ast.IncDecStmt:
			t.shares = t.shares || f.shared(n.X)
		}
		return true
	}
	walk(root)
	return t
}

func hasClauses(b *ast.BlockStmt) bool {
	if len(b.List) > 0 {
		switch b.List[0].(type) {
		case *ast.CaseClause, *ast.CommClause:
			return true
		}
	}
	return false
}

func (f facts) call(call *ast.CallExpr, t *traits) {
	if f.Types[call.Fun].IsType() {
		return
	}
	name := calleeName(call)
	switch callee := f.Uses[name].(type) {
	case *types.Builtin:
		t.syncs = t.syncs || name.Name == "close"
		t.shares = t.shares || len(call.Args) > 0 && slices.Contains([]string{"delete", "clear", "copy"}, name.Name)
		return
	case *types.Func:
		if pkg := callee.Pkg(); pkg != nil {
			full := pkg.Path() + "." + name.Name
			if recv := callee.Signature().Recv(); recv == nil || typeName(recv.Type()) != "time.Time" { // Time.After only compares
				t.syncs = t.syncs || pkg.Path() == "sync" || pkg.Path() == "sync/atomic" || slices.Contains(syncCalls, full)
				t.clock = t.clock || slices.Contains(clockCalls, full)
			}
		}
	default:
		t.syncs = t.syncs || strings.HasPrefix(typeName(f.Types[call.Fun].Type), "context.Cancel") ||
			name != nil && f.underlying(call.Fun) == nil && slices.Contains(syncNames, name.Name)
	}
	t.calls = true
}

// underlying is nil where the type is unknown.
func (f facts) underlying(e ast.Expr) types.Type {
	if t := f.Types[e].Type; t != nil && t.Underlying() != types.Typ[types.Invalid] {
		return t.Underlying()
	}
	return nil
}

func typeName(t types.Type) string {
	if named, ok := types.Unalias(t).(*types.Named); ok && named.Obj().Pkg() != nil {
		return named.Obj().Pkg().Path() + "." + named.Obj().Name()
	}
	return ""
}

func (f facts) readsShared(root ast.Node) bool {
	for n := range ast.Preorder(root) {
		if e, ok := n.(ast.Expr); ok && f.shared(e) {
			return true
		}
	}
	return false
}

// shared reports whether another goroutine may reach the memory that an expression names.
func (f facts) shared(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		v, ok := f.Uses[e].(*types.Var)
		return ok && (f.captured[v] || v.Pkg() != nil && v.Parent() == v.Pkg().Scope())
	case *ast.StarExpr:
		return !f.Types[e].IsType()
	case *ast.IndexExpr:
		switch f.underlying(e.X).(type) {
		case *types.Array, *types.Basic, *types.Signature:
			return f.shared(e.X)
		}
		return !f.Types[e].IsType()
	case *ast.SelectorExpr:
		if s := f.Selections[e]; s != nil {
			return s.Kind() == types.FieldVal && (s.Indirect() || f.shared(e.X))
		}
		if x, ok := e.X.(*ast.Ident); ok {
			if _, qualified := f.Uses[x].(*types.PkgName); qualified {
				return f.shared(e.Sel)
			}
		}
		return true
	}
	return false
}
