// Package sites places pause sites in Go source.
//
// Every edit is text within a line, so line numbers stay. The sites' state is
// one array in the runtime's package: a variable of the edited package would
// change the order in which its other variables are initialised.
package sites

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"math/bits"
	"path"
	"slices"
	"strings"

	"repro/plugins"
)

const (
	// Variable holds an attempt's pauses.
	Variable = "REPRO_PAUSES"
	// Folder is where, in the module being built, an overlay shows the runtime.
	Folder = "repro_pause"
	// alias is the runtime's name in an edited file.
	alias = "__repro"
)

// A Package is one of the project's, with its tests if they are built. External tests are another.
type Package struct {
	Path  string
	Dir   string // relative to the repository
	Files []string
	// Kept lists the Files that must stay as they are.
	Kept []string `json:",omitempty"`
}

// A Program is the project's code with sites in it.
type Program struct {
	Sites []plugins.Site
	Files []File // those that changed
}

// A File is a source file and its edits.
type File struct {
	Name   string // relative to the repository
	source []byte
	clause int // where the package clause ends
	edits  []edit
}

type edit struct {
	offset int
	text   string
}

// Place finds the sites of packages. Sources are keyed by their path in the repository.
// A file that is missing or does not parse is left for the compiler.
func Place(packages []Package, sources map[string][]byte, goroot string) Program {
	program := Program{Sites: []plugins.Site{}}
	l := newLoader(packages, sources, goroot)
	for _, p := range packages {
		files, info := l.check(p)
		facts := survey(files, info)
		for _, syntax := range files {
			lines := l.fset.File(syntax.Package)
			if slices.Contains(p.Kept, path.Base(lines.Name())) {
				continue
			}
			f := File{Name: lines.Name(), source: sources[lines.Name()], clause: lines.Offset(syntax.Name.End())}
			(&placer{facts: facts, program: &program, file: &f, lines: lines, words: scan(f.source)}).declarations(syntax)
			if len(f.edits) > 0 {
				slices.SortStableFunc(f.edits, func(a, b edit) int { return cmp.Compare(a.offset, b.offset) })
				program.Files = append(program.Files, f)
			}
		}
	}
	return program
}

// Text returns the edited file, for a build of the given module.
func (f File) Text(module string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s; import %s %q", f.source[:f.clause], alias, path.Join(module, Folder))
	done := f.clause
	for _, e := range f.edits {
		text.Write(f.source[done:e.offset])
		text.WriteString(e.text)
		done = e.offset
	}
	text.Write(f.source[done:])
	return text.String()
}

//go:embed pause/*.go
var runtimeSource embed.FS

// Runtime returns the files of Folder, by name.
func (p Program) Runtime(visitsFile string) map[string]string {
	// A round size seldom changes, which would have every package compiled again.
	files := map[string]string{"start.go": fmt.Sprintf("package pause\n\nvar S [1 << %d]Site\n\nfunc init() { Start(%q, %q, %d) }\n",
		bits.Len(uint(len(p.Sites))), Variable, visitsFile, plugins.MaxVisits)}
	names, _ := fs.Glob(runtimeSource, "pause/*")
	for _, name := range names {
		text, _ := runtimeSource.ReadFile(name)
		files[path.Base(name)] = string(text)
	}
	return files
}
