package agent

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"repro/workers/wire"
)

const (
	clockTick  = 10 * time.Millisecond // file times advance in steps of up to this
	clockSlack = 2 * time.Second       // or this, on file systems that keep no fractions
)

// runWithFiles runs a command between writing its files and collecting those it wrote.
func (s *server) runWithFiles(c wire.Command, a wire.Attempt, o observer) (r wire.Result) {
	for path, text := range c.Write {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			return wire.Result{StartErr: err.Error()}
		}
	}
	var before map[string]fs.FileInfo
	var earliest time.Time
	if len(c.Argv) > 0 {
		before = find(c.Collect)
		outwait(before)
		if !c.Stdout { // a stage may unpack files with their own times, but a test's report is new
			earliest = time.Now().Add(-clockSlack)
		}
		r = s.run(c, a, o)
	}
	var size int64
	for path, info := range find(c.Collect) {
		// An old report proves nothing about this command, even if the command put it there.
		if was := before[path]; was != nil && was.ModTime().Equal(info.ModTime()) || !earliest.IsZero() && info.ModTime().Before(earliest) {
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

// outwait waits until a file that is written again would get another time.
func outwait(files map[string]fs.FileInfo) {
	for _, info := range files {
		step := clockTick
		if info.ModTime().Nanosecond() == 0 {
			step = clockSlack
		}
		// A file's time lags the clock by up to a tick.
		if age := time.Since(info.ModTime()); age >= 0 {
			time.Sleep(step + clockTick - age)
		}
	}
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
		case rest[0] == "**" && len(rest) > 1:
			walk(at, rest[1:])
		}
		entries, _ := os.ReadDir(at)
		for _, entry := range entries {
			name := entry.Name()
			if rest[0] == "**" && (entry.IsDir() || len(rest) > 1) {
				// Thousands of folders that hold no report, to be read on the test's quota.
				// A link would lead to the same reports twice.
				if entry.IsDir() && name != ".git" && name != "node_modules" {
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
