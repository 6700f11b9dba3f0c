// Package receipts reads the lines that repro's own launchers and reporters
// print from within a JVM, Node or Python.
//
// Each is the Marker, one Event as JSON, and a newline, written in one call of
// at most 4,000 bytes so that processes cannot interleave them. They are hidden
// from the log, so a launcher also prints each failure as ordinary text.
//
//	{"event":"setting","name":"order","value":"shuffle"}
//	{"event":"start","test":"a.py::test_x[1]","within":["a.py","a.py::test_x"]}
//	{"event":"end","test":"a.py::test_x[1]","within":[…],"status":"fail","kind":"assertion","message":"…","stack":"…"}
//	{"event":"done"}
//
// Each try of a test that is retried or repeated has its own start and end. A
// pass needs its start; a skip or a failure does not. A failure of a file or
// class is an end under that name, of the kind "load" if it kept its tests from
// starting, and one that belongs to nothing has no test.
package receipts

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"repro/plugins"
)

// Marker starts each line.
const Marker = "\x1erepro:"

// Begins starts the line of a test that starts, which must be spelled just so.
const Begins = Marker + `{"event":"start"`

// Ends starts the line that follows the last test.
const Ends = Marker + `{"event":"done"`

// An Event is one line.
type Event struct {
	Event string `json:"event"`
	Test  string `json:"test"`
	// Within names the groups around the test, outermost first: its file or class, and its parameterised function.
	Within  []string       `json:"within"`
	Status  plugins.Status `json:"status"`
	Kind    string         `json:"kind"` // of a failure; an assertion by default
	Message string         `json:"message"`
	Stack   string         `json:"stack"`
	// Name and Value read back one of scope, order and repeat.
	Name  string `json:"name"`
	Value string `json:"value"`
}

// A Reader turns one process's output into cases.
type Reader struct {
	Unit string
	// Named lists the tests that the user named. If there are any, all others are left out.
	Named []string
	// Means, if set, reports whether a named test stands for a test or group of another spelling.
	Means func(named, test string) bool
	// Function, if set, returns the project's first function in a failure's stack.
	Function func(stack string) string
	// Blocked, if set, says, from the text after the last event, where a hung test was.
	Blocked func(dump, test string) (function, where string)
}

// Read implements a driver's Parse.
func (r Reader) Read(output plugins.Output) plugins.Report {
	report := plugins.Report{Observed: map[string]string{}}
	var ended, open []Event
	var last string
	done := false
	for i, part := range strings.Split(string(output.Log), Marker) {
		line, rest, _ := strings.Cut(part, "\n")
		var e Event
		if i == 0 || json.Unmarshal([]byte(line), &e) != nil {
			last += part
			continue
		}
		switch last = rest; e.Event {
		case "setting":
			report.Observed[e.Name] = e.Value
		case "done":
			done = true
		case "start":
			open = append(open, e)
		case "end":
			at := slices.IndexFunc(open, func(started Event) bool { return started.Test == e.Test })
			// Any other status ends nothing, or the test would vanish.
			if e.Status == plugins.Failed || e.Status == plugins.Skipped || e.Status == plugins.Passed && at >= 0 {
				if ended = append(ended, e); at >= 0 {
					open = slices.Delete(open, at, at+1)
				}
			}
		}
	}
	if r.Function == nil {
		r.Function = func(string) string { return "" }
	}
	if r.Blocked == nil {
		r.Blocked = func(_, _ string) (function, where string) { return "", "" }
	}
	b := builder{Reader: r, groups: map[string]bool{}, seen: map[string]bool{}}
	if output.All {
		b.Named = nil
	}
	failed := false
	for _, e := range ended {
		if failed = failed || e.Status == plugins.Failed; e.Status == plugins.Failed {
			b.add(e, cmp.Or(e.Kind, plugins.KindAssertion), r.Function(e.Stack))
		} else {
			b.add(e, "", "")
		}
	}
	if output.Stopped != "" || !done || len(open) > 0 || output.Failed() && !failed {
		b.addEnding(output, open, last, len(ended) == 0)
	}
	report.Cases = b.finish()
	return report
}

type builder struct {
	Reader
	cases        []plugins.Case
	outside      []plugins.Case // failures of what the user did not name
	groups, seen map[string]bool
}

// addEnding blames a process that did not end well on the tests that it was running.
func (b *builder) addEnding(output plugins.Output, open []Event, text string, nothingEnded bool) {
	unloaded := nothingEnded && len(open) == 0
	// Of several tests that were running, any may hang, but only one brought the process down.
	if len(open) == 0 || len(open) > 1 && output.Stopped != plugins.KindHang {
		open = []Event{{}}
	}
	for _, e := range open {
		kind, function := plugins.KindExit, ""
		e.Status, e.Message = plugins.Failed, output.Ending(text)
		switch {
		case output.Stopped == plugins.KindOOM:
			kind, e.Message = plugins.KindOOM, plugins.OOMMessage
		case output.Stopped == plugins.KindHang:
			var where string
			function, where = b.Blocked(text, e.Test)
			kind, e.Message = plugins.KindHang, "hung: "+cmp.Or(where, "it gave no stack")
		case unloaded:
			kind = plugins.KindLoad
		}
		b.add(e, kind, function)
	}
}

// lineage returns the groups around a test and then the test, from the outermost
// named test down if it is part of one. ok is false if the user asked for others.
func (b *builder) lineage(e Event) (names []string, ok bool) {
	own := slices.Compact(append(slices.Clone(e.Within), e.Test))
	for _, name := range own {
		for _, named := range b.Named {
			if b.Means != nil && !slices.Contains(own, named) && !slices.Contains(names, named) && b.Means(named, name) {
				names = append(names, named)
			}
		}
		if len(b.Named) == 0 || len(names) > 0 || slices.Contains(b.Named, name) {
			names = append(names, name)
		}
	}
	return names, len(names) > 0
}

func (b *builder) add(e Event, kind, function string) {
	c := plugins.Case{Test: cmp.Or(e.Test, b.Unit), Status: e.Status, Kind: kind, Function: function, Message: e.Message, Stack: e.Stack}
	if e.Test == "" {
		b.cases = append(b.cases, c)
		return
	}
	names, ok := b.lineage(e)
	if !ok {
		if kind != "" {
			b.outside = append(b.outside, c)
		}
		return
	}
	for i, name := range names[:len(names)-1] {
		if !b.groups[name] {
			group := plugins.Case{Test: name, Status: plugins.Passed, Group: true}
			if i > 0 {
				group.Parent = names[i-1]
			}
			b.cases = append(b.cases, group)
		}
		b.groups[name], b.seen[name], c.Parent = true, true, name
	}
	if b.seen[e.Test] = true; kind != "" {
		c.Target = []string{e.Test}
	}
	b.cases = append(b.cases, c)
}

// finish deals with a named test that has no receipt. If something else failed
// first, such as its file's imports, that is why.
func (b *builder) finish() []plugins.Case {
	if !slices.ContainsFunc(b.Named, func(named string) bool { return !b.seen[named] }) {
		return b.cases
	}
	for _, c := range b.outside {
		if c.EndsProcess() {
			c.Test, c.Message = b.Unit, c.Test+": "+c.Message
			b.cases = append(b.cases, c)
		}
	}
	for i, c := range b.cases {
		if c.Kind == plugins.KindLoad && len(b.Named) == 1 {
			b.cases[i].Test = b.Named[0]
		}
	}
	return b.cases
}
