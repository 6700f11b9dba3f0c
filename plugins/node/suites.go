package node

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"repro/lazy"
	"repro/plugins"
)

// A suite is a package in which the runner is started.
type suite struct {
	Dir string
	invocation
	// Matched are those of its Args that the shell would find for a pattern, and that nobody asked for by name.
	Matched []string
	// Others are the suites below it, whose files are not its own.
	Others []string
}

var (
	runners    = []string{"vitest", "jest"}
	sourceFile = lazy.MustCompile(`\.[cm]?[jt]sx?$`)
	testFile   = lazy.MustCompile(`(^|[/._-])(test|spec|e2e)\.[cm]?[jt]sx?$|(^|/)(__tests__|tests?|specs?)/.*\.[cm]?[jt]sx?$`)
	// gathers marks a configuration that runs the packages below it.
	gathers = lazy.MustCompile(`\b(projects|workspace)["']?\s*:`)
)

// isTestFile first rules out most files at a tenth of the pattern's cost.
func isTestFile(name string) bool {
	return (strings.Contains(name, "test") || strings.Contains(name, "spec") || strings.Contains(name, "e2e")) && testFile().MatchString(name)
}

// How sure it is that a package uses a runner.
const (
	unused = iota
	declared
	configured
	tested // by the test script
)

// configs returns the runner's configuration files in a folder.
func (r *repository) configs(dir, runner string) (files []string) {
	for _, stem := range []string{".config", ".workspace", ".projects"} {
		for _, ext := range []string{".js", ".mjs", ".cjs", ".ts", ".mts", ".cts", ".json"} {
			if r.has(dir, runner+stem+ext) {
				files = append(files, path.Join(dir, runner+stem+ext))
			}
		}
	}
	return files
}

func (r *repository) usage(dir, runner string) (invocation, int) {
	m := r.packages[dir]
	if found, ok := findInvocation(m.Scripts, "test", runner); ok {
		return found, tested
	}
	for _, name := range []string{"test:unit", "unit", "test:" + runner, runner, "test:run", "test:ci"} {
		if found, ok := findInvocation(m.Scripts, name, runner); ok {
			return found, configured
		}
	}
	switch {
	case len(r.configs(dir, runner)) > 0 || runner == "jest" && m.Jest != nil:
		return invocation{}, configured
	case m.needs(runner):
		return invocation{}, declared
	}
	return invocation{}, unused
}

// rivalry compares a runner's claim on a package with the best of the others'.
func (r *repository) rivalry(dir, runner string) (own, best int) {
	if r.levels[dir] == nil {
		for _, other := range runners {
			_, level := r.usage(dir, other)
			r.levels[dir] = append(r.levels[dir], level)
		}
	}
	for i, level := range r.levels[dir] {
		if runners[i] == runner {
			own = level
		} else {
			best = max(best, level)
		}
	}
	return own, best
}

// runsMember reports whether the runner, started in outer, also runs the package in dir.
func (r *repository) runsMember(outer, dir, runner string, level int) bool {
	if !plugins.Within(outer, dir) || r.installRoot(outer) != r.installRoot(dir) {
		return false
	}
	var config string
	if runner == "jest" {
		config = string(r.packages[outer].Jest)
	}
	gathering := false
	for _, file := range r.configs(outer, runner) {
		config, gathering = config+r.read(file), gathering || !strings.Contains(path.Base(file), ".config.")
	}
	if level == declared { // with no script or configuration of its own, it relies on the outer one
		return config != ""
	}
	top, _, _ := strings.Cut(strings.TrimPrefix(dir, outer+"/"), "/")
	return (gathering || gathers().MatchString(config)) && strings.Contains(config, top)
}

// suites returns a runner's suites, outermost first.
func (r *repository) suites(runner string) (suites []suite) {
	dirs := slices.SortedFunc(maps.Keys(r.packages), func(a, b string) int {
		return strings.Compare(strings.TrimSuffix(a, "."), strings.TrimSuffix(b, "."))
	})
	for _, dir := range dirs {
		found, level := r.usage(dir, runner)
		if _, rival := r.rivalry(dir, runner); level == unused || level == declared && rival > declared {
			continue
		}
		if slices.ContainsFunc(suites, func(outer suite) bool { return r.runsMember(outer.Dir, dir, runner, level) }) {
			continue
		}
		for i, outer := range suites {
			if plugins.Within(outer.Dir, dir) {
				suites[i].Others = append(suites[i].Others, dir)
			}
		}
		m := r.packages[dir]
		found.Env = append([]string{"npm_lifecycle_event=test", "npm_package_name=" + m.Name, "npm_package_version=" + m.Version}, found.Env...)
		suites = append(suites, r.newSuite(dir, found))
	}
	return suites
}

// newSuite expands a script's patterns, as sh would.
func (r *repository) newSuite(dir string, script invocation) suite {
	s := suite{Dir: dir, invocation: script}
	s.Args = nil
	for _, arg := range script.Args {
		var files []string
		if slices.Contains(script.globs, arg) {
			files, _ = fs.Glob(os.DirFS(path.Join(r.root, dir)), path.Clean(arg))
			files = slices.DeleteFunc(files, func(name string) bool { return path.Base(name)[0] == '.' })
		}
		if s.Matched = append(s.Matched, files...); len(files) == 0 {
			files = []string{arg}
		}
		s.Args = append(s.Args, files...)
	}
	return s
}

func (s suite) owns(name string) bool {
	return plugins.Within(s.Dir, name) && !slices.ContainsFunc(s.Others, func(other string) bool { return plugins.Within(other, name) })
}

var imports = map[string]lazy.Regexp{
	"vitest": lazy.MustCompile(`["']vitest["']|\bvi\.\w+\(`), "jest": lazy.MustCompile(`["']@jest/globals["']|\bjest\.\w+\(`),
}

// claims reports whether a file is this runner's, where its package may use another as well.
func (r *repository) claims(runner, file string) bool {
	pkg, _ := plugins.Upwards(path.Dir(file), func(dir string) bool {
		own, rival := r.rivalry(dir, runner)
		return own+rival > unused
	})
	own, rival := r.rivalry(pkg, runner)
	if rival == unused {
		return true
	}
	text := r.read(file)
	for _, name := range runners {
		if imports[name]().MatchString(text) {
			return name == runner
		}
	}
	// Vitest has no globals unless it is configured to.
	return own > rival || own == rival && runner == "jest"
}
