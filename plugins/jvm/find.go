package jvm

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"repro/lazy"
	"repro/plugins"
)

// A Pick is a source file that a target means, or a class or test in it.
type Pick struct {
	File  string // relative to the repository
	Class string `json:",omitempty"`
	Test  string `json:",omitempty"` // as reports print it, if the user named a test
	// Folder is set if the user gave only a folder around it, so that the build's own patterns decide.
	Folder string `json:",omitempty"`
}

// IsTestSource reports whether a file may declare tests: it is JVM source outside any src/main.
func IsTestSource(file string) bool {
	return slices.Contains([]string{".java", ".kt", ".groovy", ".scala"}, path.Ext(file)) && !strings.Contains("/"+file, "/src/main/")
}

// Find says what the query's targets mean among the test sources for which owns
// is true. The driver groups the picks by its builds, and passes each group to NewFilter.
func Find(query plugins.Query, owns func(file string) bool) (picks []Pick, unknown []plugins.Unknown) {
	f := finder{query: query, read: map[string][]class{}}
	for _, file := range query.Files {
		if IsTestSource(file) && owns(file) {
			f.sources = append(f.sources, file)
		}
	}
	if len(query.Targets) == 0 {
		return f.at(query.Dir), nil
	}
	var names, scope []string
	for _, target := range query.Targets {
		rel, exists := query.Resolve(target)
		if !exists {
			names = append(names, target)
			continue
		}
		found := f.at(rel)
		if picks, scope = append(picks, found...), append(scope, rel); len(found) == 0 {
			unknown = append(unknown, plugins.Unknown{Target: target})
		}
	}
	if len(names) > 0 {
		picks = nil // the paths only say where to look
	}
	if len(names) > manyNames {
		for _, file := range f.sources {
			f.classes(file, "")
		}
	}
	for _, name := range names {
		found := f.named(name, scope)
		if picks = append(picks, found...); len(found) == 0 {
			unknown = append(unknown, plugins.Unknown{Target: name, Known: f.known(name)})
		}
	}
	return picks, unknown
}

// Beyond manyNames, parsing each source once costs less than searching it for each name.
const manyNames = 16

type finder struct {
	query   plugins.Query
	sources []string
	read    map[string][]class
}

// classes parses a file, unless it lacks the word.
func (f finder) classes(file, word string) []class {
	if classes, ok := f.read[file]; ok {
		return classes
	}
	data, _ := os.ReadFile(filepath.Join(f.query.Root, file))
	if source := string(data); strings.Contains(source, word) {
		f.read[file] = declaredIn(source)
	}
	return f.read[file]
}

var buildFile = lazy.MustCompile(`^(pom\.xml|(build|settings)\.gradle(\.kts)?)$`)

// at picks what lies at a path. A folder that holds whole modules needs no parsing.
func (f finder) at(rel string) (picks []Pick) {
	whole := rel == "." || slices.ContainsFunc(f.query.Files, func(file string) bool {
		return path.Dir(file) == rel && buildFile().MatchString(path.Base(file))
	})
	for _, file := range f.sources {
		pick := Pick{File: file, Folder: rel}
		// Below src, a folder is a package, whatever its name.
		module, _, _ := strings.Cut(file, "/src/")
		switch {
		case file == rel:
			pick.Folder = ""
		case !plugins.Within(rel, file) || plugins.Within(rel, module) && !strings.HasPrefix(file, "src/") && !plugins.Visible(rel, module, nil):
			continue
		case whole:
			picks = append(picks, pick)
			continue
		}
		for _, c := range f.classes(file, "") {
			if pick.Class = c.name; !strings.Contains(c.name, "$") {
				picks = append(picks, pick)
			}
		}
	}
	return picks
}

// named picks a class or test within the given paths or else, by preference, below the user's folder.
func (f finder) named(target string, scope []string) []Pick {
	for _, r := range readings(target) {
		var exact, partial []Pick
		for _, file := range f.sources {
			if len(scope) > 0 && !slices.ContainsFunc(scope, func(dir string) bool { return plugins.Within(dir, file) }) {
				continue
			}
			for _, c := range f.classes(file, r.word()) {
				pick := Pick{File: file, Class: c.name}
				if r.method != "" {
					pick.Test = c.name + "#" + r.method + r.index
				}
				if name := dotted(c.name); name == r.class {
					exact = append(exact, pick)
				} else if strings.HasSuffix(name, "."+r.class) || r.class == "" && slices.Contains(c.methods, r.method) {
					partial = append(partial, pick)
				}
			}
		}
		for _, picks := range [][]Pick{exact, partial} {
			if near := slices.DeleteFunc(slices.Clone(picks), func(p Pick) bool { return !plugins.Within(f.query.Dir, p.File) }); len(near) > 0 {
				return near
			} else if len(picks) > 0 {
				return picks
			}
		}
	}
	return nil
}

// known spells every class and method in the manner of a target that named none.
func (f finder) known(target string) (names []string) {
	for _, file := range f.sources {
		for _, c := range f.classes(file, "") {
			name := c.name
			if first, _, _ := strings.Cut(target, "."); first == target || first != strings.ToLower(first) {
				name = name[strings.LastIndex(name, ".")+1:]
			}
			names = append(names, name)
			for _, method := range c.methods {
				names = append(names, name+"#"+method, method)
			}
		}
	}
	return names
}

// Parts makes a Project's Parts from its picks: each class, file or folder that is one of several targets.
func Parts(query plugins.Query, picks []Pick) map[string][]string {
	parts := map[string][]string{}
	for _, pick := range picks {
		if len(query.Targets) > 1 && pick.Class != "" && pick.Test == "" {
			target := cmp.Or(pick.Folder, pick.File)
			parts[target] = append(parts[target], pick.Class+"#*", pick.Class+"$*")
		}
	}
	return parts
}
