// Package plugintest holds what the drivers' tests share.
package plugintest

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"repro/plugins"
)

// Write writes files, given by name and text, below a folder, which it returns.
func Write(t testing.TB, root string, files map[string]string) string {
	t.Helper()
	for name, text := range files {
		file := filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

// Repository writes files to a new folder, and returns a query from its top.
func Repository(t testing.TB, files map[string]string) plugins.Query {
	t.Helper()
	query := plugins.Query{Root: t.TempDir(), Dir: ".", Files: slices.Sorted(maps.Keys(files))}
	Write(t, query.Root, files)
	return query
}
