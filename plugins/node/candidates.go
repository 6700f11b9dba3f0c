package node

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"repro/lazy"
	"repro/plugins"
	"repro/plugins/node/source"
)

var (
	// mayHoldTests is wider than any runner's default, to find the files that those miss.
	mayHoldTests = lazy.MustCompile(`(?i)test|spec|e2e|[._-](it|unit|integration)\.`)
	// holdsNone matches types, tests of types, benchmarks, and the usual names of Cypress.
	holdsNone  = lazy.MustCompile(`\.(d|test-d|spec-d|bench|benchmark|cy)\.[cm]?[jt]sx?$|(^|/)cypress/`)
	configFile = lazy.MustCompile(`(^|/)(vitest|jest)[.-][^/]*(json|[cm]?[jt]s)$|(^|/)package\.json$`)
	// foreign lists packages whose tests also call describe and it without importing them.
	foreign = strings.Fields("mocha jasmine jasmine-core karma cypress @wdio/cli @web/test-runner protractor nightwatch detox hardhat @vscode/test-cli")
	// foreignModule matches the imports by which a file shows that it is another runner's.
	foreignModule = lazy.MustCompile(`^(@playwright/|@wdio/|(node:test|bun:test|ava|tap|tape|uvu|mocha|cypress|detox)$)`)
)

// audited returns the files within a target that may hold a suite's tests, and the suite's manifests and configuration.
func (s *search) audited(st suite, paths []string) (files []string) {
	for _, file := range s.files {
		wanted := len(paths) == 0 || slices.ContainsFunc(paths, func(place string) bool { return plugins.Within(place, file) })
		if st.owns(file) && (configFile().MatchString(file) || wanted && isCandidate(st.Dir, file) && s.claims(s.runner, file)) {
			files = append(files, file)
		}
	}
	return files
}

func isCandidate(dir, file string) bool {
	return sourceFile().MatchString(file) && mayHoldTests().MatchString(strings.TrimPrefix(file, dir+"/")) && !holdsNone().MatchString(file)
}

// A parsed file is one candidate.
type parsed struct {
	source.File
	name string
	err  error
	// imported is set if another candidate loads it. Its tests then run under that file's name.
	imported bool
}

// parseAll reads a suite's candidates.
func (r *repository) parseAll(runner Runner, dir string) (files []*parsed) {
	byName := map[string]*parsed{}
	for _, name := range r.files {
		if isCandidate(dir, name) {
			f := &parsed{name: name}
			f.File, f.err = source.Parse(name, r.read(name), func(module string) bool {
				return module == runner.Module || slices.ContainsFunc(modulePaths(name, module), func(helper string) bool {
					return extends().MatchString(r.read(helper)) && imports[runner.Name]().MatchString(r.read(helper))
				})
			})
			files, byName[name] = append(files, f), f
		}
	}
	for _, f := range files {
		for _, module := range f.Imports {
			for _, name := range modulePaths(f.name, module) {
				if other := byName[name]; other != nil && other != f {
					other.imported = true
				}
			}
		}
	}
	return files
}

// extends marks a module that makes a test function with fixtures of its own.
var extends = lazy.MustCompile(`(?i)(test|it|base)\s*\.extend\b`)

// modulePaths returns the files that a relative import may mean.
func modulePaths(from, module string) (names []string) {
	if !strings.HasPrefix(module, ".") {
		return nil
	}
	stem := sourceFile().ReplaceAllString(path.Join(path.Dir(from), module), "")
	for ending := range strings.FieldsSeq(".ts .tsx .js .jsx .mts .mjs .cts .cjs /index.ts /index.js") {
		names = append(names, stem+ending)
	}
	return names
}

// isStray reports whether a file that the runner does not take is no test of the suite at all.
func (r *repository) isStray(runner Runner, dir string, f *parsed) bool {
	isSample := func(folder string) bool {
		return isFixture(folder) || slices.Contains(strings.Fields("fixture template example examples dist build mocks"), strings.Trim(folder, "_"))
	}
	if f.imported || !plugins.Visible(dir, f.name, isSample) || slices.ContainsFunc(f.Imports, foreignModule().MatchString) {
		return true
	}
	if imports[runner.Name]().MatchString(r.read(f.name)) {
		return false
	}
	pkg, _ := r.packageOf(path.Dir(f.name))
	_, level := r.usage(pkg, runner.Name)
	return pkg != dir && level == unused && r.packages[pkg].Scripts["test"] != "" ||
		slices.ContainsFunc(foreign, r.packages[pkg].needs) || slices.ContainsFunc(foreign, r.packages[dir].needs)
}

var quoted = lazy.MustCompile("[\"'`]([^\"'`\n]+)[\"'`]")

// otherConfig returns a further configuration of the runner whose patterns name a file, such as one for end-to-end tests.
func (r *repository) otherConfig(runner string, s suite, file string) string {
	named := func(args []string) (names []string) {
		for i, arg := range args {
			if flag, value, ok := strings.Cut(arg, "="); flag == "--config" || flag == "-c" {
				if !ok && i+1 < len(args) {
					value = args[i+1]
				}
				names = append(names, path.Join(s.Dir, value))
			}
		}
		return names
	}
	used := named(s.Args)
	if len(used) == 0 {
		used = r.configs(s.Dir, runner)
	}
	configs := slices.DeleteFunc(slices.Clone(r.files), func(name string) bool {
		return !configFile().MatchString(name) || !strings.HasPrefix(path.Base(name), runner) || strings.Contains(path.Base(name), "setup")
	})
	scripts := r.packages[s.Dir].Scripts
	for name := range scripts {
		if found, ok := findInvocation(scripts, name, runner); ok {
			configs = append(configs, named(found.Args)...)
		}
	}
	for _, config := range plugins.Set(configs) {
		if slices.Contains(used, config) || slices.Contains(r.configs(path.Dir(config), runner), config) && path.Dir(config) != s.Dir && r.has(path.Dir(config), manifestName) {
			continue
		}
		if r.mentions(config, s.Dir, file) {
			return config
		}
	}
	return ""
}

// mentions reports whether a string in a configuration is a glob, a folder or a regular expression that matches a file.
func (r *repository) mentions(config, dir, file string) bool {
	if own := path.Dir(config); own != dir && plugins.Within(own, file) {
		return true
	}
	return slices.ContainsFunc(quoted().FindAllStringSubmatch(r.read(config), -1), func(m []string) bool {
		pattern := strings.TrimPrefix(m[1], "<rootDir>/")
		if !mayHoldTests().MatchString(pattern) && !strings.Contains(pattern, "integration") {
			return false
		}
		asRegexp, _ := regexp.MatchString(strings.ReplaceAll(pattern, `\\`, `\`), file)
		return asRegexp && strings.HasSuffix(pattern, "$") || matchGlob(path.Join(dir, pattern), file) || plugins.Within(path.Join(dir, pattern), file)
	})
}
