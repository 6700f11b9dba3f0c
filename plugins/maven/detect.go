package maven

import (
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"repro/lazy"
	"repro/plugins"
	"repro/plugins/jvm"
)

// poms maps each folder that has a pom.xml to its text, without comments.
type poms map[string]string

var (
	comment     = lazy.MustCompile(`(?s)<!--.*?-->`)
	moduleEntry = lazy.MustCompile(`<(?:module|subproject)>\s*([^<]*?)\s*</`)
	// Failsafe may come from a parent outside the repository, so its default names count too.
	integrationTest = lazy.MustCompile(`/(IT[A-Z]\w*|\w*IT|\w*ITCase)\.\w+$`)
)

const failsafePlugin = "maven-failsafe-plugin"

func readPOMs(query plugins.Query) poms {
	all := poms{}
	for _, file := range query.Files {
		// One below src is a fixture or a template.
		if path.Base(file) == "pom.xml" && (!belowSources().MatchString(file) || plugins.Within(path.Dir(file), query.Dir)) {
			data, _ := os.ReadFile(filepath.Join(query.Root, file))
			all[path.Dir(file)] = comment().ReplaceAllString(string(data), "")
		}
	}
	return all
}

func (p poms) moduleOf(dir string) (string, bool) {
	return plugins.Upwards(dir, func(dir string) bool { _, ok := p[dir]; return ok })
}

// aggregators maps each module to the folder whose POM lists it.
func (p poms) aggregators() map[string]string {
	listedBy := map[string]string{}
	for _, dir := range slices.Sorted(maps.Keys(p)) {
		for _, m := range moduleEntry().FindAllStringSubmatch(p[dir], -1) {
			if module := path.Join(dir, strings.TrimSuffix(m[1], "pom.xml")); listedBy[module] == "" {
				listedBy[module] = dir
			}
		}
	}
	return listedBy
}

// Detect implements plugins.Driver. Each reactor is a project.
func (Driver) Detect(_ context.Context, query plugins.Query) (found plugins.Detection, err error) {
	all := readPOMs(query)
	listedBy := all.aggregators()
	reactorOf := func(module string) string {
		for range len(all) { // POMs may list each other
			if listedBy[module] != "" {
				module = listedBy[module]
			}
		}
		return module
	}
	wrapped := func(reactor string) bool { return slices.Contains(query.Files, path.Join(reactor, "mvnw")) }
	if query.Install {
		if module, ok := all.moduleOf(query.Dir); ok {
			reactor := reactorOf(module)
			sel := selection{Install: true, Wrapper: wrapped(reactor), Failsafe: strings.Contains(all[module]+all[reactor], failsafePlugin)}
			found.Projects = []plugins.Project{{Dir: reactor, Selection: plugins.Pack(sel)}}
		}
		return found, nil
	}
	var picks []jvm.Pick
	picks, found.Unknown = jvm.Find(query, func(file string) bool {
		module, ok := all.moduleOf(path.Dir(file))
		rel, _ := filepath.Rel(module, file)
		// Sources elsewhere belong to another build, unless the POM moves its tests.
		return ok && (strings.HasPrefix(rel, "src/") && !strings.Contains(rel, "/resources/") || strings.Contains(all[module]+all[reactorOf(module)], "<testSourceDirectory>"))
	})
	byReactor, modules := map[string][]jvm.Pick{}, map[string][]string{}
	for _, pick := range picks {
		module, _ := all.moduleOf(path.Dir(pick.File))
		reactor := reactorOf(module)
		if byReactor[reactor] = append(byReactor[reactor], pick); !slices.Contains(modules[reactor], module) {
			modules[reactor] = append(modules[reactor], module)
		}
	}
	for _, reactor := range slices.Sorted(maps.Keys(byReactor)) {
		filter := jvm.NewFilter(byReactor[reactor])
		whole := slices.ContainsFunc(filter.Folders, func(folder string) bool { return plugins.Within(folder, reactor) })
		sel := selection{Wrapper: wrapped(reactor)}
		sel.Reactor = slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(module string) bool { return reactorOf(module) != reactor })
		for _, module := range slices.Sorted(slices.Values(modules[reactor])) {
			if rel, _ := filepath.Rel(reactor, module); !whole {
				sel.Modules = append(sel.Modules, rel)
			}
			sel.Failsafe = sel.Failsafe || strings.Contains(all[module]+all[listedBy[module]]+all[reactor], failsafePlugin) ||
				slices.ContainsFunc(query.Files, func(file string) bool {
					return plugins.Within(module, file) && jvm.IsTestSource(file) && integrationTest().MatchString(file)
				})
		}
		if slices.Equal(sel.Modules, []string{"."}) && !moduleEntry().MatchString(all[reactor]) {
			sel.Modules = nil
		}
		found.Projects = append(found.Projects, plugins.Project{
			Dir: reactor, Tests: filter.Tests(), Parts: jvm.Parts(query, byReactor[reactor]), Selection: plugins.Pack(sel), Filter: plugins.Pack(filter),
		})
	}
	return found, nil
}

var belowSources = lazy.MustCompile(`(^|/)src/(it|test|main)/`)
