package main

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"repro/plugins"
	"repro/plugins/cargo"
)

// A driver may refuse any target, or not know it, but must never take it for nothing at all.
func FuzzTargets(f *testing.F) {
	queries := map[string]plugins.Query{}
	drivers := maps.Clone(builtinDrivers)
	drivers["cargo"] = cargo.Driver{}
	for name := range drivers {
		if name == commandDriver {
			continue
		}
		root, _ := filepath.Abs("../../testdata/projects/" + name)
		query := plugins.Query{Root: root, Dir: "."}
		_ = fs.WalkDir(os.DirFS(root), ".", func(file string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				query.Files = append(query.Files, file)
			}
			return err
		})
		queries[name] = query
	}
	for _, target := range []string{"TestPasses/a b", "./...", "com.acme.SpecimenTest#passes[1]", "SpecimenTest > passes()", "tests/test_specimen.py::test_fails[a]", "src/specimen.test.js > group > fails", "src/lib.rs::tests::passes", "#", "::", " > "} {
		f.Add(target)
	}
	f.Fuzz(func(t *testing.T, target string) {
		for name, query := range queries {
			query.Targets = []string{target}
			found, err := drivers[name].Detect(t.Context(), query)
			if err == nil && len(found.Projects) == 0 && len(found.Unknown) == 0 {
				t.Errorf("%s drops %q", name, target)
			}
		}
	})
}
