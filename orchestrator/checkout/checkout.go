// Package checkout reads a git repository as CI would get it: tracked files
// only, as they stand in the working tree or in one commit. It never writes to
// the repository.
package checkout

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/sync/errgroup"
)

// A Repo is a git working tree.
type Repo struct {
	Root string
	Dir  string // where the user stands, relative to Root
	// Key is the same for all worktrees of one clone.
	Key string
}

// An InputError is a folder, revision or pattern that names nothing.
type InputError string

func (e InputError) Error() string { return string(e) }

// Find returns the repository that holds dir.
func Find(ctx context.Context, dir string) (Repo, error) {
	out, err := git{dir: dir}.line(ctx, "rev-parse", "--show-toplevel", "--show-prefix", "--git-common-dir")
	parts := strings.Split(out, "\n")
	switch {
	case errors.Is(err, exec.ErrNotFound) || ctx.Err() != nil:
		return Repo{}, fmt.Errorf("repro needs git: %w", err)
	case err != nil || len(parts) != 3:
		return Repo{}, InputError(fmt.Sprintf("%s is not in a git working tree, and repro takes from git which files CI would have (%v)\n"+
			"Run it in a clone, or make one here with `git init && git add -N .`", dir, err))
	}
	repo := Repo{Root: parts[0], Dir: path.Clean(parts[1])}
	common := parts[2]
	if !filepath.IsAbs(common) {
		common = filepath.Join(repo.Root, repo.Dir, common)
	}
	repo.Key = fmt.Sprintf("%.8x", sha256.Sum256([]byte(common)))
	return repo, nil
}

// A Tree is the content of one clean checkout.
type Tree struct {
	// Digest changes whenever what Write writes does.
	Digest string
	Commit string // empty in a repository with no commit
	// Modified is set if the files differ from Commit's.
	Modified bool
	// Seen is when its reading began.
	Seen time.Time
	// Untracked lists the files that stay behind although git does not ignore them.
	Untracked []string
	// Absent lists the submodules that are not checked out.
	Absent []string

	root     string
	rev      bool
	files    []string
	contents []content // of each of files
	included []string
	modules  map[string]*Tree
}

const gitlink, symlink = "160000", "120000"

// Read looks at the working tree or, if rev is set, at that commit. include
// holds patterns, relative to the root, of untracked files to take along.
func (r Repo) Read(ctx context.Context, rev string, include []string) (*Tree, error) {
	t, err := read(ctx, r.Root, rev)
	if err != nil {
		return nil, err
	}
	sum := sha256.New()
	_, _ = io.WriteString(sum, t.Digest)
	for _, pattern := range include {
		matches, err := doublestar.Glob(os.DirFS(r.Root), pattern+"{,/**}", doublestar.WithFilesOnly(), doublestar.WithNoFollow())
		if err != nil || len(matches) == 0 {
			return nil, InputError(fmt.Sprintf("include: %s matches no file in the repository", pattern))
		}
		t.included = append(t.included, matches...)
	}
	// The clone's own .git holds remotes and credentials.
	t.included = slices.DeleteFunc(t.included, func(file string) bool { return slices.Contains(strings.Split(file, "/"), ".git") })
	slices.Sort(t.included)
	t.included = slices.Compact(t.included)
	t.Untracked = slices.DeleteFunc(t.Untracked, func(file string) bool { _, ok := slices.BinarySearch(t.included, file); return ok })
	for _, file := range t.included {
		hashFile(sum, r.Root, file)
	}
	t.Digest = fmt.Sprintf("%x", sum.Sum(nil))
	return t, nil
}

func read(ctx context.Context, root, rev string) (*Tree, error) {
	t := &Tree{Seen: time.Now(), root: root, rev: rev != "", modules: map[string]*Tree{}}
	entries, changed, err := t.list(ctx, rev)
	if err != nil {
		return nil, err
	}
	sum := sha256.New()
	_, _ = fmt.Fprintln(sum, t.Commit)
	for _, entry := range entries {
		// "TAG MODE OBJECT STAGE<tab>PATH", as ls-files -v -s prints it.
		about, file, _ := strings.Cut(entry, "\t")
		fields := strings.Fields(about)
		c := content{id: about[2 : 3+len(fields[1])+len(fields[2])], link: fields[1] == symlink}
		switch {
		case fields[1] == gitlink:
			if err := t.readSubmodule(ctx, sum, file, fields[2]); err != nil {
				return nil, err
			}
			continue
		case len(t.files) > 0 && t.files[len(t.files)-1] == file: // another side of a conflict
			continue
		case changed[file] || fields[0] != "H": // git does not look at assume-unchanged and sparse files
			if c = t.edit(file); !c.edited {
				continue
			}
		case !t.rev:
			// One object has several forms in a working tree: an LFS pointer or its content, locked or not, CRLF or LF.
			if info, err := os.Lstat(filepath.Join(root, file)); err == nil {
				c.id, c.written = fmt.Sprint(c.id, " ", info.Size()), info.ModTime()
			}
		}
		_, _ = fmt.Fprintln(sum, c.id, file)
		t.files, t.contents = append(t.files, file), append(t.contents, c)
	}
	t.Digest = fmt.Sprintf("%x", sum.Sum(nil))
	return t, nil
}

