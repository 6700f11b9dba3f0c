package agent

import (
	"archive/tar"
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"pgregory.net/rapid"
)

func TestNoArchiveWritesOutsideItsFolder(t *testing.T) {
	parent := t.TempDir()
	names := rapid.SampledFrom([]string{"a", "a/b", "a/out", "..", "../out", "a/../../out", parent, parent + "/out"})
	rapid.Check(t, func(t *rapid.T) {
		var archive bytes.Buffer
		w := tar.NewWriter(&archive)
		for range rapid.IntRange(1, 4).Draw(t, "entries") {
			kind := rapid.SampledFrom([]byte{tar.TypeReg, tar.TypeDir, tar.TypeSymlink, tar.TypeLink}).Draw(t, "kind")
			if err := w.WriteHeader(&tar.Header{Typeflag: kind, Name: names.Draw(t, "name"), Linkname: names.Draw(t, "link"), Mode: 0o700}); err != nil {
				t.Fatal(err)
			}
		}
		dir := filepath.Join(parent, "in")
		_ = unpack(&archive, dir)
		if err := os.RemoveAll(dir); err != nil {
			t.Fatal(err)
		}
		if left, err := os.ReadDir(parent); len(left) > 0 || err != nil {
			t.Fatal(left, err)
		}
	})
}
