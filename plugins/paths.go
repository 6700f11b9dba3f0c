package plugins

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Resolve turns a path as the user typed it into one from the repository's
// root, and reports whether the repository has such a file or folder.
func (q Query) Resolve(typed string) (rel string, exists bool) {
	rel = path.Join(q.Dir, typed)
	if filepath.IsAbs(typed) {
		resolved, _ := filepath.EvalSymlinks(typed)
		rel, _ = filepath.Rel(q.Root, resolved)
	}
	_, err := os.Stat(filepath.Join(q.Root, rel))
	return rel, err == nil && filepath.IsLocal(rel)
}

// Upwards returns the nearest folder, from dir up to the root, for which has is true.
func Upwards(dir string, has func(dir string) bool) (string, bool) {
	for ; !has(dir); dir = path.Dir(dir) {
		if dir == "." {
			return "", false
		}
	}
	return dir, true
}

// Within reports whether name is dir or lies below it. Both are relative to the root.
func Within(dir, name string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}

// Visible reports whether a search from dir should find name: it lies within,
// and not in a hidden folder, one of fixtures or of others' code, or one that
// skip, which may be nil, names.
func Visible(dir, name string, skip func(folder string) bool) bool {
	rel, _ := filepath.Rel(dir, name)
	return Within(dir, name) && (rel == "." || !slices.ContainsFunc(strings.Split(rel, "/"), func(part string) bool {
		return part[0] == '.' || part == "testdata" || part == "vendor" || part == "node_modules" || skip != nil && skip(part)
	}))
}

// Literal quotes a path for use within a pattern of Command.Collect.
func Literal(name string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(name)
}

// PathParts makes a Project's Parts for a driver whose tests' names start with
// their file's path and then separator. A path that is the whole project needs no entry.
func PathParts(paths []string, project, separator string) map[string][]string {
	parts := map[string][]string{}
	for _, name := range paths {
		if !Within(name, project) {
			parts[name] = []string{name + "/*", name + separator + "*"}
		}
	}
	return parts
}

// Exists reports whether a path on the host leads to a file or a folder.
func Exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}
