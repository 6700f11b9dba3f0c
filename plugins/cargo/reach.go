package cargo

import (
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"repro/lazy"
	"repro/plugins"
)

// sources holds the Rust files of a workspace, to tell which of them a target could reach.
type sources struct {
	root     string
	byStem   map[string][]string // by the name that a `mod` would give them
	files    []string
	outlines map[string]outline
}

func newSources(root string, files []string) *sources {
	s := &sources{root: root, files: files, byStem: map[string][]string{}, outlines: map[string]outline{}}
	for _, file := range files {
		stem := path.Base(moduleOf(file))
		s.byStem[stem], s.byStem["*"] = append(s.byStem[stem], file), append(s.byStem["*"], file)
	}
	return s
}

func moduleOf(file string) string { return strings.TrimSuffix(strings.TrimSuffix(file, ".rs"), "/mod") }

func (s *sources) outline(file string) outline {
	o, known := s.outlines[file]
	if !known {
		data, _ := os.ReadFile(path.Join(s.root, file)) // what cannot be read declares nothing
		o = readOutline(string(data))
		s.outlines[file] = o
	}
	return o
}

var fixedStart = lazy.MustCompile(`^[\w./-]+`)

// reach adds to seen the files that a file may bring in. It errs towards more: it
// heeds no cfg, and takes a string that spells a path for #[path], include! or a fixture's name.
func (s *sources) reach(file, packageDir string, seen map[string]bool) {
	if seen[file] {
		return
	}
	seen[file] = true
	o := s.outline(file)
	for _, name := range o.modules {
		for _, other := range s.byStem[name] {
			if plugins.Within(path.Dir(file), other) {
				s.reach(other, packageDir, seen)
			}
		}
	}
	for _, text := range o.texts {
		start := fixedStart().FindString(text)
		if strings.Trim(start, "./") == "" || start != text && !strings.Contains(start, "/") {
			continue
		}
		for _, base := range []string{path.Dir(file), moduleOf(file), packageDir} {
			named := path.Join(base, start)
			at, _ := slices.BinarySearch(s.files, named)
			for ; at < len(s.files) && strings.HasPrefix(s.files[at], named); at++ {
				if other := s.files[at]; start != text || plugins.Within(named, other) {
					s.reach(other, packageDir, seen)
				}
			}
		}
	}
}

// declare lists the tests in a file, by its path, since only a compiler could name them as libtest would.
func (s *sources) declare(file, unit string, why plugins.Reason) (tests []plugins.Declared) {
	for _, t := range s.outline(file).tests {
		d := plugins.Declared{Test: qualify(file, t.name), Unit: unit, Where: file + ":" + strconv.Itoa(t.line), Why: why, Shadowed: true}
		if t.ignored {
			d.Why = ignoredTest
		}
		tests = append(tests, d)
	}
	return tests
}
