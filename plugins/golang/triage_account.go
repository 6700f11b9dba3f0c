package golang

import (
	"slices"
	"strconv"
	"strings"

	"repro/lazy"
	"repro/plugins"
)

const (
	raceWarning = "WARNING: DATA RACE"
	raceVerdict = "race detected during execution of test"
	indent      = "    "
)

var (
	halfLine    = lazy.MustCompile(`^(\S.*?)((?:=== RUN  |--- (?:PASS|FAIL|SKIP):) .*\n?)$`)
	seedLine    = lazy.MustCompile(`^-test\.shuffle (-?\d+)$`)
	runningList = lazy.MustCompile(`\n\s*running tests:((?:\n[ \t]+\S+ \(\S+\))+)`)
	bareEntry   = lazy.MustCompile(`(?m)^\S+\.go:\d+:( |$)`)
)

// An account makes a transcript of what `go test` printed for people about one package. That has no markers,
// may lack the starts of tests, and has gaps. A test stays in open after its end, since its subtests' ends come later.
type account struct {
	*transcript
	current *run
	owners  []*run          // the results that indented text may belong to, outermost first
	failed  []*run          // in the order of their results
	tail    strings.Builder // the text since the last framing line
	whole   map[*run]bool   // the log has all of its output
	before  map[*run]string // the text that came ahead of a result with no start
	seed    int64
	// ended is set if the package is known to have failed, and cut if part of its goroutine dump is missing.
	ended, cut bool
}

func newAccount() *account {
	return &account{transcript: &transcript{open: map[string]*run{}}, whole: map[*run]bool{}, before: map[*run]string{}}
}

// accountOf joins the failures that a report has of one package.
func accountOf(failures []plugins.Reported) *account {
	a := newAccount()
	var dump string
	var crashed *run
	// A parent must start before its subtests.
	for _, f := range slices.SortedStableFunc(slices.Values(failures), func(x, y plugins.Reported) int { return strings.Count(x.Name, "/") - strings.Count(y.Name, "/") }) {
		if strings.Contains(f.Text, "[build failed]") || strings.Contains(f.Text, "[setup failed]") {
			continue
		}
		var r *run
		if f.Name == "" || f.Name == "TestMain" { // gotestsum's names for the package itself
			a.ended = true
		} else {
			a.start(f.Name)
			r = a.open[f.Name]
			a.result(r, plugins.Failed)
		}
		text := f.Text + "\n"
		if _, _, ok := crash(text); ok {
			at := crashLine().FindStringIndex(text)[0]
			text, dump, crashed = text[:at], text[at:], r
		}
		for line := range strings.Lines(bareEntry().ReplaceAllString(text, indent+"$0")) {
			if bare := strings.TrimSpace(line); r == nil {
				a.takeSeed(bare)
				a.loose.WriteString(line)
			} else if !startLine().MatchString(bare) && !endLine().MatchString(bare) {
				r.text.WriteString(line)
			}
		}
	}
	if a.tail.WriteString(dump); crashed != nil {
		// A report lists a test that never ended as failed.
		leaf := crashed
		for _, r := range a.failed {
			if r.parent == leaf {
				leaf = r
			}
		}
		if a.failed = append(a.failed, leaf); !strings.Contains(dump, testPanicked) {
			leaf.status = ""
		}
	}
	return a
}

func (a *account) dump() string { return a.tail.String() }

// gap notes that lines are missing, in which any test may have ended.
func (a *account) gap() {
	if _, _, a.cut = crash(a.dump()); a.cut {
		a.tail.WriteString("\n")
		return
	}
	for _, r := range a.runs {
		if r.status == "" {
			a.whole[r] = false
		}
	}
	a.pauseAll()
	a.current, a.owners = nil, nil
	a.tail.Reset()
}

func (a *account) pauseAll() {
	for _, r := range a.runs {
		r.paused = true
	}
}

func (a *account) takeSeed(line string) {
	if m := find(seedLine(), line, "-test.shuffle"); m != nil {
		a.seed, _ = strconv.ParseInt(m[1], 10, 64)
	}
}

// take reads one line, with its newline if it has one.
func (a *account) take(line string) {
	if m := halfLine().FindStringSubmatch(line); m != nil {
		a.text(m[1])
		line = m[2]
	}
	bare := strings.TrimRight(line, " \t\n")
	depth := (len(bare) - len(strings.TrimLeft(bare, " "))) / len(indent)
	a.takeSeed(bare)
	if m := startLine().FindStringSubmatch(bare); m != nil {
		a.begin(m[1], m[2])
	} else if m := endLine().FindStringSubmatch(bare); m != nil && (depth == 0 || a.isSubtest(m[2], depth)) {
		a.finish(m[2], statuses[m[1]], depth)
	} else if bare == "PASS" || bare == "FAIL" {
		a.current, a.owners, a.finished = nil, nil, true
	} else {
		a.owners = a.owners[:min(len(a.owners), depth)]
		a.text(line)
		return
	}
	a.tail.Reset()
}

// isSubtest tells an indented result from one that a test only logged.
func (a *account) isSubtest(name string, depth int) bool {
	return depth <= len(a.owners) && strings.HasPrefix(name, a.owners[depth-1].name+"/")
}

func (a *account) text(line string) {
	switch n := len(a.owners); {
	case n > 0:
		a.owners[n-1].text.WriteString(line[len(indent)*(n-1):])
		return
	case a.current != nil:
		a.current.text.WriteString(line)
	default:
		a.loose.WriteString(line)
	}
	a.tail.WriteString(line)
}

