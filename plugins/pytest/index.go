package pytest

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"repro/lazy"
	"repro/plugins"
)

var (
	// marker matches a file that makes its folder a project.
	marker = lazy.MustCompile(`^(pyproject\.toml|setup\.(py|cfg)|tox\.ini|\.?pytest\.(ini|toml)|Pipfile|(\w+[-_])?requirements([-_.]\w+)?\.txt)$`)
	// inTests matches a folder whose markers belong to the project above it, or to a fixture.
	inTests = lazy.MustCompile(`(^|/)(tests?|testing|requirements)(/|$)`)
	// notEntered is pytest's default for norecursedirs.
	notEntered = []string{"*.egg", ".*", "_darcs", "build", "CVS", "dist", "node_modules", "venv", "{arch}"}
)

// An index knows the repository's Python projects and their test files.
type index struct {
	root     string
	marked   map[string]bool
	sources  []string
	configs  map[string]config
	outlines map[string]outline
}

// A config is what pytest's settings say about finding tests.
type config struct {
	files, classes, functions, testpaths []string
	norecursedirs, addopts               []string
	home                                 string // the folder of the settings, which is pytest's root
}

func newIndex(root string, files []string) *index {
	x := &index{root: root, marked: map[string]bool{}, configs: map[string]config{}, outlines: map[string]outline{}}
	for _, file := range files {
		dir := path.Dir(file)
		if marker().MatchString(path.Base(file)) {
			x.marked[dir] = true
		}
		if path.Base(dir) == "requirements" && path.Ext(file) == ".txt" {
			x.marked[path.Dir(dir)] = true
		}
		if path.Ext(file) == ".py" {
			x.sources = append(x.sources, file)
		}
	}
	slices.Sort(x.sources)
	return x
}

func (x *index) read(name string) string {
	data, _ := os.ReadFile(path.Join(x.root, name))
	return string(data)
}

// around returns the project that holds a folder, if any file marks one.
func (x *index) around(dir string) (string, bool) {
	if project, ok := plugins.Upwards(dir, func(dir string) bool { return x.marked[dir] && !inTests().MatchString(dir) }); ok {
		return project, true
	}
	return plugins.Upwards(dir, func(dir string) bool { return x.marked[dir] })
}

// owner returns a file's project. Tests that nothing marks are the repository's.
func (x *index) owner(file string) string {
	if project, ok := x.around(path.Dir(file)); ok {
		return project
	}
	return "."
}

// config reads the settings that pytest would find from a project's folder.
func (x *index) config(project string) config {
	if c, ok := x.configs[project]; ok {
		return c
	}
	var settings map[string][]string
	home, _ := plugins.Upwards(project, func(dir string) bool {
		settings = x.settingsIn(dir)
		return settings != nil
	})
	words := func(key string, otherwise ...string) []string {
		if found := strings.Fields(strings.Join(settings[key], " ")); len(found) > 0 {
			return found
		}
		return otherwise
	}
	c := config{files: words("python_files", "test_*.py", "*_test.py"), classes: words("python_classes", "Test"), functions: words("python_functions", "test")}
	c.norecursedirs, c.addopts, c.home = words("norecursedirs", notEntered...), settings["addopts"], cmp.Or(home, project)
	if home == project {
		c.testpaths = words("testpaths")
	}
	x.configs[project] = c
	return c
}

func (x *index) settingsIn(dir string) map[string][]string {
	for _, place := range [][]string{
		{"pytest.toml", "pytest"}, {".pytest.toml", "pytest"}, {"pytest.ini", "pytest"}, {".pytest.ini", "pytest"},
		{"pyproject.toml", "tool", "pytest", "ini_options"}, {"pyproject.toml", "tool", "pytest"}, {"tox.ini", "pytest"}, {"setup.cfg", "tool:pytest"},
	} {
		text := x.read(path.Join(dir, place[0]))
		if path.Ext(place[0]) != ".toml" {
			if section := parseINI(text)[place[1]]; section != nil {
				return section
			}
			continue
		}
		file, _ := parseTOML(text) // the fetch reports a malformed one
		if section := file.at(place[1:]...); section != nil {
			settings := map[string][]string{}
			for key := range section {
				settings[key] = section.texts(key)
			}
			return settings
		}
	}
	return nil
}

// collected reports whether pytest takes a file for tests without being told to.
func (x *index) collected(file string) bool {
	return slices.ContainsFunc(x.config(x.owner(file)).files, func(pattern string) bool {
		return doublestar.MatchUnvalidated("**/"+pattern, file)
	})
}

// inSuite reports whether a bare `pytest` in the file's project looks at it.
func (x *index) inSuite(file string) bool {
	project := x.owner(file)
	paths := x.config(project).testpaths
	return len(paths) == 0 || slices.ContainsFunc(paths, func(pattern string) bool {
		return doublestar.MatchUnvalidated(path.Join(plugins.Literal(project), pattern, "**"), file)
	})
}

// testpaths lists the folders and files at which a bare `pytest` in a project starts.
func (x *index) testpaths(project string) (paths []string) {
	for _, pattern := range x.config(project).testpaths {
		found, _ := doublestar.Glob(os.DirFS(x.root), path.Join(plugins.Literal(project), pattern))
		paths = append(paths, found...)
	}
	if len(paths) == 0 {
		return []string{project}
	}
	return paths
}

// below lists the test files within a folder.
func (x *index) below(dir string) (files []string) {
	foreign := func(folder string) bool {
		return slices.Contains([]string{"venv", "site-packages", "build", "dist"}, folder)
	}
	for _, file := range x.sources {
		if plugins.Visible(dir, file, foreign) && x.collected(file) {
			files = append(files, file)
		}
	}
	return files
}

func (x *index) outline(file string) outline {
	if _, ok := x.outlines[file]; !ok {
		x.outlines[file] = scan(x.read(file), x.config(x.owner(file)))
	}
	return x.outlines[file]
}
