// Package lend knows what the developer's machine has and a clean worker lacks:
// its files, programs, variables and settings. It only ever reads.
package lend

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"repro/lazy"
	"repro/plugins"
	"repro/workers/wire"
)

// Bounds on what one attempt is lent.
const (
	MaxBytes   = 512 << 20
	maxEntries = 200_000
)

// A Map relates a worker's paths to the host's.
type Map struct {
	Workspace string // the repository in a worker
	Root      string // and on the host
	Home      string
}

// own lists what a worker has for repro's sake, where the host's folders above the repository would be.
var own = []string{wire.AgentPath, wire.DepsDir, wire.CacheDir, wire.PristineDir, wire.WritesDir, wire.SnapshotDir + "/out"}

// Host returns the host's path for one in a worker, if there is one.
func (m Map) Host(inWorker string) (string, bool) {
	inWorker = path.Clean(inWorker)
	within := func(dir string) bool { return plugins.Within(dir, inWorker) }
	switch {
	case !path.IsAbs(inWorker) || slices.ContainsFunc(own, within) || within(m.Workspace+"/.git"):
		return "", false
	case path.Dir(inWorker) == wire.ToolsDir:
		found, err := exec.LookPath(path.Base(inWorker))
		return found, err == nil
	case within(wire.ToolsDir):
		return "", false
	case within(wire.HomeDir):
		return filepath.Join(m.Home, inWorker[len(wire.HomeDir):]), m.Home != ""
	case within(path.Dir(wire.SnapshotDir)):
		rel, _ := filepath.Rel(m.Workspace, inWorker)
		return filepath.Join(m.Root, rel), true
	}
	return inWorker, true
}

// worker is the reverse of Host.
func (m Map) worker(onHost string) string {
	switch {
	case plugins.Within(m.Root, onHost):
		return m.Workspace + onHost[len(m.Root):]
	case m.Home != "/" && plugins.Within(m.Home, onHost):
		return wire.HomeDir + onHost[len(m.Home):]
	}
	return onHost
}

// Name spells a worker's path for the user: from the repository, from ~, or as a program.
func (m Map) Name(inWorker string) (name string, isProgram bool) {
	host, ok := m.Host(inWorker)
	switch {
	case path.Dir(inWorker) == wire.ToolsDir:
		return path.Base(inWorker), true
	case !ok:
		return inWorker, false
	case plugins.Within(path.Dir(wire.SnapshotDir), inWorker) || plugins.Within(m.Root, host):
		name, _ = filepath.Rel(m.Root, host)
		return name, false
	case m.Home != "/" && plugins.Within(m.Home, host):
		return "~" + host[len(m.Home):], false
	}
	return host, false
}

// A Lender answers a worker's questions, and remembers what it gave. It is safe for concurrent use.
type Lender struct {
	Map
	mu       sync.Mutex
	lent     map[string]wire.File
	size     int64
	tooLarge []string
}

// Answer implements workers.Lender.
func (l *Lender) Answer(ask wire.Ask) (loan wire.Loan) {
	if !ask.List {
		if f, ok := l.File(ask.Path); ok {
			loan.Files = []wire.File{f}
		}
		return loan
	}
	dir, ok := l.Host(ask.Path)
	if !ok {
		return loan
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries[:min(len(entries), maxEntries)] {
		name := path.Join(ask.Path, entry.Name())
		mode := entry.Type()
		if info, err := os.Stat(filepath.Join(dir, entry.Name())); mode&fs.ModeSymlink != 0 && err == nil {
			mode = info.Mode().Type()
		}
		if _, ok := l.Host(name); ok && (mode.IsDir() || mode.IsRegular()) {
			loan.Files = append(loan.Files, wire.File{Path: name, Mode: mode | 0o755})
		}
	}
	return loan
}

// File returns a copy of the host's file or empty folder for a path in a worker. Links are followed.
func (l *Lender) File(inWorker string) (wire.File, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if f, ok := l.lent[inWorker]; ok {
		return f, true
	}
	if inWorker == wire.ToolsDir {
		return wire.File{Path: inWorker, Mode: fs.ModeDir | 0o755}, true
	}
	host, ok := l.Host(inWorker)
	info, err := os.Stat(host)
	if !ok || err != nil || !info.IsDir() && !info.Mode().IsRegular() {
		return wire.File{}, false
	}
	f := wire.File{Path: inWorker, Mode: info.Mode(), Modified: info.ModTime()}
	// A program may look for its other files beside the one that its link leads to.
	if target, err := filepath.EvalSymlinks(host); err == nil && path.Dir(inWorker) == wire.ToolsDir && filepath.Dir(target) != filepath.Dir(host) {
		f.Link = l.worker(target)
	} else if !info.IsDir() {
		if l.size+info.Size() > MaxBytes {
			l.tooLarge = append(l.tooLarge, inWorker)
			return f, false
		}
		if f.Data, err = os.ReadFile(host); err != nil {
			return f, false
		}
	}
	if l.lent == nil {
		l.lent = map[string]wire.File{}
	}
	l.lent[inWorker], l.size = f, l.size+int64(len(f.Data))
	return f, true
}

// Lent returns what was given out so far, by path, and the names of what was too large.
func (l *Lender) Lent() (files []wire.File, tooLarge []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	files = slices.SortedFunc(maps.Values(l.lent), func(a, b wire.File) int { return strings.Compare(a.Path, b.Path) })
	for _, file := range plugins.Set(l.tooLarge) {
		name, _ := l.Name(file)
		tooLarge = append(tooLarge, name)
	}
	return files, tooLarge
}

// serial matches a word with a digit in it, such as a counter or a hash.
var serial = lazy.MustCompile(`[[:alnum:]]*\d[[:alnum:]]*`)

// OneOfEachKind keeps the first of the files in each folder whose names differ only by a serial. A pattern seldom tells those apart.
func OneOfEachKind(files []string) (sample []string) {
	seen := map[string]bool{}
	for _, file := range files {
		dir, name := path.Split(file)
		if kind := dir + serial().ReplaceAllString(name, "0"); !seen[kind] {
			seen[kind], sample = true, append(sample, file)
		}
	}
	return sample
}
