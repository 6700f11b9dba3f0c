package cargo

import (
	"strconv"
	"strings"

	"repro/lazy"
	"repro/plugins"
)

// A printout is what one test executable, or one crate's doctests, printed for people.
type printout struct {
	executable string // as cargo spelt it
	announced  bool   // a quiet cargo announces nothing
	began      bool
	finished   bool
	total      int // the tests that it chose, with the ignored
	skipped    int
	filtered   int
	names      []string                  // in order; a quiet libtest names only failures
	statuses   map[string]plugins.Status // empty where a test's own output came between
	messages   map[string]string
}

var (
	colour      = lazy.MustCompile(`\x1b(?:\[[0-9;]*[A-Za-z]|\(B)|\x0f|\r`)
	runningLine = lazy.MustCompile("^ +(?:Running (?:[^`].*\\.rs \\((.+-[0-9a-f]{16})\\)$|`(?:[\\w-]+=(?:'[^']*'|\\\\.|[^ '])* )*'?(/.*?/(?:deps|examples|[0-9a-f]{16}/out)/\\w+-[0-9a-f]{16})[ '`])|Doc-tests )")
	beganLine   = lazy.MustCompile(`^running (\d+) tests?$`)
	resultLine  = lazy.MustCompile(`test (\S+|\S+ - .*?\(line \d+\))(?: - (?:should panic|compile fail|compile))? \.\.\. (?:(ok|FAILED|ignored)(?:, (.*))?$)?`)
	summaryLine = lazy.MustCompile(`^test result: \w+\. \d+ passed; \d+ failed; (\d+) ignored; \d+ measured; (\d+) filtered out`)
	plainStatus = map[string]plugins.Status{"ok": plugins.Passed, "FAILED": plugins.Failed, "ignored": plugins.Skipped}
)

// readPrintouts splits the output of `cargo test`. What a test's own child prints between its "running" and its summary is passed over.
func readPrintouts(log string) (all []*printout) {
	var p *printout
	start := func(executable string) {
		p = &printout{executable: executable, statuses: map[string]plugins.Status{}, messages: map[string]string{}}
		all = append(all, p)
	}
	depth, captured, listing := 0, "", false
	for line := range strings.Lines(colour().ReplaceAllString(log, "")) {
		line = strings.TrimSuffix(line, "\n")
		if m := runningLine().FindStringSubmatch(line); m != nil {
			start(m[1] + m[2])
			depth, p.announced = 0, true
		} else if m := beganLine().FindStringSubmatch(line); m != nil {
			if depth++; depth == 1 {
				if p == nil || p.began {
					start("")
				}
				p.began, captured, listing = true, "", false
				p.total, _ = strconv.Atoi(m[1])
			}
		} else if m := summaryLine().FindStringSubmatch(line); m != nil && depth > 0 {
			if depth--; depth == 0 {
				p.finished = true
				p.skipped, _ = strconv.Atoi(m[1])
				p.filtered, _ = strconv.Atoi(m[2])
			}
		} else if depth == 1 {
			captured, listing = p.take(line, captured, listing)
		}
	}
	return all
}

// take reads one line. captured is the failed test whose output is being shown, and listing is set within the list of failures.
func (p *printout) take(line, captured string, listing bool) (string, bool) {
	switch {
	case line == "failures:" || line == "successes:":
		return "", line == "failures:"
	case strings.HasPrefix(line, "---- ") && strings.HasSuffix(line, " stdout ----"):
		return strings.TrimSuffix(line[len("---- "):], " stdout ----"), false
	case captured != "":
		p.messages[captured] += line + "\n"
	case listing && strings.HasPrefix(line, "    "):
		p.note(line[4:], plugins.Failed)
	default:
		for _, m := range resultLine().FindAllStringSubmatch(line, -1) {
			if p.note(m[1], plainStatus[m[2]]); m[3] != "" {
				p.messages[m[1]] = m[3]
			}
		}
	}
	return captured, listing
}

func (p *printout) note(name string, status plugins.Status) {
	if _, known := p.statuses[name]; !known {
		p.names = append(p.names, name)
	}
	p.statuses[name] = status
}

// receipt is that of a test which the executable chose. A summary proves that each of those ended.
func (p *printout) receipt(name string, ignored bool) (c plugins.Case, ended bool) {
	c = plugins.Case{Test: name, Status: p.statuses[name], Message: p.messages[name]}
	switch {
	case c.Status == plugins.Failed:
		c.Kind, c.Message = plugins.KindAssertion, failureMessage(event{stdout: c.Message}, name, "")
	case c.Status != "":
	case !p.finished:
		return c, false
	case ignored && p.skipped > 0:
		c.Status = plugins.Skipped
	default:
		c.Status = plugins.Passed
	}
	return c, true
}
