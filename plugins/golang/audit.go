package golang

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	gobuild "go/build"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"repro/plugins"
)

// watch asks for verbose output, which holds the receipts. No go command but `go test` knows the flag in this spelling.
func watch(turn plugins.Turn, sel selection) plugins.Step {
	w := plugins.Watching{Env: []string{"GOFLAGS=" + strings.TrimSpace(turn.Toolchain.Settings["GOFLAGS"]+" -test.v")}}
	if os.Getenv(gotestsumVariable) == "" {
		w.Env = append(w.Env, gotestsumVariable+"="+path.Join(turn.Layout.Out, "events.json"))
	}
	for _, m := range sel.Modules {
		args := []string{"test", "-count=1"}
		for _, p := range m.Packages {
			// A package that is named, unlike one that ./... finds, fails if constraints exclude all its files.
			if _, err := gobuild.ImportDir(filepath.Join(turn.Source, p.Dir), 0); !isNoGo(err) {
				args = append(args, pattern(m, p))
			}
		}
		w.Usual = append(w.Usual, plugins.Command{Argv: append([]string{"go"}, args...), Dir: path.Join(turn.Layout.Root, m.Dir), Env: m.env()})
	}
	return plugins.Step{Watching: w}
}

// gotestsumVariable names the file to which gotestsum, which hides the go command's output, copies it.
const gotestsumVariable = "GOTESTSUM_JSONFILE"

func isNoGo(err error) bool {
	_, ok := errors.AsType[*gobuild.NoGoError](err)
	return ok
}

// A lister lists the declared tests of a selection.
type lister struct {
	turn plugins.Turn
	asked
	ran map[string]*packageRun
	// built holds, for `repro run`, the tests that each unit's binary has.
	built map[string][]string
	names []string // of all tests, without their packages
	plugins.Inventory
}

func declare(turn plugins.Turn, sel selection) (plugins.Step, error) {
	subject := turn.Subject
	l := &lister{turn: turn, asked: readCommand(turn), ran: map[string]*packageRun{}}
	if subject.Launch != nil {
		t, err := plugins.Unpack[template](subject.Launch.Built.Template)
		if err != nil {
			return plugins.Step{}, err
		}
		l.built = map[string][]string{}
		for _, bin := range t.Binaries {
			l.built[bin.Unit] = plugins.Set(bin.Declared)
		}
	}
	if subject.Log != "" {
		for _, file := range []string{subject.Log, cmp.Or(os.Getenv(gotestsumVariable), path.Join(turn.Layout.Out, "events.json"))} {
			if info, err := os.Stat(file); err == nil && (file == subject.Log || info.ModTime().After(subject.Started)) {
				if err := readRuns(file, l.ran); err != nil {
					return plugins.Step{}, err
				}
			}
		}
	}
	for _, m := range sel.Modules {
		for _, p := range m.Packages {
			l.addPackage(m, p)
		}
	}
	for _, part := range l.alternatives() {
		if pattern, err := regexp.Compile(part); err == nil && l.direct && len(l.alternatives()) > 1 && !slices.ContainsFunc(l.names, pattern.MatchString) {
			l.Tests = append(l.Tests, plugins.Declared{Test: part, Why: matchesNothing(part)})
		}
	}
	return plugins.Step{Inventory: l.Inventory}, nil
}

func matchesNothing(pattern string) plugins.Reason {
	return plugins.Reason{Name: "-run " + pattern, Detail: "the filter -run " + pattern + " matches nothing", Mend: "Check the pattern."}
}

