package cargo

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"repro/lazy"
	"repro/plugins"
)

// testName matches what libtest prints.
var testName = lazy.MustCompile(`^[\pL_][\pL\pN_#]*(?:::[\pL_][\pL\pN_#]*)*$`)

// splitName undoes qualify. file is empty for a name that has none.
func splitName(target string) (file, name string) {
	if stem, name, ok := strings.CutLast(target, ".rs::"); ok {
		return stem + ".rs", name
	}
	return "", target
}

func qualify(file, name string) string { return file + "::" + name }

// groupOf names the tests of a path, which only the build can list.
func groupOf(rel string) string { return "the tests in " + rel }

// A search gathers what a list of targets means.
type search struct {
	*index
	query plugins.Query
	found plugins.Detection
	scope []*crate            // the packages to build
	paths []string            // those among the targets
	named map[*crate][]string // the tests named in each workspace
	parts map[*crate]map[string][]string
}

// Detect implements plugins.Driver. Each workspace is a project.
func (Driver) Detect(_ context.Context, query plugins.Query) (plugins.Detection, error) {
	s := &search{index: newIndex(query.Root, query.Files), query: query, named: map[*crate][]string{}, parts: map[*crate]map[string][]string{}}
	if query.Install {
		if c := s.around(query.Dir); c != nil && c.root != nil {
			sel := s.selectionOf(c.root, s.sorted)
			sel.Install = true
			s.found.Projects = []plugins.Project{{Dir: c.root.dir, Selection: plugins.Pack(sel)}}
		}
		return s.found, nil
	}
	var names []string
	for _, target := range query.Targets {
		if rel, exists := query.Resolve(target); exists {
			s.addPath(target, rel)
		} else {
			names = append(names, target)
		}
	}
	pathGiven := len(names) < len(query.Targets)
	if !pathGiven {
		s.scope = s.packagesAt(query.Dir)
		if c := s.around(query.Dir); len(s.scope) == 0 && c != nil && c.Package != nil {
			s.scope = []*crate{c}
		}
	}
	for _, name := range names {
		s.addName(name, pathGiven)
	}
	if len(names) == 0 {
		s.noteLeftOut()
	}
	s.makeProjects(len(names) > 0)
	return s.found, nil
}

// packagesAt returns the packages that have sources at or below a path.
func (s *search) packagesAt(rel string) (packages []*crate) {
	fixtures := func(folder string) bool { return folder == "target" || strings.HasSuffix(folder, "fixtures") }
	for _, c := range s.sorted {
		// Whatever a workspace lists is no fixture.
		visible := plugins.Visible(rel, c.dir, fixtures) || !plugins.Within(rel, c.dir) ||
			c.root != nil && c.root != c && (plugins.Visible(rel, c.root.dir, fixtures) || !plugins.Within(rel, c.root.dir))
		if c.Package != nil && visible && slices.ContainsFunc(c.files, func(file string) bool { return plugins.Within(rel, file) }) {
			packages = append(packages, c)
		}
	}
	return packages
}

func (s *search) runnable(c *crate) bool {
	return c.root != nil && (s.scan(c).hasTests || s.query.Generates)
}

func (s *search) addPath(target, rel string) {
	if path.Base(rel) == manifestName {
		rel = path.Dir(rel)
	}
	packages := s.packagesAt(rel)
	if !slices.ContainsFunc(packages, s.runnable) {
		s.found.Unknown = append(s.found.Unknown, plugins.Unknown{Target: target})
	}
	for _, c := range packages {
		if s.runnable(c) {
			if s.parts[c.root] == nil {
				s.parts[c.root] = map[string][]string{}
			}
			s.parts[c.root][target] = []string{groupOf(rel)}
		}
	}
	s.scope, s.paths = append(s.scope, packages...), append(s.paths, rel)
}

func (s *search) addName(target string, pathGiven bool) {
	file, name := splitName(target)
	spelt, candidates := name, s.scope
	if file != "" {
		// Reports spell the file from the repository's root, wherever the user stands.
		if rel, exists := s.query.Resolve(file); exists {
			file = rel
		}
		file = path.Clean(file)
		spelt, candidates = qualify(file, name), s.packagesAt(file)
	}
	if !testName().MatchString(name) {
		candidates = nil
	}
	best := s.bestFor(name, candidates)
	if len(best) == 0 && file == "" && !pathGiven && testName().MatchString(name) {
		best = s.bestFor(name, s.packagesAt("."))
	}
	if len(best) == 0 && s.query.Generates && (pathGiven || file != "") {
		best = slices.DeleteFunc(slices.Clone(candidates), func(c *crate) bool { return c.root == nil })
	}
	for _, c := range best {
		if s.scope = append(s.scope, c); !slices.Contains(s.named[c.root], spelt) {
			s.named[c.root] = append(s.named[c.root], spelt)
		}
	}
	if len(best) == 0 {
		unknown := plugins.Unknown{Target: target}
		module := strings.TrimSuffix(target, name[strings.LastIndex(name, ":")+1:])
		for _, c := range candidates {
			for _, function := range s.scan(c).functions {
				unknown.Known = append(unknown.Known, module+function)
			}
		}
		s.found.Unknown = append(s.found.Unknown, unknown)
	}
}

// bestFor returns the packages that are likeliest to have a test.
func (s *search) bestFor(name string, packages []*crate) (best []*crate) {
	top := 1
	for _, c := range packages {
		switch score := s.scan(c).fit(name); {
		case c.root == nil:
		case score > top:
			top, best = score, []*crate{c}
		case score == top:
			best = append(best, c)
		}
	}
	return best
}

// noteLeftOut names what `cargo test` would run, or what looks like tests, and repro will not run.
func (s *search) noteLeftOut() {
	var documented []string
	for _, c := range s.sorted {
		if !slices.Contains(s.scope, c) {
			continue
		}
		if c.root == nil {
			if s.scan(c).hasTests {
				s.leaveOut("the package in %s, which the workspace around it neither lists nor excludes", c.dir)
			}
			continue
		}
		for _, name := range c.ownHarness() {
			s.leaveOut("the %s of %s, which has harness = false and so gives no receipts", name, c.Package.Name)
		}
		inTests := func(rel string) bool { return plugins.Within(path.Join(c.dir, "tests"), rel) }
		if (len(s.paths) == 0 || slices.ContainsFunc(s.paths, func(rel string) bool { return !inTests(rel) })) && s.hasDoctests(c) {
			documented = append(documented, c.Package.Name)
		}
	}
	if len(documented) > 0 && !s.query.Audit {
		s.leaveOut("the doctests of %s, which `repro run --check -- cargo test --doc --workspace` runs", strings.Join(documented, ", "))
	}
}

func (s *search) leaveOut(format string, args ...any) {
	s.found.LeftOut = append(s.found.LeftOut, fmt.Sprintf(format, args...))
}

func (s *search) makeProjects(named bool) {
	for _, root := range s.sorted {
		tested := slices.ContainsFunc(s.scope, func(c *crate) bool { return c.root == root && s.runnable(c) })
		if tested && (!named || len(s.named[root]) > 0) {
			sel := s.selectionOf(root, s.scope)
			sel.Targets = s.targetFlags(root)
			p := plugins.Project{Dir: root.dir, Tests: s.named[root], Selection: plugins.Pack(sel)}
			if !named && len(s.query.Targets) > 1 {
				p.Parts = s.parts[root]
			}
			p.Filter = plugins.Pack(filter{Paths: plugins.Set(s.paths), Apart: p.Parts != nil})
			s.found.Projects = append(s.found.Projects, p)
		}
	}
}
