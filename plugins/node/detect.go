package node

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"repro/plugins"
)

// A choice is the part of one suite that a target means. Project.Filter maps each chosen suite's folder to one.
type choice struct {
	Paths []string // none for the whole suite
	Tests []string
	// Files are those that an audit reads, if no test is named.
	Files []string `json:",omitempty"`
}

// A search gathers what a list of targets means.
type search struct {
	*repository
	runner string
	query  plugins.Query
	suites []suite
	tests  []string // the files that look like tests of this runner
	chosen map[string]choice
	found  plugins.Detection
}

// Detect implements plugins.Driver. The suites that share an install make one project.
func (d Driver) Detect(_ context.Context, query plugins.Query) (plugins.Detection, error) {
	s := &search{repository: newRepository(query), runner: d.Name, query: query, chosen: map[string]choice{}}
	if query.Install {
		if pkg, ok := s.packageOf(query.Dir); ok {
			sel := selection{Install: s.installOf(s.installRoot(pkg)), Command: pkg}
			s.found.Projects = []plugins.Project{{Dir: pkg, Selection: plugins.Pack(sel)}}
		}
		return s.found, nil
	}
	if s.suites = s.repository.suites(d.Name); len(s.suites) == 0 {
		return s.found, nil
	}
	s.tests = slices.DeleteFunc(slices.Clone(s.files), func(file string) bool { return !isTestFile(file) || !s.isOwn(file) })
	var places, names []string
	pathGiven := false
	for _, target := range query.Targets {
		place, ok := s.placeOf(target)
		switch {
		case !ok:
			names = append(names, target)
		case len(s.testsAt(place)) == 0:
			s.found.Unknown = append(s.found.Unknown, plugins.Unknown{Target: target})
		default:
			places = append(places, place)
		}
		pathGiven = pathGiven || ok
	}
	if !pathGiven {
		places = []string{s.surroundings()}
	}
	for _, name := range names {
		s.chooseTest(name, places)
	}
	for _, place := range places {
		if pathGiven && len(names) > 0 && len(s.found.Unknown) == 0 && !s.choseWithin(place) {
			return plugins.Detection{}, plugins.TargetError(fmt.Sprintf("%s holds none of the named tests; run a path and a test outside it apart", place))
		}
	}
	if len(names) == 0 {
		for _, place := range places {
			s.choosePlace(place)
		}
	}
	s.makeProjects()
	return s.found, nil
}

func (s *search) choseWithin(place string) bool {
	for _, c := range s.chosen {
		if slices.ContainsFunc(c.Paths, func(file string) bool { return plugins.Within(place, file) }) {
			return true
		}
	}
	return false
}

func (s *search) suiteOf(name string) (suite, bool) {
	i := slices.IndexFunc(s.suites, func(st suite) bool { return st.owns(name) })
	if i < 0 {
		return suite{}, false
	}
	return s.suites[i], true
}

func (s *search) isOwn(file string) bool {
	_, ok := s.suiteOf(file)
	return ok && s.claims(s.runner, file)
}

// surroundings is what no path means: the user's folder or, if that has no tests, the suite around it.
func (s *search) surroundings() string {
	if around, ok := s.suiteOf(s.query.Dir); ok && len(s.testsAt(s.query.Dir)) == 0 {
		return around.Dir
	}
	return s.query.Dir
}

// placeOf finds a path from the user's folder or, for a file, as a report or the runner prints it.
func (s *search) placeOf(typed string) (string, bool) {
	if rel, ok := s.query.Resolve(typed); ok {
		return rel, true
	}
	if !sourceFile().MatchString(typed) {
		return "", false
	}
	if s.has(typed) {
		return path.Clean(typed), true
	}
	ending := slices.DeleteFunc(slices.Clone(s.tests), func(file string) bool { return !strings.HasSuffix(file, "/"+typed) })
	if len(ending) == 1 {
		return ending[0], true
	}
	// Setup commands may yet write it.
	return path.Join(s.query.Dir, typed), s.query.Generates && len(ending) == 0 && isTestFile(typed)
}

func isFixture(folder string) bool {
	return strings.Trim(folder, "_") == "fixtures" || folder == "templates"
}

// testsAt returns the test files at or below a place. The runner decides about a source file that is named outright.
func (s *search) testsAt(place string) []string {
	if info, err := os.Stat(filepath.Join(s.root, place)); (err != nil || !info.IsDir()) && sourceFile().MatchString(place) && s.isOwn(place) {
		return []string{place}
	}
	return slices.DeleteFunc(slices.Clone(s.tests), func(file string) bool {
		owner, _ := s.suiteOf(file)
		return !plugins.Within(place, file) || !plugins.Within(owner.Dir, place) && !plugins.Visible(place, owner.Dir, isFixture)
	})
}

