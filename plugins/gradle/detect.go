package gradle

import (
	"context"
	"maps"
	"path"
	"slices"

	"repro/lazy"
	"repro/plugins"
	"repro/plugins/jvm"
)

// Detect implements plugins.Driver. Each build is a project.
func (Driver) Detect(_ context.Context, query plugins.Query) (plugins.Detection, error) {
	files := index{}
	for _, file := range query.Files {
		files[file] = true
	}
	around, inBuild := files.buildAround(query.Dir)
	var found plugins.Detection
	if query.Install {
		if inBuild {
			found.Projects = []plugins.Project{{Dir: around, Selection: plugins.Pack(selection{Wrapper: files.wrapperFor(around), Install: true})}}
		}
		return found, nil
	}

	var tasks, others []string
	for _, target := range query.Targets {
		if inBuild && taskPath().MatchString(target) {
			tasks = append(tasks, target)
		} else {
			others = append(others, target)
		}
	}
	if query.Targets = others; len(tasks) > 0 && len(others) == 0 {
		query.Dir = around
	}
	picks, unknown := jvm.Find(query, func(file string) bool {
		build, ok := files.owner(file)
		return ok && (len(tasks) == 0 || build == around)
	})
	byBuild := map[string][]jvm.Pick{}
	for _, pick := range picks {
		build, _ := files.owner(pick.File)
		byBuild[build] = append(byBuild[build], pick)
	}
	if len(picks) == 0 && len(others) == 0 {
		if inBuild && query.Generates {
			byBuild[around] = []jvm.Pick{{Folder: query.Dir}}
		} else {
			for _, task := range tasks {
				unknown = append(unknown, plugins.Unknown{Target: task})
			}
		}
	}
	found.Unknown = unknown
	for _, build := range slices.Sorted(maps.Keys(byBuild)) {
		filter, sel := jvm.NewFilter(byBuild[build]), selection{Wrapper: files.wrapperFor(build), Tasks: slices.Sorted(slices.Values(tasks))}
		found.Projects = append(found.Projects, plugins.Project{
			Dir: build, Tests: filter.Tests(), Parts: jvm.Parts(query, byBuild[build]), Selection: plugins.Pack(sel), Filter: plugins.Pack(filter),
		})
	}
	return found, nil
}

var (
	taskPath = lazy.MustCompile(`^(:[\w.-]+)+$`)
	// notTests matches the build's own logic, and what its tests only read.
	notTests = lazy.MustCompile(`(^|/)(buildSrc|src/[^/]+/resources)/`)
)

// An index is the set of the repository's files.
type index map[string]bool

func (files index) hasScript(dir, name string) bool {
	return files[path.Join(dir, name+".gradle")] || files[path.Join(dir, name+".gradle.kts")]
}

// buildAround finds the root of a build as Gradle does: by the nearest settings, or else by a lone build script.
func (files index) buildAround(dir string) (string, bool) {
	for _, script := range []string{"settings", "build"} {
		if root, ok := plugins.Upwards(dir, func(dir string) bool { return path.Base(dir) != "buildSrc" && files.hasScript(dir, script) }); ok {
			return root, true
		}
	}
	return "", false
}

// owner returns the build that compiles a source file.
func (files index) owner(file string) (string, bool) {
	isGradle := func(dir string) bool { return files.hasScript(dir, "build") || files.hasScript(dir, "settings") }
	module, ok := plugins.Upwards(path.Dir(file), func(dir string) bool { return isGradle(dir) || files[path.Join(dir, "pom.xml")] })
	if !ok || !isGradle(module) || notTests().MatchString(file) {
		return "", false
	}
	return files.buildAround(module)
}

// wrapperFor returns the nearest wrapper that is complete. An included build uses that of the build around it.
func (files index) wrapperFor(build string) string {
	dir, ok := plugins.Upwards(build, func(dir string) bool {
		return !slices.ContainsFunc([]string{"gradlew", "gradle/wrapper/gradle-wrapper.jar", wrapperProperties}, func(name string) bool {
			return !files[path.Join(dir, name)]
		})
	})
	if !ok {
		return ""
	}
	return path.Join(dir, "gradlew")
}
