package cargo

import (
	"encoding/json"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"repro/lazy"
	"repro/plugins"
)

// A workspace is what `cargo metadata` says. Its paths start at the repository's root.
type workspace struct {
	Crates    []*builtCrate
	TargetDir string
}

// A builtCrate is one target of one package.
type builtCrate struct {
	Package, Dir     string
	Name, Kind, File string
	Tested           bool // its test setting
	OwnHarness       bool
	Default          bool // a bare `cargo test` in the workspace's root takes its package
}

func readMetadata(data []byte, root, dir string) (w workspace, err error) {
	var m struct {
		Packages []struct {
			Name, ID string
			Manifest string `json:"manifest_path"`
			Targets  []struct {
				Name string
				Kind []string
				File string `json:"src_path"`
				Test bool
			}
		}
		Defaults  []string `json:"workspace_default_members"` // since 1.71
		TargetDir string   `json:"target_directory"`
	}
	err = json.Unmarshal(data, &m)
	relative := func(name string) string { return path.Clean("./" + strings.TrimPrefix(path.Clean(name), root)) }
	for _, p := range m.Packages {
		home := relative(path.Dir(p.Manifest))
		own := readCrate(root, home).manifest
		for _, t := range p.Targets {
			c := &builtCrate{Package: p.Name, Dir: home, Name: t.Name, Kind: "lib", File: relative(t.File), Tested: t.Test}
			given, ok := map[string][]target{"bin": own.Bin, "test": own.Test, "bench": own.Bench, "example": own.Example, "custom-build": nil}[t.Kind[0]]
			if c.OwnHarness = !is(own.Lib.Harness, true); ok {
				c.Kind, c.OwnHarness = t.Kind[0], slices.ContainsFunc(given, func(g target) bool { return g.Name == t.Name && !is(g.Harness, true) })
			}
			c.Default = slices.Contains(m.Defaults, p.ID) || m.Defaults == nil && (home == dir || readCrate(root, dir).Package == nil)
			w.Crates = append(w.Crates, c)
		}
	}
	w.TargetDir = m.TargetDir
	return w, err
}

// binaryID is nextest's name for a target's tests.
func (c *builtCrate) binaryID() string {
	switch c.Kind {
	case "lib":
		return c.Package
	case "test":
		return c.Package + "::" + c.Name
	}
	return c.Package + "::" + c.Kind + "/" + c.Name
}

var firstSource = lazy.MustCompile(`: ((?:\\ |\S)+)`)

// crateOf finds an executable's target by the list of sources that rustc leaves beside it.
func (w workspace) crateOf(executable, root, dir string) *builtCrate {
	data, _ := os.ReadFile(executable + ".d") // without one, it is not this workspace's
	m := firstSource().FindSubmatch(data)
	if m == nil {
		return nil
	}
	file := path.Clean(strings.ReplaceAll(string(m[1]), `\ `, " "))
	for _, c := range w.Crates {
		if (c.File == path.Join(dir, file) || path.Join(root, c.File) == file) && strings.HasPrefix(path.Base(executable), strings.ReplaceAll(c.Name, "-", "_")+"-") {
			return c
		}
	}
	return nil
}

var (
	holdsSamples = lazy.MustCompile(`(?i)(^|/)[\w-]*(ui|data|fixtures?|examples?|samples?|cases|expand|pass|fail|inputs?|snapshots|templates?|resources|corpus|source|target)/`)
	unreached    = plugins.Reason{
		Name: "unreached file", Detail: "the file is no target, and no `mod` leads to it, so cargo never compiles it",
		Mend: "Declare its module, or make it a target: directly in tests/, or with a [[test]] entry.",
	}
)

// uncompiled declares the tests in source files that no executable holds. why
// explains a target, and is empty for one that has an executable.
func (w workspace) uncompiled(s *sources, why func(*builtCrate) plugins.Reason) (tests []plugins.Declared) {
	seen := map[string]bool{}
	var absent []*builtCrate
	for _, c := range w.Crates {
		if why(c) == (plugins.Reason{}) {
			s.reach(c.File, c.Dir, seen)
		} else {
			absent = append(absent, c)
		}
	}
	// A file that two targets share is the fault of the one that should have run.
	slices.SortStableFunc(absent, func(a, b *builtCrate) int { return strings.Compare(why(b).Mend, why(a).Mend) })
	for _, c := range absent {
		own := map[string]bool{}
		s.reach(c.File, c.Dir, own)
		for _, file := range slices.Sorted(maps.Keys(own)) {
			if !seen[file] && (file == c.File || !holdsSamples().MatchString(strings.TrimPrefix(file, path.Dir(c.File)))) {
				tests = append(tests, s.declare(file, c.Package, why(c))...)
			}
			seen[file] = true
		}
	}
	for _, file := range s.files {
		if seen[file] {
			continue
		}
		home, _ := plugins.Upwards(path.Dir(file), func(dir string) bool { return plugins.Exists(path.Join(s.root, dir, manifestName)) })
		at := slices.IndexFunc(w.Crates, func(c *builtCrate) bool { return c.Dir == home })
		rel := strings.TrimPrefix(file, home+"/")
		if at >= 0 && (plugins.Within("src", rel) || plugins.Within("tests", rel)) && !holdsSamples().MatchString(rel) {
			tests = append(tests, s.declare(file, w.Crates[at].Package, unreached)...)
		}
	}
	return tests
}