func (s *search) choosePlace(place string) {
	files := s.testsAt(place)
	for _, st := range s.suites {
		// A test script may run files of any name.
		_, level := s.usage(st.Dir, s.runner)
		if !slices.ContainsFunc(files, st.owns) && (st.Dir != place || level != tested || len(files) > 0) {
			continue
		}
		c, seen := s.chosen[st.Dir]
		if plugins.Within(place, st.Dir) {
			c.Paths = nil
		} else if !seen || c.Paths != nil {
			c.Paths = append(c.Paths, place)
		}
		s.chosen[st.Dir] = c
	}
}

// chooseTest takes "file > titles", or titles alone to be looked for in the places.
func (s *search) chooseTest(target string, places []string) {
	name := strings.ReplaceAll(target, " › ", separator)
	var files, known []string
	head, titles, qualified := strings.Cut(name, separator)
	if file, ok := s.placeOf(head); qualified && sourceFile().MatchString(head) && ok {
		name, files = titles, s.testsAt(file)
	} else if sourceFile().MatchString(head) && isTestFile(head) && !strings.Contains(head, " ") {
		for _, file := range s.tests {
			known = append(known, strings.Replace(target, head, file, 1))
		}
	} else {
		files, known = s.filesWith(name, places)
	}
	for _, file := range files {
		owner, _ := s.suiteOf(file)
		if c, test := s.chosen[owner.Dir], file+separator+name; !slices.Contains(c.Tests, test) {
			s.chosen[owner.Dir] = choice{Paths: append(c.Paths, file), Tests: append(c.Tests, test)}
		}
	}
	if len(files) == 0 {
		s.found.Unknown = append(s.found.Unknown, plugins.Unknown{Target: target, Known: known})
	}
}

// filesWith returns the files that declare a name, and the titles that it could have meant.
func (s *search) filesWith(name string, places []string) (files, known []string) {
	var possible []string
	for _, place := range places {
		for _, file := range s.testsAt(place) {
			titles := titlesIn(s.read(file))
			if spells(titles, name) {
				files = append(files, file)
			} else if len(places) == 1 && file == place || mightSpell(titles, name) { // only a run can tell
				possible = append(possible, file)
			}
			known = append(known, titles...)
		}
	}
	if len(files) == 0 {
		files = possible
	}
	if group, _, ok := strings.CutLast(name, separator); ok {
		for j := range known {
			known[j] = group + separator + known[j]
		}
	}
	return files, known
}

func (s *search) makeProjects() {
	var roots []string
	byRoot := map[string][]suite{}
	for _, st := range s.suites {
		root := s.installRoot(st.Dir)
		if _, ok := s.chosen[st.Dir]; ok && !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
		if _, ok := s.chosen[st.Dir]; ok || slices.ContainsFunc(s.tests, st.owns) {
			byRoot[root] = append(byRoot[root], st)
		}
	}
	for _, root := range roots {
		project := plugins.Project{Dir: root, Selection: plugins.Pack(selection{Install: s.installOf(root), Suites: byRoot[root]})}
		filter := map[string]choice{}
		var paths []string
		for _, st := range byRoot[root] {
			if c, ok := s.chosen[st.Dir]; ok {
				if len(c.Tests) == 0 {
					paths, c.Files = append(paths, c.Paths...), s.audited(st, c.Paths)
				}
				filter[st.Dir], project.Tests = c, append(project.Tests, c.Tests...)
			}
		}
		project.Filter, project.Parts = plugins.Pack(filter), plugins.PathParts(paths, root, separator)
		for dir, c := range filter {
			if len(c.Paths) == 0 {
				s.accountForRest(dir, project.Parts)
			}
		}
		s.found.Projects = append(s.found.Projects, project)
	}
}

// accountForRest keeps a whole suite from passing for more than it ran. It asks a receipt
// of each member that tests itself, and names the test script's further starts of the runner.
func (s *search) accountForRest(suiteDir string, parts map[string][]string) {
	for dir := range s.packages {
		owner, _ := s.suiteOf(dir)
		if _, level := s.usage(dir, s.runner); owner.Dir == suiteDir && dir != suiteDir && level == tested && len(s.testsAt(dir)) > 0 {
			parts[dir] = []string{dir + "/*"}
		}
	}
	all := allStarts(s.packages[suiteDir].Scripts, "test", s.runner, map[string]bool{})
	used, _ := s.usage(suiteDir, s.runner)
	for _, args := range all {
		if len(all) > 1 && !slices.Equal(args, used.Args) {
			s.found.LeftOut = append(s.found.LeftOut, fmt.Sprintf("`%s`, which the test script in %s also runs; give its flags with --test-arg",
				joinWords(append([]string{s.runner}, args...)), path.Join(suiteDir, "package.json")))
		}
	}
}
