package checkout

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

type sample struct {
	*testing.T
	dir string
}

func newSample(t *testing.T, files ...string) sample {
	s := sample{t, t.TempDir()}
	s.git("init", "-q")
	for _, name := range files {
		s.write(name, name)
	}
	return s
}

func (s sample) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s sample) git(args ...string) string {
	s.Helper()
	settings := []string{"-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false", "-c", "protocol.file.allow=always"}
	out, err := git{dir: s.dir}.line(s.Context(), append(settings, args...)...)
	s.must(err)
	return out
}

func (s sample) write(name, text string) {
	path := filepath.Join(s.dir, name)
	s.must(errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)))
}

func (s sample) commit() {
	s.git("add", "-A")
	s.git("commit", "-qm", "change")
}

func (s sample) read(rev string, include ...string) *Tree {
	s.Helper()
	repo, err := Find(s.Context(), s.dir)
	s.must(err)
	tree, err := repo.Read(s.Context(), rev, include)
	s.must(err)
	return tree
}

// copyOf writes a tree, and lists it as name=content, with * for a program and @ for a link.
func (s sample) copyOf(tree *Tree) (sample, string) {
	s.Helper()
	out := sample{s.T, filepath.Join(s.TempDir(), "copy")}
	s.must(tree.Write(s.Context(), out.dir))
	var listed []string
	s.must(filepath.WalkDir(out.dir, func(path string, d fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if d.IsDir() || strings.Contains(path, "/.git/") {
			return nil
		}
		name := path[len(out.dir)+1:]
		info, _ := d.Info()
		data, _ := os.ReadFile(path)
		if target, err := os.Readlink(path); err == nil {
			listed = append(listed, name+"@"+target)
		} else {
			listed = append(listed, name+map[fs.FileMode]string{0o644: "=", 0o755: "*"}[info.Mode()]+string(data))
		}
		return nil
	}))
	return out, strings.Join(listed, " ")
}

func TestWorkingTreeAndRevision(t *testing.T) {
	s := newSample(t, "edited", "deleted", "naïve name", "tool", "unexported")
	s.write(".gitignore", "*.local")
	s.write(".gitattributes", "unexported export-ignore")
	s.must(errors.Join(os.Chmod(s.dir+"/tool", 0o700), os.Symlink("../outside", s.dir+"/link")))
	s.commit()
	s.git("commit", "-qm", "second", "--allow-empty")
	s.git("remote", "add", "origin", "https://user:password@example.com/x")
	s.write("edited", "new")
	s.write("announced", "a")
	s.git("add", "-N", "announced")
	s.write("stray", "")
	s.write("secret.local", "")
	s.write("data/big.local", "big")
	s.must(os.Remove(s.dir + "/deleted"))
	index, _ := os.ReadFile(s.dir + "/.git/index")

	const dots, rest = ".gitattributes=unexported export-ignore .gitignore=*.local ", "link@../outside naïve name=naïve name tool*tool unexported=unexported"
	tree := s.read("", "data")
	clone, got := s.copyOf(tree)
	if want := dots + "announced=a data/big.local=big edited=new " + rest; got != want {
		t.Errorf("the working tree is\n%s, want\n%s", got, want)
	}
	if !slices.Equal(tree.Untracked, []string{"stray"}) || !tree.Modified {
		t.Errorf("untracked %v, modified %v", tree.Untracked, tree.Modified)
	}
	if clone.git("remote") != "" || clone.git("rev-list", "HEAD") != s.git("rev-parse", "HEAD") || clone.git("diff", "--name-only") != "deleted\nedited" {
		t.Error("the copy's .git should hold one commit and no remote")
	}
	if _, got := s.copyOf(s.read("HEAD~")); got != dots+"deleted=deleted edited=edited "+rest {
		t.Errorf("the commit is %s", got)
	}
	if now, _ := os.ReadFile(s.dir + "/.git/index"); string(now) != string(index) {
		t.Error("the user's index was written to")
	}
}

func TestDigestFollowsContent(t *testing.T) {
	s := newSample(t, "a", "hidden")
	s.commit()
	s.git("update-index", "--assume-unchanged", "hidden")
	seen := map[string]bool{}
	for name, change := range []func(){
		func() {}, func() { s.write("a", "1") }, func() { s.write("a", "2") }, func() { s.must(os.Chmod(s.dir+"/a", 0o700)) },
		func() { s.write("hidden", "x") }, func() { s.must(os.Remove(s.dir + "/a")) },
	} {
		change()
		digest := s.read("").Digest
		s.write("untracked", digest)
		if seen[digest] || s.read("").Digest != digest {
			t.Errorf("change %d: the digest must follow tracked files, and only those", name)
		}
		seen[digest] = true
	}
}

func TestSubmoduleAndWorktree(t *testing.T) {
	inner := newSample(t, "inner")
	inner.commit()
	s := newSample(t, "outer")
	s.git("submodule", "add", "-q", inner.dir, "sub")
	s.commit()
	s.write("sub/inner", "edited")
	for rev, want := range map[string]string{"": "sub/inner=edited", "HEAD": "sub/inner=inner"} {
		if _, got := s.copyOf(s.read(rev)); !strings.HasSuffix(got, want) {
			t.Errorf("at %q: %s", rev, got)
		}
	}
	linked := sample{t, filepath.Join(t.TempDir(), "linked")}
	s.git("worktree", "add", "-q", linked.dir)
	a, _ := Find(t.Context(), s.dir)
	b, _ := Find(t.Context(), linked.dir)
	if absent := linked.read("").Absent; a.Key != b.Key || !slices.Equal(absent, []string{"sub"}) {
		t.Errorf("keys %s and %s, absent %v", a.Key, b.Key, absent)
	}
}

func TestNoCommitYet(t *testing.T) {
	s := newSample(t, "a")
	s.git("add", "a")
	if _, got := s.copyOf(s.read("")); got != "a=a" {
		t.Error(got)
	}
}
