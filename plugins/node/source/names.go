package source

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tdewolff/parse/v2/js"
)

type kind int

const (
	other kind = iota
	module
	test
	group
)

// A function is one of the runner's, with the modifiers that were applied to it.
type function struct {
	kind kind
	name string // as exported
	// awaits is the modifier that must be called first, such as "each".
	awaits      string
	skip, focus string
	each        bool
	unsure      bool // its table may be empty
}

var exported = map[string]function{
	"test": {kind: test}, "it": {kind: test}, "describe": {kind: group}, "suite": {kind: group},
	"xtest": {kind: test, skip: "xtest"}, "xit": {kind: test, skip: "xit"}, "xdescribe": {kind: group, skip: "xdescribe"},
	"fit": {kind: test, focus: "fit"}, "fdescribe": {kind: group, focus: "fdescribe"},
}

func export(name string) function {
	f := exported[name]
	f.name = name
	return f
}

func (f function) member(name string) function {
	switch {
	case f.kind == module:
		return export(name)
	case f.kind == other:
	case name == "only":
		f.focus = f.name + ".only"
	case name == "skip" || name == "todo":
		f.skip = name
	case name == "describe" || name == "suite":
		return export(name)
	case slices.Contains([]string{"each", "for", "skipIf", "runIf", "extend"}, name):
		f.awaits = name
	case !slices.Contains([]string{"concurrent", "sequential", "shuffle", "fails", "failing"}, name):
		return function{}
	}
	return f
}

// applied returns what the call of a modifier gives. filled tells whether its table has a row.
func (f function) applied(filled bool) function {
	switch f.awaits {
	case "":
		return function{}
	case "each", "for":
		f.each, f.unsure = true, !filled
	}
	f.awaits = ""
	return f
}

// names knows which of a file's variables hold the runner's functions.
type names struct {
	provides func(module string) bool
	modules  []string
	imported map[string]function
	local    map[*js.Var]function
}

func newNames(provides func(string) bool) *names {
	return &names{provides: provides, imported: map[string]function{}, local: map[*js.Var]function{}}
}

func (n *names) load(name string) function {
	if n.modules = append(n.modules, name); n.provides(name) {
		return function{kind: module}
	}
	return function{}
}

func (n *names) declareImport(statement js.IStmt) {
	s, ok := statement.(*js.ImportStmt)
	if !ok {
		return
	}
	name := string(unquote(s.Module, 1))
	from := n.load(name)
	n.imported[string(s.Default)] = function{}
	for _, alias := range s.List {
		original := cmp.Or(string(alias.Name), string(alias.Binding))
		f := from.member(original)
		if original == "*" {
			f = from
		} else if from.kind == module && name[0] == '.' && strings.HasSuffix(original, "Test") {
			// What test.extend returns is often so named, but so is many a helper.
			f = function{kind: test, name: original, unsure: true}
		}
		n.imported[string(alias.Binding)] = f
	}
}

func (n *names) declare(element js.BindingElement) {
	value := n.resolve(element.Default)
	switch b := element.Binding.(type) {
	case *js.Var:
		n.local[b] = value
	case *js.BindingObject:
		for _, item := range b.List {
			if v, ok := item.Value.Binding.(*js.Var); ok && item.Key != nil {
				n.local[v] = value.member(string(item.Key.Literal.Data))
			}
		}
	}
}

func (n *names) resolve(expr js.IExpr) function {
	switch e := expr.(type) {
	case *js.Var:
		for e.Link != nil {
			e = e.Link
		}
		if e.Decl != js.NoDecl {
			return n.local[e]
		}
		if f, ok := n.imported[string(e.Data)]; ok {
			return f
		}
		return export(string(e.Data))
	case *js.GroupExpr:
		return n.resolve(e.X)
	case *js.DotExpr:
		return n.resolve(e.X).member(e.Y.String())
	case *js.CondExpr: // as in `ready ? it : it.skip`
		x, y := n.resolve(e.X), n.resolve(e.Y)
		if x.kind == y.kind && x.awaits == y.awaits && x.each == y.each {
			return function{kind: x.kind, name: x.name, awaits: x.awaits, each: x.each, unsure: x.unsure || y.unsure, focus: cmp.Or(x.focus, y.focus)}
		}
	case *js.TemplateExpr:
		return n.resolve(e.Tag).applied(len(e.List) > 0)
	case *js.CallExpr:
		if len(e.Args.List) == 0 {
			break
		}
		first := e.Args.List[0].Value
		if v, ok := e.X.(*js.Var); ok && string(v.Data) == "require" {
			return n.load(string(titleOf(first)))
		}
		return n.resolve(e.X).applied(hasRow(first))
	}
	return function{}
}

func hasRow(table js.IExpr) bool {
	array, ok := table.(*js.ArrayExpr)
	return ok && slices.ContainsFunc(array.List, func(e js.Element) bool { return e.Value != nil && !e.Spread })
}
