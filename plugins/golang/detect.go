package golang

import (
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"repro/lazy"
	"repro/plugins"
)

// qualified splits a test as reports print it into its unit and its name.
var qualified = lazy.MustCompile(`^(.+?)\.((?:Test|Example|Fuzz).*)$`)

// A search gathers what a list of targets means.
type search struct {
	*index
	query  plugins.Query
	found  plugins.Detection
	chosen map[string][]string // folder to its selected tests; none means all
	typed  map[string]string   // file to the target that named it
	parsed map[string][]string // file to its tests
}

// Detect implements plugins.Driver. All modules make one project, as one toolchain builds them.
func (Driver) Detect(_ context.Context, query plugins.Query) (plugins.Detection, error) {
	s := &search{index: newIndex(query.Root, query.Files), query: query, chosen: map[string][]string{}, typed: map[string]string{}, parsed: map[string][]string{}}
	if query.Install {
		dir, ok := s.moduleOf(query.Dir)
		if ok {
			sel := selection{Install: true, Modules: []module{s.module(dir)}}
			s.found.Projects = []plugins.Project{{Dir: dir, Selection: plugins.Pack(sel)}}
		}
		return s.found, nil
	}
	var paths, names []string
	parts := map[string][]string{}
	scope := map[string][]string{} // folder to the files that the paths name in it
	for _, target := range query.Targets {
		files, isPath, err := s.filesAt(target)
		switch {
		case err != nil:
			return plugins.Detection{}, err
		case !isPath:
			names = append(names, target)
			continue
		case len(files) == 0:
			s.found.Unknown = append(s.found.Unknown, plugins.Unknown{Target: target})
		}
		paths = append(paths, target)
		for _, file := range files {
			dir := path.Dir(file)
			scope[dir], s.typed[file], parts[target] = append(scope[dir], file), target, append(parts[target], s.unit(dir))
		}
		parts[target] = slices.Compact(parts[target])
	}
	if len(paths) == 0 {
		for _, dir := range s.below(query.Dir) {
			scope[dir] = s.tests[dir]
		}
	}
	// Paths say where to look for bare names. Without any, they are targets themselves.
	bare := false
	for _, name := range names {
		bare = s.chooseTest(name, scope, len(paths) > 0) || bare
	}
	named := maps.Clone(s.chosen)
	if len(names) == 0 || len(paths) > 0 && !bare {
		s.chooseAll(scope)
	} else {
		parts = nil
	}
	s.makeProject(named, parts)
	return s.found, nil
}

// filesAt returns the test files that a target names, if it is a path or an import path.
func (s *search) filesAt(target string) (files []string, isPath bool, err error) {
	name, recursive := strings.CutSuffix(target, "...")
	rel, exists := s.query.Resolve(name)
	if dir, ok := s.dirOfImport(strings.TrimSuffix(name, "/")); ok && !exists {
		rel, exists = s.query.Resolve(filepath.Join(s.root, dir))
	}
	spelledAsPath := recursive || strings.HasPrefix(target, ".") && !qualified().MatchString(target) || filepath.IsAbs(target)
	switch {
	case spelledAsPath && !exists:
		return nil, true, plugins.TargetError(fmt.Sprintf("%s is not a file or folder of this repository", target))
	case !exists:
		return nil, false, nil
	case slices.Contains(s.tests[path.Dir(rel)], rel):
		return []string{rel}, true, nil
	case !recursive && len(s.tests[rel]) > 0:
		return s.tests[rel], true, nil
	}
	for _, dir := range s.below(rel) {
		files = append(files, s.tests[dir]...)
	}
	return files, true, nil
}

func (s *search) chooseAll(scope map[string][]string) {
	for dir, files := range scope {
		files = plugins.Set(files)
		if len(files) == len(s.tests[dir]) {
			s.chosen[dir] = nil
		} else if tests := declared(s.root, files, ""); len(tests) > 0 {
			s.chosen[dir] = append(s.chosen[dir], tests...)
		} else {
			s.found.Unknown = append(s.found.Unknown, plugins.Unknown{Target: s.typed[files[0]]})
		}
	}
}

