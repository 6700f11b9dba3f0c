package recipe

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "repro/testdata/seeded"
)

const released = "../../testdata/recipes/format-1.yaml"

func TestAReleasedRecipeOpensWhole(t *testing.T) {
	r, err := Read(released)
	if err != nil {
		t.Fatal(err)
	}
	p, _ := r.AsProfile()
	if got := strings.Join(p.Settings(), " "); got != "cpus=0.5 cores=2 umask=077 env=LogLevel=debug order=shuffle" {
		t.Errorf("its profile is %s", got)
	}
	again := filepath.Join(t.TempDir(), "again.yaml")
	want, _ := os.ReadFile(released)
	err = r.Write(again)
	if got, _ := os.ReadFile(again); err != nil || string(got) != string(want) {
		t.Errorf("it was written back as\n%s%v", got, err)
	}
}

func TestAnyPatchSurvivesAndNoTruncationPasses(t *testing.T) {
	file := filepath.Join(t.TempDir(), "recipe.yaml")
	sample, _ := Read(released)
	rapid.Check(t, func(t *rapid.T) {
		r, pieces := sample, rapid.SampledFrom([]string{"+a", "\n", "\r\n", " ", "\t", "\xff", "é", "# ", ": ", "---", "\x00", "\u2028"})
		r.Patch, r.Message = "diff "+strings.Join(rapid.SliceOf(pieces).Draw(t, "patch"), ""), strings.Join(rapid.SliceOf(pieces).Draw(t, "message"), "")
		if err := r.Write(file); err != nil {
			t.Fatal(err)
		}
		if got, err := Read(file); err != nil || !reflect.DeepEqual(got, r) {
			t.Fatalf("got %q and %q, %v", got.Patch, got.Message, err)
		}
		data, _ := os.ReadFile(file)
		if _, err := Parse(data[:rapid.IntRange(0, len(data)-2).Draw(t, "cut")]); err == nil {
			t.Fatal("a part passed for the whole")
		}
	})
}

func FuzzParse(f *testing.F) {
	sample, _ := os.ReadFile(released)
	f.Add(sample)
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := Parse(data)
		if _, unusable := r.AsProfile(); err == nil && (unusable != nil || r.Failed < 1 || r.Attempts < r.Failed) {
			t.Errorf("accepted %+v: %v", r, unusable)
		}
	})
}
