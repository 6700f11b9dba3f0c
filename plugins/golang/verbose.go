package golang

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"repro/lazy"
	"repro/plugins"
)

// A packageRun is what the verbose output of `go test` says of one package.
type packageRun struct {
	cases []plugins.Case
	// ended is set once the go command has summed it up, and finished if the testing package did too.
	ended, finished                    bool
	cached, failed, unbuilt, unmatched bool

	open    map[string]int // the index of each test that has started and not ended
	current int
}

var (
	// A test's own half line may precede these. What it logs is indented.
	verboseStart = lazy.MustCompile(`^(?:\S.*)?=== (RUN|CONT|NAME) +(\S+)$`)
	verboseEnd   = lazy.MustCompile(`--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$`)
	summaryLine  = lazy.MustCompile(`^(ok|FAIL) *\t(\S+)\s(.*)$`)
)

// readRuns adds the packages in a file of output, as text or as the events of -json.
func readRuns(file string, runs map[string]*packageRun) error {
	f, err := os.Open(file)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	return readLines(f, runs)
}

func readLines(r io.Reader, runs map[string]*packageRun) error {
	// Text comes a package at a time, and names it last.
	pending := map[string]*packageRun{}
	for lines := bufio.NewReader(r); ; {
		line, err := lines.ReadString('\n')
		var event struct{ Action, Package, Output string }
		if !strings.HasPrefix(line, "{") || json.Unmarshal([]byte(line), &event) != nil || event.Action == "" {
			event.Package, event.Output = "", line
		}
		if pending[event.Package] == nil {
			pending[event.Package] = &packageRun{open: map[string]int{}}
		}
		run := pending[event.Package]
		if name := run.take(strings.TrimRight(event.Output, "\r\n")); name != "" {
			delete(pending, event.Package)
			if earlier := runs[name]; earlier != nil && !earlier.cached { // the command tested it twice
				if run.cached {
					run = earlier
				} else {
					run.cases = append(earlier.cases, run.cases...)
				}
			}
			runs[name] = run
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// take reads one line, and returns the package's name if it was the last.
func (p *packageRun) take(line string) string {
	if strings.Contains(line, "\x1b") {
		line = ansi.Strip(line)
	}
	line = strings.ReplaceAll(line, marker, "")
	if m := find(verboseStart(), line, "=== "); m != nil {
		if m[1] == "RUN" {
			p.start(m[2])
		}
		p.current = p.open[m[2]]
	} else if m := find(verboseEnd(), line, "--- "); m != nil {
		if i, ok := p.open[m[2]]; ok && (line[0] != ' ' || !strings.HasPrefix(strings.TrimSpace(line), "--- ") || p.cases[i].Parent != "") {
			p.cases[i].Status = statuses[m[1]]
			delete(p.open, m[2])
		}
	} else if m := find(summaryLine(), line, "\t"); m != nil {
		p.end(m[1] == "FAIL", m[3])
		return m[2]
	} else if line == "PASS" || line == "FAIL" {
		p.finished, p.failed = true, line == "FAIL"
	} else if p.current < len(p.cases) && p.cases[p.current].Message == "" {
		p.cases[p.current].Message = strings.TrimSpace(line)
	}
	return ""
}

// find spares a pattern the lines that lack its fixed text, which are nearly all.
func find(pattern *regexp.Regexp, line, fixed string) []string {
	if !strings.Contains(line, fixed) {
		return nil
	}
	return pattern.FindStringSubmatch(line)
}

func (p *packageRun) start(name string) {
	c := plugins.Case{Test: name}
	for prefix := name; c.Parent == "" && strings.Contains(prefix, "/"); {
		prefix = prefix[:strings.LastIndexByte(prefix, '/')]
		if i, ok := p.open[prefix]; ok {
			c.Parent, p.cases[i].Group = prefix, true
		}
	}
	p.open[name], p.cases = len(p.cases), append(p.cases, c)
}

func (p *packageRun) end(failed bool, rest string) {
	// A TestMain may exit 0 although the testing package said FAIL.
	p.ended, p.failed, p.cached, p.unbuilt = true, p.failed || failed, strings.HasPrefix(rest, "(cached)"), strings.HasPrefix(rest, "[")
	explained := map[string]bool{}
	for i := len(p.cases) - 1; i >= 0; i-- {
		c := &p.cases[i]
		if c.Status == "" { // the process ended within it
			c.Status = plugins.Failed
		}
		if c.Status == plugins.Passed {
			c.Message = ""
		}
		if c.Status == plugins.Failed {
			if explained[c.Parent] = true; !explained[c.Test] {
				c.Kind = plugins.KindAssertion
			}
		}
	}
	if strings.HasSuffix(rest, "[no tests to run]") { // a parent ran, and none of the subtests that -run names
		p.cases, p.unmatched = nil, true
	}
	if !p.failed { // then any failure was that of a process which a test started
		p.cases = slices.DeleteFunc(p.cases, func(c plugins.Case) bool { return c.Status == plugins.Failed })
	}
}
