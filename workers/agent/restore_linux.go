package agent

import (
	"cmp"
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
	// upper is the upper layer if live is an overlay, and else live itself.
	// Nothing changes in a folder that is not there, so no other needs a watch.
	upper   string
	scratch map[string]scratchDir
	guarded []string
	watcher *watcher // nil once the kernel refused a watch
	since   time.Time
}

// A scratchDir has no copy: it is emptied of all but what it began with.
type scratchDir struct {
	info fs.FileInfo
	keep []string
}

// newRestorer keeps live equal to pristine and the scratch folders empty. A
// write in a guarded folder cannot be undone, and makes restore fail.
func newRestorer(live, pristine, upper string, scratch, guarded []string) (*restorer, error) {
	r := &restorer{live: live, pristine: pristine, upper: cmp.Or(upper, live), scratch: map[string]scratchDir{}, guarded: guarded}
	for _, dir := range scratch {
		info, err := os.Lstat(dir)
		if err != nil {
			return nil, err
		}
		keep, _ := names(dir)
		r.scratch[dir] = scratchDir{info, keep}
	}
	if w, err := newWatcher(); err == nil {
		r.watcher = w
		err = r.watchTree(live)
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

// walk visits what the upper layer has at and below a path, by its paths in live.
func (r *restorer) walk(top string, visit fs.WalkDirFunc) error {
	return filepath.WalkDir(r.upper+top[len(r.live):], func(path string, d fs.DirEntry, err error) error {
		return visit(r.live+path[len(r.upper):], d, err)
	})
}

func (r *restorer) watchTree(top string) error {
	return r.walk(top, func(path string, d fs.DirEntry, err error) error {
		if err != nil || !d.IsDir() {
			return err
		}
		return r.watcher.watch(path)
	})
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
	if r.watcher != nil && r.upper != r.live {
		r.checkWatches(r.discover(changed))
	}
	if !complete || r.watcher == nil || changed.hasHardLink() {
		r.scan(changed)
	}
	return changed
}

// discover finds the changes in folders that have just come to the upper layer, and watches those from now on.
func (r *restorer) discover(changed changes) error {
	watched := map[string]bool{}
	for _, dir := range r.watcher.dirs {
		watched[dir] = true
	}
	return r.walk(r.live, func(path string, d fs.DirEntry, err error) error {
		switch {
		case watched[path] || !d.IsDir() && watched[filepath.Dir(path)]:
		case r.compare(path, changed):
			return r.watcher.watch(path)
		case d.IsDir():
			return fs.SkipDir
		}
		return err
	})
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
		r.checkWatches(r.watchTree(path))
	}
	return nil
}

// scan finds changes by their inode change time, which no test can set back.
func (r *restorer) scan(changed changes) {
	touched := func(info fs.FileInfo) bool {
		return !time.Unix(info.Sys().(*syscall.Stat_t).Ctim.Unix()).Before(r.since)
	}
	_ = r.walk(r.live, func(path string, d fs.DirEntry, _ error) error {
		// What is gone shows in its folder's listing.
		if info, err := os.Lstat(path); err == nil && touched(info) && !r.compare(path, changed) && d.IsDir() {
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

// compare marks a path as changed, and reports whether it is a folder in both
// copies. Then only its attributes are marked, and the entries that one copy lacks.
func (r *restorer) compare(path string, changed changes) (sameFolder bool) {
	now, gone := os.Lstat(path)
	was, added := os.Lstat(r.original(path))
	sameFolder = gone == nil && added == nil && now.IsDir() && was.IsDir()
	if changed.add(path, sameFolder); sameFolder {
		r.compareListings(path, changed)
	}
	return sameFolder
}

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