func (a *account) begin(verb, name string) {
	if r := a.open[name]; verb == "RUN" || name != "" && (r == nil || r.status != "") {
		a.start(name)
		a.whole[a.open[name]] = verb == "RUN"
	}
	// The result of a subtest comes only after its parent's, so the next one's start must do for its end.
	if n := len(a.runs); verb == "RUN" && n > 1 {
		for r := a.runs[n-2]; r != nil && !strings.HasPrefix(name, r.name+"/"); r = r.parent {
			r.paused = true
		}
	}
	if a.current, a.owners = a.open[name], nil; a.current != nil && verb != "NAME" {
		a.current.paused = verb == "PAUSE"
	}
}

func (a *account) finish(name string, status plugins.Status, depth int) {
	if r := a.open[name]; r == nil || r.status != "" {
		a.start(name)
	}
	r := a.open[name]
	if depth == 0 && !a.whole[r] {
		a.before[r] = a.dump()
	}
	a.result(r, status)
	if a.current, a.owners = nil, append(a.owners[:depth], r); strings.HasPrefix(name, "Example") {
		a.current, a.owners = r, nil // what it got follows, and is not indented
	}
}

func (a *account) result(r *run, status plugins.Status) {
	if r.status = status; status == plugins.Failed {
		if a.failed = append(a.failed, r); r.parent != nil {
			r.parent.subFails = true
		}
	}
}

// failures explains the failed runs as Parse does, and then takes back what the log cannot know. One with no name is the package's.
func (a *account) failures(c parseContext, tests []string, rehome func(string) string) (failures []*run) {
	listed := map[*run]bool{}
	for _, r := range a.failed {
		if r.status == plugins.Failed && !listed[r] {
			listed[r] = a.explain(c, r, rehome)
		}
	}
	blamed := a.blame(c, tests, rehome)
	for _, r := range slices.Concat(a.failed, blamed) {
		if (listed[r] || slices.Contains(blamed, r)) && !slices.Contains(failures, r) {
			failures = append(failures, r)
		}
	}
	return failures
}

// explain reports whether a run has a failure of its own, and not only a subtest's.
func (a *account) explain(c parseContext, r *run, rehome func(string) string) bool {
	text, top := r.text.String(), r
	for top.parent != nil {
		top = top.parent
	}
	raced := strings.Contains(text, raceVerdict)
	if raced && !strings.Contains(text, raceWarning) { // without -v, the report comes ahead of the results
		text, a.before[top] = a.before[top]+text, ""
	} else if _, certain := c.complaint(a.before[r]); certain && text == "" && !r.group { // its start is too far back
		text = a.before[r]
	}
	r.text.Reset()
	r.text.WriteString(rehome(text))
	switch c.explain(r); {
	case r.kind == "":
		return false
	case raced && r.kind != plugins.KindRace:
		r.kind, r.function, r.message = "", "", ""
	case r.kind == plugins.KindAssertion && !a.whole[r] && len(entries(text)) == 0 && !strings.HasPrefix(text, "got:"):
		r.message = ""
	}
	return true
}

// testPanicked is the frame in which testing reports a test as failed, and then lets its panic go on.
const testPanicked = "testing.tRunner.func1"

// blame returns the runs that brought the process down, if it did not end well.
func (a *account) blame(c parseContext, tests []string, rehome func(string) string) []*run {
	line, stack, crashed := crash(a.dump())
	if !crashed && (!a.ended || len(a.failed) > 0 && (a.finished || len(a.active()) == 0)) {
		return nil
	}
	if m := runningList().FindStringSubmatch(a.dump()); m != nil {
		a.pauseAll()
		for line := range strings.Lines(strings.TrimSpace(m[1])) {
			a.revive(strings.Fields(line)[0])
		}
	} else if strings.Contains(stack, testPanicked) && len(a.failed) > 0 {
		a.pauseAll()
		a.revive(a.panicked(stack).name)
	} else if crashed && len(a.active()) == 0 {
		if isDeadlock(line) {
			stack = a.dump()
		}
		for _, test := range tests {
			if mentions(stack, test) {
				a.revive(test)
			}
		}
	}
	loose := rehome(a.loose.String())
	a.loose.Reset()
	a.loose.WriteString(loose)
	a.last = rehome(a.dump())
	blamed := c.explainEnd(a.transcript, plugins.Output{ExitCode: 1})
	for _, r := range blamed {
		switch {
		case r.kind == plugins.KindHang && (a.cut || r.function == ""):
			r.function, r.message = "", ""
		case !crashed && r.kind != plugins.KindRace: // the exit status is seldom in the log
			if r.message = ""; r.kind == plugins.KindLoad || strings.Contains(a.last, "signal: killed") {
				r.kind = ""
			}
		case r.kind == plugins.KindLoad: // without -v, nothing shows whether a test had started
			r.kind = ""
		}
	}
	return blamed
}

// panicked returns the test whose panic followed the last results: the last subtest that failed, unless the stack is its parent's.
func (a *account) panicked(stack string) *run {
	top, _, _ := strings.Cut(a.failed[len(a.failed)-1].name, "/")
	for _, r := range slices.Backward(a.failed) {
		if own := strings.Contains(stack, "."+top+"("); own && r.name == top || !own && !r.subFails {
			return r
		}
	}
	return a.failed[len(a.failed)-1]
}

// revive marks a test as running when the process ended.
func (a *account) revive(name string) {
	if a.open[name] == nil {
		a.start(name)
	}
	a.open[name].status, a.open[name].paused = "", false
}