// chooseTest reports whether the name was bare, with no unit before it.
func (s *search) chooseTest(target string, scope map[string][]string, pathGiven bool) (bare bool) {
	name := target
	if m := qualified().FindStringSubmatch(target); m != nil {
		for dir, files := range s.tests {
			if s.unit(dir) == m[1] {
				name, scope, pathGiven = m[2], map[string][]string{dir: files}, true
			}
		}
	}
	bare, name = name == target, asPrinted(name)
	top, _, _ := strings.Cut(name, "/")
	dirs := slices.DeleteFunc(slices.Sorted(maps.Keys(scope)), func(dir string) bool {
		return !slices.Contains(s.declaredIn(scope[dir], top), top)
	})
	if len(dirs) == 0 && s.query.Generates && pathGiven && len(scope) == 1 {
		dirs = slices.Collect(maps.Keys(scope))
	}
	for _, dir := range dirs {
		if !slices.Contains(s.chosen[dir], name) {
			s.chosen[dir] = append(s.chosen[dir], name)
		}
	}
	if len(dirs) == 0 {
		unknown := plugins.Unknown{Target: target}
		for _, files := range scope {
			for _, known := range declared(s.root, files, "") {
				unknown.Known = append(unknown.Known, strings.Replace(target, top, known, 1))
			}
		}
		s.found.Unknown = append(s.found.Unknown, unknown)
	}
	return bare
}

// declaredIn is declared, but parses no file twice.
func (s *search) declaredIn(files []string, containing string) (names []string) {
	for _, file := range files {
		if s.parsed[file] == nil {
			s.parsed[file] = declared(s.root, []string{file}, containing)
		}
		names = append(names, s.parsed[file]...)
	}
	return names
}

// asPrinted turns a name as written in t.Run, or anchored for -run, into the name that Go prints.
func asPrinted(name string) string {
	if strings.HasPrefix(name, "^") {
		name = strings.ReplaceAll(strings.TrimSuffix(name[1:], "$"), "$/^", "/")
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) {
			return '_'
		}
		return r
	}, name)
}

func (s *search) makeProject(named, parts map[string][]string) {
	var sel selection
	project := plugins.Project{Parts: parts}
	for _, dir := range slices.Sorted(maps.Keys(s.chosen)) {
		moduleDir, ok := s.moduleOf(dir)
		if !ok {
			s.found.LeftOut = append(s.found.LeftOut,
				fmt.Sprintf("the Go tests in %s belong to no module: run `go mod init NAME && go mod tidy && git add -N go.*`", path.Join(path.Base(s.root), dir)))
			continue
		}
		i := slices.IndexFunc(sel.Modules, func(m module) bool { return m.Dir == moduleDir })
		if i < 0 {
			i = len(sel.Modules)
			sel.Modules = append(sel.Modules, s.module(moduleDir))
		}
		p := pkg{Dir: dir, Unit: s.unit(dir)}
		sel.Modules[i].Packages = append(sel.Modules[i].Packages, p)
		if len(s.chosen[dir]) > 0 {
			project.Tests = append(project.Tests, qualify(p.Unit, named[dir]...)...)
		}
	}
	if len(sel.Modules) == 0 {
		return
	}
	if project.Dir = "."; len(sel.Modules) == 1 {
		project.Dir = sel.Modules[0].Dir
	}
	project.Selection, project.Filter = plugins.Pack(sel), plugins.Pack(filter(s.chosen))
	s.found.Projects = []plugins.Project{project}
}

func qualify(unit string, tests ...string) []string {
	names := make([]string, len(tests))
	for i, test := range tests {
		names[i] = unit + "." + test
	}
	return names
}
