package agent

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A restorer undoes an attempt's writes. It runs while nothing else does.
//
// It watches rather than scans, since it spends the test's quota. Only where
// the kernel has no watches left, or lost events, does it look at every file.
type restorer struct {
	live, pristine string
	scratch        map[string]scratchDir
	guarded        []string
	watcher        *watcher // nil once the kernel refused a watch
	since          time.Time
}

// A scratchDir has no copy: it is emptied of all but what it began with.
type scratchDir struct {
	info fs.FileInfo
	keep []string
}

// newRestorer keeps live equal to pristine and the scratch folders empty. A
// write in a guarded folder cannot be undone, and makes restore fail.
func newRestorer(live, pristine string, scratch, guarded []string) (*restorer, error) {
	r := &restorer{live: live, pristine: pristine, scratch: map[string]scratchDir{}, guarded: guarded}
	for _, dir := range scratch {
		info, err := os.Lstat(dir)
		if err != nil {
			return nil, err
		}
		keep, _ := names(dir)
		r.scratch[dir] = scratchDir{info, keep}
	}
	if w, err := newWatcher(); err == nil {
		r.watcher, err = w, w.watchTree(live)
		for _, dir := range guarded {
			err = errors.Join(err, w.watch(dir))
		}
		r.checkWatches(err)
	}
	r.since = fileClock()
	return r, nil
}

// fileClock is the clock that stamps files, which lags the precise one.
func fileClock() time.Time {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_REALTIME_COARSE, &t)
	return time.Unix(t.Unix())
}

func (r *restorer) checkWatches(err error) {
	if err != nil {
		r.watcher.close()
		r.watcher = nil
	}
}

// changes returns what was written since the last restore.
func (r *restorer) changes() changes {
	changed, complete := changes{}, false
	if r.watcher != nil {
		changed, complete = r.watcher.drain()
	}
	if !complete {
		r.scan(changed)
	}
	return changed
}

func (r *restorer) restore(changed changes) error {
	if err := r.undo(changed); err != nil {
		return err
	}
	for dir, s := range r.scratch {
		now, err := os.Lstat(dir)
		if err == nil && now.Mode() != s.info.Mode() {
			err = setAttributes(dir, s.info)
		}
		if err = errors.Join(err, empty(dir, s.keep)); err != nil {
			return err
		}
	}
	if r.watcher != nil && len(changed) > 0 {
		r.watcher.drain() // its own writes
	}
	r.since = fileClock()
	return nil
}

// keep is the reverse of undo: it makes the same changes to pristine.
func (r *restorer) keep(changed changes) error {
	there := changes{}
	for path, attributesOnly := range changed {
		there[r.original(path)] = attributesOnly
	}
	return (&restorer{live: r.pristine, pristine: r.live}).undo(there)
}

func (r *restorer) undo(changed changes) error {
	replaced, folders := map[string]bool{}, map[string]bool{}
	// A folder's mode may keep out an agent that is not root. Each gets its own back at the end.
	reopen := func(dir string) {
		if !folders[dir] && unprivileged() {
			_ = os.Chmod(dir, 0o700)
		}
		folders[dir] = true
	}
	// Parents sort first, so no path is followed through a link that the test put in a folder's place.
	for _, path := range slices.Sorted(maps.Keys(changed)) {
		_, isScratch := r.scratch[path]
		switch {
		case isScratch || r.below(path, replaced):
		case (path != r.live || !changed[path]) && !strings.HasPrefix(path, r.live+"/"):
			return fmt.Errorf("the test wrote to %s", path)
		case changed[path]:
			reopen(path)
		default:
			reopen(filepath.Dir(path))
			if err := r.replace(path); err != nil {
				return err
			}
			replaced[path] = true
		}
	}
	for dir := range folders {
		info, err := os.Lstat(r.original(dir))
		if err == nil {
			err = setAttributes(dir, info)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *restorer) below(path string, dirs map[string]bool) bool {
	for ; len(path) > len(r.live); path = filepath.Dir(path) {
		if dirs[path] {
			return true
		}
	}
	return false
}

func (r *restorer) original(path string) string { return r.pristine + path[len(r.live):] }

func (r *restorer) replace(path string) error {
	if err := RemoveAll(path); err != nil {
		return err
	}
	if _, err := os.Lstat(r.original(path)); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err := copyTree(r.original(path), path); err != nil {
		return err
	}
	if r.watcher != nil {
		r.checkWatches(r.watcher.watchTree(path))
	}
	return nil
}

// scan finds changes by their inode change time, which no test can set back.
func (r *restorer) scan(changed changes) {
	touched := func(info fs.FileInfo) bool {
		return !time.Unix(info.Sys().(*syscall.Stat_t).Ctim.Unix()).Before(r.since)
	}
	_ = filepath.WalkDir(r.live, func(path string, d fs.DirEntry, _ error) error {
		info, err := os.Lstat(path)
		if err != nil || !touched(info) {
			return nil //nolint:nilerr // what is gone shows in its folder's listing
		}
		was, err := os.Lstat(r.original(path))
		sameFolder := err == nil && was.IsDir() && info.IsDir()
		changed.add(path, sameFolder)
		if sameFolder {
			r.compareListings(path, changed)
		} else if d.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	for _, dir := range r.guarded {
		entries, _ := names(dir)
		for _, name := range append(entries, "") {
			path := filepath.Join(dir, name)
			if info, err := os.Lstat(path); err == nil && (name == "" || !info.IsDir()) && touched(info) {
				changed.add(path, false)
			}
		}
	}
}

// compareListings marks the entries that only one copy of a folder has.
func (r *restorer) compareListings(dir string, changed changes) {
	now, _ := names(dir)
	was, _ := names(r.original(dir))
	count := map[string]int{}
	for _, name := range append(now, was...) {
		count[name]++
	}
	for name, n := range count {
		if n == 1 {
			changed.add(filepath.Join(dir, name), false)
		}
	}
}
