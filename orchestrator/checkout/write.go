package checkout

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"repro/workers"
)

// Write makes the checkout in a new folder, with a .git that holds one commit
// and no remote, hook or credential.
func (t *Tree) Write(ctx context.Context, dir string) error {
	if err := t.write(ctx, dir); err != nil {
		return fmt.Errorf("write the clean checkout: %w", err)
	}
	return workers.MakeReadable(dir)
}

func (t *Tree) write(ctx context.Context, dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	// Through a Root, no link in the checkout can lead a later file out of it.
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	var group errgroup.Group
	group.Go(func() error { return t.writeGit(ctx, dir) })
	if !t.rev {
		group.Go(func() error { return t.copyFiles(ctx, root, t.files) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if t.rev {
		// In the user's repository, so that its filters apply; with the copy's index, so that nothing there changes.
		g := git{dir: t.root, env: []string{"GIT_INDEX_FILE=" + filepath.Join(dir, ".git/index")}}
		if _, err := g.run(ctx, "-c", "core.sparseCheckout=false", "checkout-index", "--all", "--prefix="+dir+"/"); err != nil {
			return err
		}
	}
	for sub, tree := range t.modules {
		if err := tree.write(ctx, filepath.Join(dir, sub)); err != nil {
			return err
		}
	}
	for _, file := range t.included {
		if err := root.Remove(file); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return t.copyFiles(ctx, root, t.included)
}

// copyFiles opens a folder once for each run of its files.
func (t *Tree) copyFiles(ctx context.Context, root *os.Root, files []string) error {
	for len(files) > 0 {
		dir := path.Dir(files[0])
		if err := errors.Join(context.Cause(ctx), root.MkdirAll(dir, 0o755)); err != nil {
			return err
		}
		folder, err := root.OpenRoot(dir)
		if err != nil {
			return err
		}
		for ; err == nil && len(files) > 0 && path.Dir(files[0]) == dir; files = files[1:] {
			err = copyFile(filepath.Join(t.root, files[0]), folder)
		}
		if err := errors.Join(err, folder.Close()); err != nil {
			return err
		}
	}
	return nil
}

func copyFile(from string, folder *os.Root) error {
	info, err := os.Lstat(from)
	if err != nil {
		return err
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return folder.Symlink(target, info.Name())
	}
	if !info.Mode().IsRegular() {
		return nil
	}
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = in.Close() }()
	out, err := folder.OpenFile(info.Name(), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o644|info.Mode()&0o111)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}

// writeGit gives the copy what a shallow clone has.
func (t *Tree) writeGit(ctx context.Context, dir string) error {
	args := []string{"init", "--quiet", "--template="}
	if len(t.Commit) == 64 {
		args = append(args, "--object-format=sha256")
	}
	clone := git{dir: dir, env: []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1"}}
	if _, err := clone.run(ctx, args...); err != nil || t.Commit == "" {
		return err
	}
	objects, err := git{dir: t.root}.run(ctx, "rev-list", "--objects", "--no-walk", t.Commit)
	if err != nil {
		return err
	}
	// Given a path instead, git would put its temporary file in the user's repository.
	pack, err := os.CreateTemp(filepath.Join(dir, ".git/objects/pack"), "pack-*.pack")
	if err != nil {
		return err
	}
	_, err = git{dir: t.root, stdin: []byte(objects), stdout: pack}.run(ctx, "pack-objects", "--quiet", "--window=0", "--compression=1", "--stdout")
	commit := []byte(t.Commit + "\n")
	err = errors.Join(err, pack.Close(),
		os.WriteFile(filepath.Join(dir, ".git/shallow"), commit, 0o644), os.WriteFile(filepath.Join(dir, ".git/HEAD"), commit, 0o644))
	if err == nil {
		_, err = clone.run(ctx, "-c", "core.fsync=none", "index-pack", pack.Name())
	}
	if err == nil {
		_, err = clone.run(ctx, "read-tree", "HEAD")
	}
	return err
}
