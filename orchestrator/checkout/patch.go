package checkout

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
)

// Has reports whether the repository holds a commit.
func (r Repo) Has(ctx context.Context, commit string) bool {
	_, err := git{dir: r.Root}.run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", commit+"^{commit}")
	return err == nil
}

// Patch returns how the tracked files differ from the commit, whatever the user's settings for diffs. Submodules are left out.
func (t *Tree) Patch(ctx context.Context) (string, error) {
	if t.Commit == "" {
		return "", nil
	}
	return git{dir: t.root}.run(ctx, "diff-index", "--patch", "--binary", "--full-index", "--no-renames", "--ignore-submodules", t.Commit)
}

// Patched writes the tree to a new folder, applies a patch there, and returns the result.
func (t *Tree) Patched(ctx context.Context, dir, patch string) (*Tree, error) {
	if err := t.Write(ctx, dir); err != nil {
		return nil, err
	}
	g := git{dir: dir}
	_, _ = g.run(ctx, "update-index", "-q", "--refresh")
	g.stdin = []byte(patch)
	if _, err := g.run(ctx, "apply", "--index", "--whitespace=nowarn"); err != nil {
		return nil, InputError(fmt.Sprintf("the recipe's patch does not apply to its commit, so it is damaged (%v)", err))
	}
	patched, err := read(ctx, dir, "")
	if err == nil {
		patched.Untracked = nil
		patched.Add(t.included)
	}
	return patched, err
}

// Add takes along untracked files, and all that untracked folders hold.
func (t *Tree) Add(names []string) {
	sum := sha256.New()
	_, _ = io.WriteString(sum, t.Digest)
	for _, name := range names {
		_ = filepath.WalkDir(filepath.Join(t.root, name), func(path string, d fs.DirEntry, err error) error {
			if err == nil && d.Name() == ".git" && d.IsDir() { // it holds remotes and credentials
				return fs.SkipDir
			}
			if file, _ := filepath.Rel(t.root, path); hashFile(sum, t.root, file) {
				t.included = append(t.included, file)
			}
			return nil
		})
	}
	slices.Sort(t.included)
	t.included, t.Digest = slices.Compact(t.included), fmt.Sprintf("%x", sum.Sum(nil))
}

// Changed lists the files that differ from a commit or, if the repository lacks that, from ten commits ago.
func (r Repo) Changed(ctx context.Context, since string) []string {
	for _, rev := range []string{since, "HEAD~10", "HEAD~1"} {
		if files, err := (git{dir: r.Root}).records(ctx, "diff", "--name-only", "-z", "--end-of-options", rev+"^{commit}", "--"); err == nil && rev != "" {
			return files
		}
	}
	return nil
}

// OnBranch reports whether HEAD, a local branch or a remote's leads to a commit.
func (r Repo) OnBranch(ctx context.Context, commit string) bool {
	branches, _ := git{dir: r.Root}.line(ctx, "branch", "--all", "--contains="+commit)
	return branches != ""
}