// list returns the tree's entries, and those whose files may differ from them.
func (t *Tree) list(ctx context.Context, rev string) (entries []string, changed map[string]bool, err error) {
	g := git{dir: t.root}
	if t.rev {
		if t.Commit, err = g.line(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", rev+"^{commit}"); err != nil {
			return nil, nil, InputError(fmt.Sprintf("rev: %s is not a commit of %s; fetch it first", rev, t.root))
		}
		entries, err = g.records(ctx, "ls-tree", "-r", "-z", "--full-tree", t.Commit)
		for i, entry := range entries {
			mode, rest, _ := strings.Cut(entry, " ")
			_, rest, _ = strings.Cut(rest, " ")
			entries[i] = "H " + mode + " " + rest
		}
		return entries, nil, err
	}
	var status []string
	var group errgroup.Group
	group.Go(func() (err error) {
		entries, err = g.records(ctx, "ls-files", "-z", "-v", "-s")
		return err
	})
	group.Go(func() (err error) {
		status, err = g.records(ctx, "status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=dirty")
		return err
	})
	t.Commit, _ = g.line(ctx, "rev-parse", "--verify", "--quiet", "HEAD")
	err = group.Wait()
	changed = map[string]bool{}
	for _, record := range status {
		if file := record[3:]; record[0] == '?' {
			t.Untracked = append(t.Untracked, file)
		} else {
			changed[file], t.Modified = true, true
		}
	}
	return entries, changed, err
}

func (t *Tree) readSubmodule(ctx context.Context, sum io.Writer, dir, commit string) error {
	if _, err := os.Stat(filepath.Join(t.root, dir, ".git")); errors.Is(err, fs.ErrNotExist) {
		t.Absent = append(t.Absent, dir)
		return nil
	}
	if !t.rev {
		commit = ""
	}
	sub, err := read(ctx, filepath.Join(t.root, dir), commit)
	if err != nil {
		return err
	}
	t.modules[dir], t.Modified = sub, t.Modified || sub.Modified
	t.Untracked, t.Absent = append(t.Untracked, within(dir, sub.Untracked)...), append(t.Absent, within(dir, sub.Absent)...)
	_, err = fmt.Fprintln(sum, dir, sub.Digest)
	return err
}

func within(dir string, files []string) []string {
	paths := make([]string, len(files))
	for i, file := range files {
		paths[i] = path.Join(dir, file)
	}
	return paths
}

// hashFile adds a file as it stands to sum, and reports whether it is there.
// One that cannot be read is left for Write to complain of.
func hashFile(sum io.Writer, root, file string) bool {
	name := filepath.Join(root, file)
	info, err := os.Lstat(name)
	if err != nil || !info.Mode().IsRegular() && info.Mode()&fs.ModeSymlink == 0 {
		return false
	}
	target, notLink := os.Readlink(name)
	_, _ = fmt.Fprintln(sum, file, info.Mode()&0o100, info.Size(), target)
	if notLink != nil {
		if f, err := os.Open(name); err == nil {
			_, _ = io.Copy(sum, f)
			_ = f.Close()
		}
	}
	return true
}

// Files lists the files of the checkout, submodules included.
func (t *Tree) Files() []string {
	files := slices.Concat(t.files, t.included)
	for dir, sub := range t.modules {
		files = append(files, within(dir, sub.Files())...)
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// Stamp is a cheap sign of change: it differs whenever a tracked file was written to.
func (t *Tree) Stamp() string {
	sum := sha256.New()
	for _, sub := range slices.Sorted(maps.Keys(t.modules)) {
		_, _ = io.WriteString(sum, t.modules[sub].Stamp())
	}
	for _, file := range t.files {
		if info, err := os.Lstat(filepath.Join(t.root, file)); err == nil {
			_, _ = fmt.Fprintln(sum, file, info.Mode(), info.Size(), info.ModTime().UnixNano())
		}
	}
	return string(sum.Sum(nil))
}

// Others lists what the working tree holds beside tracked files, ignored or not. A folder of nothing else is one entry.
func (r Repo) Others(ctx context.Context) []string {
	others, _ := git{dir: r.Root}.records(ctx, "ls-files", "-z", "--others", "--directory")
	return others
}
