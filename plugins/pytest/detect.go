package pytest

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"repro/plugins"
)

// A filter is the part of one project that the targets mean. All names start at the repository's root.
type filter struct {
	Parts []string // folders, files and classes, to run whole
	Tests []string
	// Around lists the folder of each test, or its file if pytest would not find that there.
	Around []string
	// Nested lists the projects within this one, which have environments of their own.
	Nested []string
}

// A search gathers what a list of targets means.
type search struct {
	*index
	query   plugins.Query
	found   plugins.Detection
	filters map[string]*filter // by project
}

// Detect implements plugins.Driver.
func (Driver) Detect(_ context.Context, query plugins.Query) (plugins.Detection, error) {
	s := &search{index: newIndex(query.Root, query.Files), query: query, filters: map[string]*filter{}}
	if query.Install {
		if dir, ok := s.around(query.Dir); ok {
			s.found.Projects = []plugins.Project{{Dir: dir, Selection: plugins.Pack(selection{Install: true})}}
		}
		return s.found, nil
	}
	var paths, names []string
	for _, target := range query.Targets {
		file, id, isID := strings.Cut(target, "::")
		rel, exists := s.locate(file)
		switch {
		case exists && isID && s.mayHoldTests(rel):
			s.chooseID(rel, id)
		case exists && !isID && (len(s.filesAt(rel)) > 0 || s.mayHoldTests(rel)):
			paths = append(paths, rel)
		case exists || strings.HasSuffix(file, ".py"):
			s.unknownPath(target, file)
		default:
			names = append(names, target)
		}
	}
	switch {
	case len(query.Targets) == 0:
		s.chooseSuites()
	case len(names) == 0:
		for _, rel := range paths {
			s.choosePath(rel)
		}
	}
	for _, name := range names {
		s.chooseName(name, paths)
	}
	s.makeProjects()
	return s.found, nil
}

// locate finds a path as typed, as a report prints it, or as pytest does in one project.
func (s *search) locate(typed string) (string, bool) {
	if rel, exists := s.query.Resolve(typed); exists || path.Ext(typed) == "" {
		return rel, exists
	}
	if slices.Contains(s.query.Files, typed) {
		return typed, true
	}
	var found []string
	for _, file := range s.sources {
		if strings.HasSuffix(file, "/"+typed) {
			found = append(found, file)
		}
	}
	if len(found) == 1 {
		return found[0], true
	}
	rel, _ := s.query.Resolve(typed)
	return rel, len(found) == 0 && s.query.Generates && path.Ext(rel) == ".py" && !strings.HasPrefix(rel, "../")
}

// mayHoldTests is true of the files that pytest collects when they are named, doctests among them.
func (s *search) mayHoldTests(file string) bool {
	_, inProject := s.around(path.Dir(file))
	return path.Ext(file) == ".py" || inProject && slices.Contains([]string{".rst", ".txt", ".md"}, path.Ext(file))
}

func (s *search) filesAt(rel string) []string {
	if path.Ext(rel) == ".py" {
		return []string{rel}
	}
	return s.below(rel)
}

func (s *search) unknownPath(target, file string) {
	unknown := plugins.Unknown{Target: target}
	if strings.HasSuffix(file, ".py") {
		for _, known := range s.below(".") {
			unknown.Known = append(unknown.Known, known+strings.TrimPrefix(target, file))
		}
	}
	s.found.Unknown = append(s.found.Unknown, unknown)
}

func (s *search) filter(project string) *filter {
	if s.filters[project] == nil {
		s.filters[project] = &filter{}
	}
	return s.filters[project]
}

// chooseSuites takes the tests below the user or, if they stand in Python code that has none, the project around them.
func (s *search) chooseSuites() {
	s.choosePath(s.query.Dir)
	inCode := slices.ContainsFunc(s.sources, func(file string) bool { return plugins.Within(s.query.Dir, file) })
	if project, ok := s.around(s.query.Dir); ok && inCode && len(s.filters) == 0 {
		for _, file := range s.below(project) {
			if s.owner(file) == project {
				s.filter(project).Parts = []string{project}
			}
		}
	}
}

func (s *search) choosePath(rel string) {
	if s.mayHoldTests(rel) {
		f := s.filter(s.owner(rel))
		f.Parts = append(f.Parts, rel)
		return
	}
	for _, file := range s.below(rel) {
		project, part := s.owner(file), rel
		if plugins.Within(rel, project) {
			part = project
		}
		// A script that only has a test's name does not make a project of a repository in another language.
		if f := s.filters[project]; (f == nil || !slices.Contains(f.Parts, part)) && (s.marked[project] || len(s.outline(file).tests) > 0) {
			s.filter(project).Parts = append(s.filter(project).Parts, part)
		}
	}
}

// chooseID takes a node id on trust, since tests may be inherited or generated.
func (s *search) chooseID(file, id string) {
	f := s.filter(s.owner(file))
	switch {
	case slices.Contains(s.outline(file).classes, id):
		f.Parts = append(f.Parts, file+"::"+id)
	case s.collected(file):
		f.Tests, f.Around = append(f.Tests, file+"::"+id), append(f.Around, path.Dir(file))
	default:
		f.Tests, f.Around = append(f.Tests, file+"::"+id), append(f.Around, file)
	}
}

// chooseName finds "test_send", "test_send[1]", "TestBus::test_send" or "TestBus", within paths if there are any.
func (s *search) chooseName(target string, paths []string) {
	name, _, _ := strings.Cut(target, "[")
	parameters := target[len(name):]
	name = strings.ReplaceAll(name, ".", "::")
	var files []string
	for _, rel := range paths {
		files = append(files, s.filesAt(rel)...)
	}
	if len(paths) == 0 {
		files = s.below(s.query.Dir)
		if suite := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !s.inSuite(file) }); len(suite) > 0 {
			files = suite
		}
	}
	unknown, found := plugins.Unknown{Target: target}, false
	for _, file := range files {
		o := s.outline(file)
		for _, id := range slices.Concat(o.tests, o.classes) {
			parts := strings.Split(id, "::")
			tail := strings.Join(parts[max(0, len(parts)-1-strings.Count(name, "::")):], "::")
			if unknown.Known = append(unknown.Known, tail+parameters); tail == name {
				s.chooseID(file, id+parameters)
				found = true
			}
		}
	}
	switch {
	case found:
	case len(paths) == 1 && s.mayHoldTests(paths[0]):
		s.chooseID(paths[0], name+parameters)
	default:
		s.found.Unknown = append(s.found.Unknown, unknown)
	}
}

func (s *search) makeProjects() {
	if len(s.filters) == 0 {
		return
	}
	var owners []string
	for _, file := range s.below(".") {
		owners = append(owners, s.owner(file))
	}
	for _, dir := range slices.Sorted(maps.Keys(s.filters)) {
		f := s.filters[dir]
		f.Parts, f.Tests = plugins.Set(f.Parts), plugins.Set(f.Tests)
		f.Nested = slices.DeleteFunc(plugins.Set(owners), func(other string) bool { return other == dir || !plugins.Within(dir, other) })
		s.found.Projects = append(s.found.Projects, plugins.Project{
			Dir: dir, Tests: f.Tests, Parts: plugins.PathParts(f.Parts, dir, "::"), Selection: plugins.Pack(selection{}), Filter: plugins.Pack(f),
		})
	}
}