func (l *lister) addPackage(m module, p pkg) {
	importPath := path.Join(m.Path, pattern(m, p))
	run := cmp.Or(l.ran[importPath], &packageRun{})
	if !run.cached {
		for _, c := range run.cases {
			if c.Test = qualify(p.Unit, c.Test)[0]; c.Parent != "" {
				c.Parent = qualify(p.Unit, c.Parent)[0]
			}
			l.Cases = append(l.Cases, c)
		}
	}
	files := readPackage(l.turn.Source, p.Dir)
	hasMain := slices.ContainsFunc(files, func(f sourceFile) bool { return f.has("TestMain") })
	for _, f := range files {
		included := l.includes(f) // which reads the file again
		if f.err != nil && l.built == nil && included {
			l.Unread = append(l.Unread, fmt.Sprintf("the tests of %s cannot be listed: %v", f.name, f.err))
		}
		for _, t := range f.tests() {
			if l.names = append(l.names, t.name); len(p.Tests) > 0 && !slices.Contains(p.Tests, t.name) {
				continue
			}
			d := plugins.Declared{Test: qualify(p.Unit, t.name)[0], Unit: p.Unit, Where: t.where, Why: l.why(m, p, f, t.name, run, hasMain, included)}
			if l.turn.Subject.Log == "" && l.built == nil || l.gotestsum {
				d.Spellings = []plugins.Spelling{{Class: importPath, Name: t.name}, {Class: path.Base(importPath), Name: t.name}} // as reporters differ
			}
			l.Tests = append(l.Tests, d)
		}
		for _, t := range misnamed(f, files) {
			if len(p.Tests) == 0 && included && l.covers(l.turn, m, p) {
				l.Tests = append(l.Tests, plugins.Declared{Test: qualify(p.Unit, t.name)[0], Unit: p.Unit, Where: t.where, Why: plugins.Reason{
					Name: "lower case after Test", Detail: "go runs no function whose name goes on in lower case after Test", Mend: "Write that letter in upper case.",
				}})
			}
		}
	}
}

// why explains a test's absence, should it be absent.
func (l *lister) why(m module, p pkg, f sourceFile, test string, run *packageRun, hasMain, included bool) plugins.Reason {
	// The command may set tags that repro cannot see, so a package that ran to its end is the better witness.
	silent := hasMain && run.ended && !run.finished && !run.failed
	excluded := !included && (!silent || l.direct) || f.constrained() && run.finished && !run.cached && !run.failed
	if l.built != nil {
		_, has := slices.BinarySearch(l.built[p.Unit], test)
		excluded = !has
	}
	switch {
	case excluded:
		return plugins.Reason{Name: "build constraint", Detail: "a build constraint excludes its file", OnPurpose: true}
	case !l.covers(l.turn, m, p):
		return plugins.Reason{Name: "packages", Detail: "the command names other packages", OnPurpose: true}
	case l.filter(test) != "":
		return plugins.Reason{Name: l.filter(test), Detail: "the filter " + l.filter(test) + " leaves it out", Mend: "Check the pattern.", OnPurpose: true}
	case run.unmatched && l.flags["run"] != "":
		return matchesNothing(l.flags["run"])
	case run.cached:
		return plugins.Reason{Name: "(cached)", Detail: "go test replayed its package's result from the cache", Mend: "Add -count=1.", Cached: true}
	case run.unbuilt:
		return plugins.Reason{Name: "build failed", Detail: "its package does not build, or fails go vet", Mend: "Mend the errors that the go command printed."}
	case run.failed:
		return plugins.Reason{Name: "package failed", Detail: "its package's process failed before reaching it", Mend: "Mend that failure first."}
	case hasMain && (run.ended || l.built != nil) && len(run.cases) == 0:
		return plugins.Reason{Name: "TestMain", Detail: "TestMain ended without running the tests of " + p.Unit, Mend: "Call m.Run() on every path through TestMain."}
	case run.ended && !run.finished:
		return plugins.Reason{Name: "not verbose", Detail: "go test named no test of its package", Mend: "Add -v to the command."}
	case !run.ended && l.turn.Subject.Log != "":
		return plugins.Reason{
			Name: "package not run", Detail: "the command printed no result for its package",
			Mend: "Have it test that package, and let the output of go test through.",
		}
	}
	return plugins.Reason{}
}

// misnamed returns the functions that are tests but for their names, such as Testsend, and that nothing refers to.
func misnamed(f sourceFile, all []sourceFile) (list []test) {
	for _, decl := range f.Decls {
		fn, ok := decl.(*ast.FuncDecl)
		if !ok || fn.Recv != nil || !strings.HasPrefix(fn.Name.Name, "Test") || isTest(fn) || fn.Type.Params.NumFields() != 1 || fn.Type.Results != nil || !takes(fn, "T") {
			continue
		}
		if !slices.ContainsFunc(all, func(other sourceFile) bool { return other.uses(fn.Name) }) {
			list = append(list, f.test(fn.Name.Name, fn.Pos()))
		}
	}
	return list
}
