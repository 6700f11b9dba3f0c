package sites

import (
	"fmt"
	"go/ast"
	"go/token"
	"path"
	"strings"

	"repro/lazy"
	"repro/plugins"
)

// A placer puts the sites into one file.
type placer struct {
	facts
	program *Program
	file    *File
	lines   *token.File
	words   words

	function string
	scope    string         // tells it from other functions of its name
	seen     map[string]int // counts equal statements
}

var testName = lazy.MustCompile(`^(Test|Example|Fuzz)(\P{Ll}|$)`)

func (p *placer) declarations(file *ast.File) {
	p.seen = map[string]int{}
	enter := func(name string) {
		p.function, p.scope = file.Name.Name+"."+name, path.Dir(p.file.Name)
		if name == "init" || name == "_" || strings.HasSuffix(name, "._") { // every file may have these
			p.scope = p.file.Name
		}
	}
	for _, decl := range file.Decls {
		switch d := decl.(type) {
		case *ast.FuncDecl:
			if d.Body == nil || p.delicate(d) {
				continue
			}
			name := d.Name.Name
			if d.Recv.NumFields() > 0 && lastName(d.Recv.List[0].Type) != nil {
				name = lastName(d.Recv.List[0].Type).Name + "." + name
			} else if isTestFile(p.file.Name) && testName().MatchString(name) && name != "TestMain" {
				p.insert(d.Body.Lbrace+1, alias+".Begin(); ")
			}
			enter(name)
			p.statements(d.Body.List, true, p.started[d.Name.Name])
		case *ast.GenDecl:
			for _, spec := range d.Specs {
				if v, ok := spec.(*ast.ValueSpec); ok {
					enter(v.Names[0].Name)
					p.nested(p.traitsOf(v))
				}
			}
		}
	}
}

// statements places the sites of a block. It is an entry if it is a function's
// body, and synced if synchronisation comes just before it.
func (p *placer) statements(list []ast.Stmt, entry, synced bool) {
	for i, whole := range list {
		// A site goes before the labels, which must stay with their loop.
		s := unlabelled(whole)
		if _, empty := s.(*ast.EmptyStmt); empty {
			continue
		}
		t := p.traitsOf(s)
		anchor := p.anchor(s, t.blocks)
		site := plugins.Site{File: p.file.Name, Line: p.lines.PositionFor(s.Pos(), false).Line, Sync: synced || t.syncs, Clock: t.clock, Limit: t.limit}
		if entry || site.Sync || t.calls || t.shares || t.clock {
			p.insert(whole.Pos(), p.add(site, anchor+" before")+"; ")
		}
		site.After = true
		if _, deferred := s.(*ast.DeferStmt); deferred && t.syncs {
			p.insert(s.Pos(), "defer "+p.add(site, anchor+" after")+"; ")
		} else if t.syncs && i == len(list)-1 && goesOn(s) {
			p.insert(s.End(), "; "+p.add(site, anchor+" after"))
		}
		p.nested(t)
		entry, synced = false, t.syncs
	}
}

func (p *placer) nested(t traits) {
	for _, b := range t.blocks {
		p.statements(b.list, b.literal, t.syncs)
	}
}

func unlabelled(s ast.Stmt) ast.Stmt {
	if l, ok := s.(*ast.LabeledStmt); ok {
		return unlabelled(l.Stmt)
	}
	return s
}

// goesOn reports whether a statement is simple and not a terminating one, so that another may follow it.
func goesOn(s ast.Stmt) bool {
	switch s := s.(type) {
	case *ast.ExprStmt:
		call, ok := ast.Unparen(s.X).(*ast.CallExpr)
		return !ok || calleeName(call) == nil || calleeName(call).Name != "panic"
	case *ast.SendStmt, *ast.AssignStmt, *ast.IncDecStmt, *ast.GoStmt:
		return true
	}
	return false
}

func (p *placer) anchor(s ast.Stmt, blocks []block) string {
	var text strings.Builder
	from := s.Pos()
	for _, b := range blocks {
		p.words.spell(&text, p.lines.Offset(from), p.lines.Offset(b.from))
		from = b.to
	}
	p.words.spell(&text, p.lines.Offset(from), p.lines.Offset(s.End()))
	key := p.function + text.String()
	p.seen[key]++
	return fmt.Sprint(p.scope, text.String(), " ", p.seen[key])
}

// add lists a site, and returns the call that visits it.
func (p *placer) add(site plugins.Site, anchor string) string {
	site.ID = plugins.SiteID(p.function, anchor)
	p.program.Sites = append(p.program.Sites, site)
	return fmt.Sprintf("%s.S[%d].At(0x%s)", alias, len(p.program.Sites)-1, plugins.SiteKey(site.ID))
}

func (p *placer) insert(at token.Pos, text string) {
	p.file.edits = append(p.file.edits, edit{p.lines.Offset(at), text})
}
