package checkout

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func (s sample) touch(name string, fromNow time.Duration) {
	s.must(os.Chtimes(filepath.Join(s.dir, name), time.Time{}, time.Now().Add(fromNow)))
}

// smudge changes a file as `git lfs pull` does: git still takes it for the commit's.
func (s sample) smudge(name string) {
	s.write(".git/info/attributes", name+" filter=large")
	s.git("config", "filter.large.smudge", "sed s/^/content-of-/")
	s.git("config", "filter.large.clean", "sed s/^content-of-//")
	s.must(os.Remove(filepath.Join(s.dir, name)))
	s.git("checkout", name)
	if status := s.git("status", "--porcelain"); status != "" {
		s.Fatal(status)
	}
}

func TestStillHasVouchesOnlyForUnchangedEdits(t *testing.T) {
	s := newSample(t, "a", "b", "clean")
	s.commit()
	s.write("a", "1")
	s.write("b", "1")
	tree := s.read("")
	s.write("b", "2")
	for file, want := range map[string]bool{"a": true, "b": false, "clean": false, "absent": false} {
		if got := tree.StillHas([]string{"a", file}); got != want {
			t.Errorf("%s: %v", file, got)
		}
	}
}

func TestOnlyEditsToCodeKeepAShape(t *testing.T) {
	code := func(file string) bool { return strings.HasSuffix(file, ".go") }
	link := func(s sample, name, target string) {
		s.must(os.Remove(filepath.Join(s.dir, name)))
		s.must(os.Symlink(target, filepath.Join(s.dir, name)))
	}
	for name, c := range map[string]struct {
		change               func(sample)
		sameShape, sameOther bool
		edited               []string
	}{
		"an edit":              {func(s sample) { s.write("a.go", "new") }, true, true, []string{"a.go"}},
		"a staged edit":        {func(s sample) { s.write("a.go", "new"); s.git("add", "-A") }, true, true, []string{"a.go"}},
		"a hidden edit":        {func(s sample) { s.git("update-index", "--assume-unchanged", "a.go"); s.write("a.go", "new") }, true, true, []string{"a.go"}},
		"a commit":             {func(s sample) { s.write("a.go", "new"); s.commit(); s.touch("a.go", -time.Hour) }, false, true, nil},
		"new code":             {func(s sample) { s.write("b.go", ""); s.git("add", "-N", ".") }, false, true, []string{"b.go"}},
		"removed code":         {func(s sample) { s.must(os.Remove(filepath.Join(s.dir, "a.go"))) }, false, true, nil},
		"code that is a link":  {func(s sample) { link(s, "a.go", "go.mod") }, false, false, nil},
		"another link":         {func(s sample) { link(s, "link.go", "go.mod") }, false, false, nil},
		"code in another form": {func(s sample) { s.smudge("a.go"); s.touch("a.go", time.Hour) }, true, true, []string{"a.go"}},
		"data in another form": {func(s sample) { s.smudge("go.mod") }, false, false, nil},
		"another file":         {func(s sample) { s.write("go.mod", "new") }, false, false, nil},
	} {
		s := newSample(t, "a.go", "link.go", "go.mod")
		link(s, "link.go", "a.go")
		s.commit()
		before, err := read(t.Context(), s.dir, "")
		s.must(err)
		c.change(s)
		after, err := read(t.Context(), s.dir, "")
		s.must(err)
		was, _ := before.Edits(code, before.Seen)
		shape, edited := after.Edits(code, before.Seen)
		sameOther := before.DigestWithout(code) == after.DigestWithout(code)
		if before.Digest == after.Digest || shape == was != c.sameShape || sameOther != c.sameOther || !slices.Equal(edited, c.edited) {
			t.Errorf("%s: same shape %v, same other files %v, edits %q", name, shape == was, sameOther, edited)
		}
	}
}
