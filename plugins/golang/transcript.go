package golang

import (
	"slices"
	"strings"

	"repro/lazy"
	"repro/plugins"
)

// marker starts each framing line of -test.v=test2json.
const marker = "\x16"

// Since Go 1.27, testing also brackets each error with ^O and ^N, and escapes all its codes in what a test logs.
var (
	markup   = map[string]string{"\x0f": "", "\x0e": "", "\x1b\x0f": "", "\x1b\x0e": "", "\x1b" + marker: "", "\x1b\x1b": "\x1b"}
	unmarker = plugins.Unmarker(markup)
)

// A run is one run of one test, as far as the output tells.
type run struct {
	name     string
	parent   *run
	status   plugins.Status // empty until it ends
	paused   bool
	group    bool
	subFails bool
	text     strings.Builder

	kind, function, message string
}

// A transcript is a test binary's output, sorted by test.
type transcript struct {
	runs []*run
	open map[string]*run
	// nested counts, by name, the open tests that a test runs itself, as in a copy of its process.
	nested   map[string]int
	loose    strings.Builder // text that belongs to no test
	last     string          // the text after the last framing line
	dying    []*run          // the tests reported as failed just before that text, innermost first
	finished bool            // testing printed its own verdict
}

var (
	startLine = lazy.MustCompile(`^=== (RUN|PAUSE|CONT|NAME) *(.*)$`)
	endLine   = lazy.MustCompile(`^ *--- (PASS|FAIL|SKIP): (.+) \([\d.]+s\)$`)
	statuses  = map[string]plugins.Status{"PASS": plugins.Passed, "FAIL": plugins.Failed, "SKIP": plugins.Skipped}
)

// read splits at markers and not at lines: a test may print half a line.
func read(log string) *transcript {
	t := &transcript{open: map[string]*run{}, nested: map[string]int{}}
	var current *run
	for i, part := range strings.Split(unmarker.Replace(log), marker) {
		line, rest, _ := strings.Cut(part, "\n")
		// t.Log indents what it is given, such as a child process's framing lines.
		if i > 0 && !logged(t.last) && !t.isNested(line) && t.frame(line, &current) {
			part, t.last = rest, ""
		}
		t.last += part
		if current != nil {
			current.text.WriteString(part)
		} else {
			t.loose.WriteString(part)
		}
	}
	return t
}

// logged reports whether text ends in the middle of a line that t.Log is printing.
func logged(text string) bool {
	line := text[strings.LastIndexByte(text, '\n')+1:]
	return len(line) >= 8 && strings.Trim(line, " ") == "" || strings.HasSuffix(line, " ") && entryStart().MatchString(line)
}

// isNested reports whether a framing line is a test's own output. testing starts
// a top-level test, or gives its verdict, only while no other is running.
func (t *transcript) isNested(line string) bool {
	running := func() bool {
		for _, r := range t.open {
			if !r.paused {
				return true
			}
		}
		return false
	}
	if m := endLine().FindStringSubmatch(line); m != nil && t.nested[m[2]] > 0 {
		t.nested[m[2]]--
		return true
	}
	m := startLine().FindStringSubmatch(line)
	if m == nil {
		return (line == "PASS" || line == "FAIL") && running()
	}
	top, _, isSubtest := strings.Cut(m[2], "/")
	nested := t.nested[top] > 0 || m[1] == "RUN" && !isSubtest && running()
	if nested && m[1] == "RUN" {
		t.nested[m[2]]++
	}
	return nested
}

// frame applies a framing line, and reports whether it was one.
func (t *transcript) frame(line string, current **run) bool {
	if m := startLine().FindStringSubmatch(line); m != nil {
		verb, name := m[1], m[2]
		if verb == "RUN" {
			t.start(name)
		}
		if *current = t.open[name]; verb != "NAME" {
			t.dying = nil
			if *current != nil {
				(*current).paused = verb == "PAUSE"
			}
		}
		return true
	}
	if m := endLine().FindStringSubmatch(line); m != nil {
		// An end with no start is no receipt.
		if *current = t.open[m[2]]; *current != nil {
			t.end(*current, statuses[m[1]])
		}
		return true
	}
	if line == "PASS" || line == "FAIL" {
		t.finished, *current = true, nil
		return true
	}
	return strings.HasPrefix(line, "=== ")
}

func (t *transcript) start(name string) {
	r := &run{name: name}
	// A subtest's own name may hold slashes, so its parent is the longest prefix that is running.
	for prefix := name; r.parent == nil && strings.Contains(prefix, "/"); {
		prefix = prefix[:strings.LastIndexByte(prefix, '/')]
		r.parent = t.open[prefix]
	}
	if r.parent != nil {
		r.parent.group = true
	}
	t.runs, t.open[name], t.finished = append(t.runs, r), r, false
}

func (t *transcript) end(r *run, status plugins.Status) {
	r.status = status
	delete(t.open, r.name)
	if status != plugins.Failed {
		t.dying = nil
		return
	}
	if r.parent != nil {
		r.parent.subFails = true
	}
	if n := len(t.dying); n > 0 && t.dying[n-1].parent != r {
		t.dying = nil
	}
	t.dying = append(t.dying, r)
}

// active returns the innermost tests that were running when the output ended.
func (t *transcript) active() []*run {
	waiting := map[*run]bool{}
	running := slices.DeleteFunc(slices.Clone(t.runs), func(r *run) bool { return r.status != "" || r.paused })
	for _, r := range running {
		waiting[r.parent] = true
	}
	return slices.DeleteFunc(running, func(r *run) bool { return waiting[r] })
}
