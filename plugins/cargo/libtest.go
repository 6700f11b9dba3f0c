package cargo

import (
	"strconv"
	"strings"

	"repro/lazy"
	"repro/plugins"
)

// marker starts each of libtest's events. Within an event its quotes are
// escaped, so nothing that libtest captured from a test can pass for one.
const marker = `{ "type": `

// A run is what the events say of one test.
type run struct {
	name    string
	started bool
	ends    map[plugins.Status]event
}

type event struct{ stdout, message string }

// A transcript is what one process printed.
type transcript struct {
	runs     []*run
	began    bool
	shuffled bool
	finished bool   // the last event was the summary
	text     string // all that is no event, since the last test began
}

var (
	testEvent  = lazy.MustCompile(`^"test", (?:"event": "(started)", "name": "([^"]+)"|"name": "([^"]+)", "event": "(\w+)")`)
	suiteEvent = lazy.MustCompile(`^"suite", "event": "(\w+)"`)
	statuses   = map[string]plugins.Status{"ok": plugins.Passed, "failed": plugins.Failed, "ignored": plugins.Skipped}
)

// readEvents reads them by their heads, since a long one may have been cut. Those of other tests
// than the process can run were written by a test, past libtest's capture, and are mere text.
func readEvents(log string, tests map[string]test) (t transcript) {
	runs := map[string]*run{}
	var text strings.Builder
	for i, part := range strings.Split(log, marker) {
		line, rest, _ := strings.Cut(part, "\n")
		suite, m := suiteEvent().FindStringSubmatch(line), testEvent().FindStringSubmatch(line)
		switch {
		case i > 0 && suite != nil:
			if t.finished = suite[1] != "started"; !t.began {
				t.began, t.shuffled = true, strings.Contains(line, `"shuffle_seed"`)
			}
		case i > 0 && m != nil && tests[m[2]+m[3]].Name != "":
			name := m[2] + m[3]
			if runs[name] == nil {
				runs[name] = &run{name: name, ends: map[plugins.Status]event{}}
				t.runs = append(t.runs, runs[name])
			}
			if status, ok := statuses[m[4]]; ok {
				runs[name].ends[status] = event{stdout: field(line, "stdout"), message: field(line, "message")}
			} else if m[1] != "" {
				runs[name].started = true
				text.Reset()
			}
			t.finished = false
		default:
			rest = part
		}
		text.WriteString(rest)
	}
	t.text = text.String()
	return t
}

// field returns as much of a string in an event as there is.
func field(line, name string) string {
	_, rest, _ := strings.Cut(line, `, "`+name+`": "`)
	var value strings.Builder
	for rest != "" && rest[0] != '"' {
		r, _, tail, err := strconv.UnquoteChar(rest, '"')
		if err != nil { // an escape that was cut in two
			r, tail = '\\', rest[1:]
		}
		value.WriteRune(r)
		rest = tail
	}
	return value.String()
}

// status is empty for a test that never ended. If a test imitated an
// event, there may be several ends, and the exit status says which to believe.
func (r *run) status(processFailed bool) plugins.Status {
	_, passed := r.ends[plugins.Passed]
	_, failed := r.ends[plugins.Failed]
	_, skipped := r.ends[plugins.Skipped]
	switch {
	case failed && (processFailed || !passed && !skipped):
		return plugins.Failed
	case skipped:
		return plugins.Skipped
	case passed:
		return plugins.Passed
	}
	return ""
}
