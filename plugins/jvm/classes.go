package jvm

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"repro/lazy"
	"repro/plugins"
	"repro/plugins/jvm/classfile"
)

// A classPath finds compiled classes, and reads each once.
type classPath struct {
	entries []string
	// collected, if not nil, stands in for the host's files.
	collected map[string][]byte
	opened    map[string]fs.FS
	jars      []*zip.ReadCloser
	read      map[string]*classfile.Class
	unread    []string
}

func newClassPath(entries []string, collected map[string][]byte) *classPath {
	return &classPath{entries: entries, collected: collected, opened: map[string]fs.FS{}, read: map[string]*classfile.Class{}}
}

func (p *classPath) close() {
	for _, jar := range p.jars {
		_ = jar.Close() // it was only read
	}
}

func (p *classPath) file(entry, name string) []byte {
	if p.collected != nil {
		return p.collected[path.Join(entry, name)]
	}
	if p.opened[entry] == nil {
		p.opened[entry] = os.DirFS(entry)
		if jar, err := zip.OpenReader(entry); err == nil {
			p.opened[entry], p.jars = jar, append(p.jars, jar)
		}
	}
	data, _ := fs.ReadFile(p.opened[entry], name)
	return data
}

func classFile(class string) string { return strings.ReplaceAll(class, ".", "/") + ".class" }

func className(file string) string {
	return strings.ReplaceAll(strings.TrimSuffix(file, ".class"), "/", ".")
}

var wellKnownPackage = lazy.MustCompile(`^(java|kotlin|junit\.framework|org\.junit\.jupiter\.(api|params)|org\.testng\.annotations)\.|^org\.junit\.(runner\.)?[A-Z]`)

// wellKnown reports whether a class's name says all that matters of it, which spares a search of every jar.
func wellKnown(class string) bool { return wellKnownPackage().MatchString(class) }

// class returns nil for one that is not there, or is well known.
func (p *classPath) class(name string) *classfile.Class {
	c, known := p.read[name]
	if known {
		return c
	}
	if p.read[name] = nil; name == "" || wellKnown(name) {
		return nil
	}
	for _, entry := range p.entries {
		if data := p.file(entry, classFile(name)); data != nil {
			var err error
			if c, err = classfile.Parse(data); err != nil {
				p.unread = append(p.unread, fmt.Sprintf("%s: %v", path.Join(entry, classFile(name)), err))
			} else if c.Name != name { // a resource, such as a fixture
				c = nil
			}
			break
		}
	}
	p.read[name] = c
	return c
}

// files lists the class files of some folders, relative to them and sorted.
func (p *classPath) files(dirs []string) (files []string) {
	for _, dir := range dirs {
		for file := range maps.Keys(p.collected) {
			if rel, ok := strings.CutPrefix(file, path.Clean(dir)+"/"); ok {
				files = append(files, rel)
			}
		}
		if p.collected == nil {
			_ = fs.WalkDir(os.DirFS(dir), ".", func(file string, _ fs.DirEntry, _ error) error { // a missing folder has no classes
				files = append(files, file)
				return nil
			})
		}
	}
	return slices.DeleteFunc(plugins.Set(files), func(file string) bool { return path.Ext(file) != ".class" })
}

// in returns the classes of some folders.
func (p *classPath) in(dirs []string) (classes []*classfile.Class) {
	for _, file := range p.files(dirs) {
		if c := p.class(className(file)); c != nil {
			classes = append(classes, c)
		}
	}
	return classes
}

// lineage returns a class, its superclasses and then their interfaces, so that a method comes before those it overrides.
func (p *classPath) lineage(c *classfile.Class) (all []*classfile.Class) {
	for ; c != nil && !slices.Contains(all, c); c = p.class(c.Super) {
		all = append(all, c)
	}
	for i := 0; i < len(all); i++ {
		for _, name := range all[i].Interfaces {
			if c := p.class(name); c != nil && !slices.Contains(all, c) {
				all = append(all, c)
			}
		}
	}
	return all
}

// marks are annotations, the nearest first.
type marks []classfile.Annotation

func (m marks) find(types ...string) (classfile.Annotation, bool) {
	if i := slices.IndexFunc(m, func(a classfile.Annotation) bool { return slices.Contains(types, a.Type) }); i >= 0 {
		return m[i], true
	}
	return classfile.Annotation{}, false
}

func (m marks) has(types ...string) bool {
	_, ok := m.find(types...)
	return ok
}

// text returns a value of the first annotation of a type.
func (m marks) text(annotation, name string) string {
	a, _ := m.find(annotation)
	return a.Text(name)
}

// marks adds to annotations those that their types carry, and those that they hold as containers.
func (p *classPath) marks(annotations []classfile.Annotation) marks {
	all, seen := slices.Clone(annotations), map[string]bool{}
	for i := 0; i < len(all); i++ {
		a := all[i]
		all = append(all, classfile.Elements[classfile.Annotation](a, "value")...)
		if c := p.class(a.Type); c != nil && !seen[a.Type] {
			all = append(all, c.Annotations...)
		}
		seen[a.Type] = true
	}
	return all
}
