package checkout

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"
)

// content is what is known of a file without reading it again.
type content struct {
	id      string // changes with its mode and its bytes
	link    bool
	edited  bool      // it may differ from the commit's
	written time.Time // set unless it is edited
}

// edit reads a file for which git does not vouch. One that is gone gives the zero value.
func (t *Tree) edit(file string) content {
	sum := sha256.New()
	if !hashFile(sum, t.root, file) {
		return content{}
	}
	_, notLink := os.Readlink(filepath.Join(t.root, file))
	return content{id: string(sum.Sum(nil)), link: notLink == nil, edited: true}
}

// StillHas reports whether the files are surely as they were seen. Without git, it can tell that only of edited ones.
func (t *Tree) StillHas(files []string) bool {
	return !slices.ContainsFunc(files, func(file string) bool {
		i, found := slices.BinarySearch(t.files, file)
		return !found || !t.contents[i].edited || t.edit(file).id != t.contents[i].id
	})
}

// DigestWithout is like Digest for the files that are not left out. The commit does not count.
func (t *Tree) DigestWithout(leftOut func(file string) bool) string {
	sum := sha256.New()
	for i, file := range t.files {
		if t.contents[i].link || !leftOut(file) {
			_, _ = fmt.Fprintln(sum, t.contents[i].id, file)
		}
	}
	for _, file := range t.included {
		hashFile(sum, t.root, file)
	}
	for _, dir := range slices.Sorted(maps.Keys(t.modules)) {
		_, _ = fmt.Fprintln(sum, dir, t.modules[dir].DigestWithout(func(file string) bool { return leftOut(path.Join(dir, file)) }))
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// Edits lists the regular files that are code and may differ from the commit's, or were written since a time. A tree that
// was seen at that time and has the same shape differs in nothing but the files that either lists.
func (t *Tree) Edits(code func(file string) bool, since time.Time) (shape string, edited []string) {
	sum := sha256.New()
	_, _ = fmt.Fprintln(sum, t.Commit, t.rev, t.DigestWithout(code))
	for _, dir := range slices.Sorted(maps.Keys(t.modules)) {
		_, _ = fmt.Fprintln(sum, t.modules[dir].Digest)
	}
	for i, file := range t.files {
		_, _ = fmt.Fprintln(sum, file)
		if c := t.contents[i]; (c.edited || c.written.After(since)) && !c.link && code(file) {
			edited = append(edited, file)
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil)), edited
}
