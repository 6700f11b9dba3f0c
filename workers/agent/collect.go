package agent

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"repro/workers/wire"
)

// runWithFiles runs a command between writing its files and collecting those it wrote.
func (s *server) runWithFiles(c wire.Command, a wire.Attempt) (r wire.Result) {
	for path, text := range c.Write {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			return wire.Result{StartErr: err.Error()}
		}
	}
	var before map[string]fs.FileInfo
	if len(c.Argv) > 0 {
		before = find(c.Collect)
		r = s.run(c, a)
	}
	var size int64
	for path, info := range find(c.Collect) {
		// An old report proves nothing about this command.
		if was := before[path]; was != nil && os.SameFile(was, info) && was.ModTime().Equal(info.ModTime()) {
			continue
		}
		if size += info.Size(); size > maxKept {
			r.Overflow = true
			break
		}
		if r.Files == nil {
			r.Files = map[string][]byte{}
		}
		r.Files[path], _ = os.ReadFile(path) // one that cannot be read arrives empty, which is no evidence
	}
	return r
}

// find returns the regular files that match absolute patterns, in which ** stands for any folders.
func find(patterns []string) map[string]fs.FileInfo {
	found := map[string]fs.FileInfo{}
	var walk func(at string, rest []string)
	walk = func(at string, rest []string) {
		switch {
		case len(rest) == 0:
			if info, err := os.Lstat(at); err == nil && info.Mode().IsRegular() {
				found[at] = info
			}
			return
		case !strings.ContainsAny(rest[0], `*?[\`):
			walk(filepath.Join(at, rest[0]), rest[1:])
			return
		case rest[0] == "**":
			walk(at, rest[1:])
		}
		entries, _ := os.ReadDir(at)
		for _, entry := range entries {
			name := entry.Name()
			if rest[0] == "**" && entry.IsDir() {
				// Thousands of folders that hold no report, to be read on the test's quota.
				if name != ".git" && name != "node_modules" {
					walk(filepath.Join(at, name), rest)
				}
			} else if ok, _ := filepath.Match(rest[0], name); ok {
				walk(filepath.Join(at, name), rest[1:])
			}
		}
	}
	for _, pattern := range patterns {
		walk("/", strings.Split(strings.Trim(pattern, "/"), "/"))
	}
	return found
}
