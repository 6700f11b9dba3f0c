package node

import (
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v4"

	"repro/plugins"
)

const manifestName = "package.json"

// A manifest is a package.json.
type manifest struct {
	Name                 string
	Version              string
	PackageManager       string
	Scripts              map[string]string
	Dependencies         map[string]string
	DevDependencies      map[string]string
	OptionalDependencies map[string]string
	Workspaces           json.RawMessage
	Jest                 json.RawMessage
	DevEngines           struct{ PackageManager json.RawMessage }

	Bin, Overrides, Resolutions, DependenciesMeta, Pnpm json.RawMessage
}

// pin returns the manager that it asks for, as name@version. Of several under devEngines, it prefers the lockfile's.
func (m manifest) pin(locked string) string {
	type engine struct{ Name, Version string }
	var engines []engine
	_ = json.Unmarshal([]byte("["+strings.Trim(string(m.DevEngines.PackageManager), "[]")+"]"), &engines)
	if m.PackageManager == "" && len(engines) > 0 {
		chosen := engines[max(0, slices.IndexFunc(engines, func(e engine) bool { return e.Name == locked }))]
		return chosen.Name + "@" + chosen.Version
	}
	return m.PackageManager
}

func (m manifest) needs(name string) bool {
	return m.Dependencies[name] != "" || m.DevDependencies[name] != ""
}

// A repository is the files and packages that git knows of.
type repository struct {
	root     string
	files    []string // sorted
	packages map[string]manifest
	levels   map[string][]int // each runner's usage in a folder, which is asked for every file
}

func newRepository(query plugins.Query) *repository {
	r := &repository{root: query.Root, packages: map[string]manifest{}, levels: map[string][]int{}}
	for _, file := range query.Files {
		if strings.Contains("/"+file, "/node_modules/") {
			continue
		}
		if r.files = append(r.files, file); path.Base(file) == manifestName {
			var m manifest
			// A field of another type is left empty, and a broken file is for the package manager to report.
			_ = json.Unmarshal([]byte(strings.TrimPrefix(r.read(file), "\ufeff")), &m)
			r.packages[path.Dir(file)] = m
		}
	}
	slices.Sort(r.files)
	return r
}

func (r *repository) has(parts ...string) bool {
	_, ok := slices.BinarySearch(r.files, path.Join(parts...))
	return ok
}

// read returns "" for a file that is not there.
func (r *repository) read(parts ...string) string {
	data, _ := os.ReadFile(filepath.Join(r.root, path.Join(parts...)))
	return string(data)
}

// packageOf returns the nearest package around a folder.
func (r *repository) packageOf(dir string) (string, bool) {
	return plugins.Upwards(dir, func(dir string) bool { return r.has(dir, manifestName) })
}

// installRoot returns the folder whose install provides a package's dependencies.
func (r *repository) installRoot(pkg string) string {
	if root, ok := plugins.Upwards(pkg, func(dir string) bool { return r.hasMember(dir, pkg) }); ok && r.lockfile(pkg) == "" {
		return root
	}
	// One that declares nothing, as to set "type" for a folder, uses what is installed above it.
	if m := r.packages[pkg]; pkg != "." && r.lockfile(pkg) == "" && len(m.Dependencies)+len(m.DevDependencies) == 0 && len(r.members(pkg)) == 0 {
		if outer, ok := r.packageOf(path.Dir(pkg)); ok {
			return r.installRoot(outer)
		}
	}
	return pkg
}

// members returns the patterns of the workspace in a folder.
func (r *repository) members(dir string) []string {
	var workspaces struct{ Packages []string }
	if r.has(dir, "pnpm-workspace.yaml") && yaml.Unmarshal([]byte(r.read(dir, "pnpm-workspace.yaml")), &workspaces) == nil {
		return workspaces.Packages
	}
	if raw := r.packages[dir].Workspaces; json.Unmarshal(raw, &workspaces.Packages) != nil {
		_ = json.Unmarshal(raw, &workspaces)
	}
	return workspaces.Packages
}

func (r *repository) hasMember(dir, pkg string) (member bool) {
	rel, _ := filepath.Rel(dir, pkg)
	for _, pattern := range r.members(dir) {
		pattern, negated := strings.CutPrefix(pattern, "!")
		if ok, _ := doublestar.Match(path.Clean(pattern), rel); ok {
			member = !negated
		}
	}
	return member && dir != pkg
}
