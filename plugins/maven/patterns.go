package maven

import (
	"slices"
	"strings"

	"repro/lazy"
	"repro/plugins/jvm"
)

// patterns sets which classes and methods a fork runs.
func (e execution) patterns(f *jvm.Fork) {
	listed := func(lines ...[]string) []string {
		return commaList(slices.DeleteFunc(slices.Concat(lines...), func(line string) bool { return strings.HasPrefix(line, "#") })...)
	}
	includes, excludes := listed(e.Includes, e.IncludesFile), listed(e.Excludes, e.ExcludesFile)
	if len(excludes) == 0 {
		excludes = []string{"**/*$*"}
	}
	switch {
	case e.Test != "":
		includes, excludes = commaList(e.Test), nil
	case len(includes) > 0:
	case e.Failsafe:
		includes = []string{"IT*", "*IT", "*ITCase"}
	default:
		includes = []string{"Test*", "*Test", "*Tests", "*TestCase"}
	}
	for _, pattern := range includes {
		if negated, ok := strings.CutPrefix(pattern, "!"); ok {
			excludes = append(excludes, negated)
			continue
		}
		class, methods, _ := strings.Cut(pattern, "#")
		f.Include = append(f.Include, classPattern(class))
		if strings.Contains(strings.Join(includes, ""), "#") {
			f.IncludeTests = append(f.IncludeTests, testPattern(class, methods))
		}
	}
	for _, pattern := range excludes {
		if class, methods, ok := strings.Cut(pattern, "#"); ok {
			f.ExcludeTests = append(f.ExcludeTests, testPattern(class, methods))
		} else {
			f.Exclude = append(f.Exclude, classPattern(class))
		}
	}
}

var extension = lazy.MustCompile(`\.(java|class|kt|groovy|\*)$`)

// classPattern spells one of Surefire's as a pattern of class files.
func classPattern(pattern string) string {
	switch {
	case strings.HasPrefix(pattern, "%regex["):
		return pattern
	case pattern == "":
		pattern = "*"
	case strings.HasSuffix(pattern, "**"):
		pattern += "/*"
	}
	return "**/" + strings.TrimPrefix(strings.ReplaceAll(extension().ReplaceAllString(pattern, ""), ".", "/"), "**/") + ".class"
}

// testPattern spells a class and its methods, which + separates, as an expression over test names.
func testPattern(class, methods string) string {
	wild := strings.NewReplacer("**/", `(.*\.)?`, "/", `\.`, "*", "[^.#]*", "?", ".", "$", `\$`, "+", "|")
	if methods == "" {
		methods = "*"
	}
	return wild.Replace(strings.TrimSuffix(classPattern(class), ".class")) + `(\$.*)?#(` + wild.Replace(methods) + ")"
}
