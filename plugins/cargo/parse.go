package cargo

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"repro/lazy"
	"repro/plugins"
	"repro/plugins/receipts"
	"repro/profiles"
)

var badArgument = lazy.MustCompile(`^error: (?:Unrecognized option|Option '|Argument to option|argument for --|the options? ).*`)

// Parse implements plugins.Driver. It restates libtest's events as receipts, whose reader knows whom to blame for a crash.
func (Driver) Parse(_ context.Context, output plugins.Output) (plugins.Report, error) {
	c, err := plugins.Unpack[parseContext](output.Context)
	if err != nil {
		return plugins.Report{}, err
	}
	t := readEvents(string(output.Log), c.Tests)
	if problem := badArgument().FindString(t.text); !t.began && problem != "" {
		return plugins.Report{}, plugins.TargetError("test-arg: " + strings.TrimPrefix(problem, "error: "))
	}
	// There is no Function: a backtrace depends on the user's variables, and a failure must look the same without one.
	reader := receipts.Reader{
		Unit: c.Unit, Named: c.Named,
		Blocked: func(dump, test string) (function, where string) {
			_, name := splitName(test)
			return blocked(dump, name, c.Crates)
		},
	}
	output.Log = c.receipts(t, output)
	report := reader.Read(output)
	if t.began {
		report.Observed = map[string]string{"scope": profiles.ScopePackage, "order": profiles.Base().Order, "repeat": "1"}
	}
	if t.began && c.Alone {
		report.Observed["scope"] = profiles.ScopeTest
	}
	if t.shuffled {
		report.Observed["order"] = profiles.OrderShuffle
	}
	if output.All {
		for _, name := range c.Known {
			report.Cases = append(report.Cases, plugins.Case{Test: name, Status: plugins.Skipped})
		}
	}
	return report, nil
}

func (c parseContext) receipts(t transcript, output plugins.Output) []byte {
	var log bytes.Buffer
	write := func(e receipts.Event) {
		log.WriteString(receipts.Marker + string(plugins.Pack(e)) + "\n")
	}
	// Of several tests that were running, the one that overflowed its stack is known.
	overflowed := func(r *run) bool {
		return strings.Contains(t.text, "has overflowed its stack") && strings.Contains(t.text, "thread '"+r.name+"'")
	}
	culpritKnown := slices.ContainsFunc(t.runs, overflowed)
	for _, r := range t.runs {
		e := receipts.Event{Event: "start", Test: c.Tests[r.name].Name, Within: c.Tests[r.name].Within}
		status := r.status(output.Failed())
		if r.started && (status != "" || !culpritKnown || overflowed(r)) {
			write(e)
		}
		e.Event, e.Status, e.Message = "end", status, r.ends[status].message
		if status == plugins.Failed {
			e.Message = failureMessage(r.ends[status], r.name, t.text)
		}
		if status != "" {
			write(e)
		}
	}
	if t.finished {
		write(receipts.Event{Event: "done"})
	}
	log.WriteString(strings.ReplaceAll(threadID().ReplaceAllString(t.text, "$1"), receipts.Marker, ""))
	return log.Bytes()
}

var (
	threadID = lazy.MustCompile(`(thread '[^'\n]*') \(\d+\)`)
	panicked = lazy.MustCompile(`thread '([^'\n]*)'(?: \(\d+\))? panicked at `)
	// afterPanic is where the panic hook's own remarks begin.
	afterPanic = lazy.MustCompile("(?m)^(?:stack backtrace:|note: run with `RUST_BACKTRACE|note: Some details)")
	// downloadedAt is the part of a dependency's path that differs between the host and a worker.
	downloadedAt = lazy.MustCompile(`^/.*/([\w-]+-\d+\.\d+\.\d+[^/]*/)`)
	place        = lazy.MustCompile(`^(.*:\d+):\d+:\n`)
)

// failureMessage words a failure from the test's captured output or, under --nocapture, from the process's.
func failureMessage(e event, name, uncaptured string) string {
	if e.message != "" { // a should_panic that was not met
		return e.message
	}
	if i := strings.LastIndex("\n"+e.stdout, "\nError: "); i >= 0 && !panicked().MatchString(e.stdout[i:]) {
		returned, _, _ := strings.Cut(e.stdout[i:], "\n\nStack backtrace:")
		return strings.TrimSpace(returned)
	}
	lines := strings.Split(strings.TrimSpace(e.stdout), "\n")
	return cmp.Or(lastPanic(e.stdout, ""), lastPanic(uncaptured, name), lines[len(lines)-1], "failed with no message")
}

// lastPanic returns the last panic of a thread, or of any. It passes over one that only reports another thread's.
func lastPanic(text, thread string) (message string) {
	heads := panicked().FindAllStringSubmatchIndex(text, -1)
	for i, head := range heads {
		body := text[head[1]:]
		if i+1 < len(heads) {
			body = text[head[1]:heads[i+1][0]]
		}
		body = strings.TrimSpace(afterPanic().Split(body, 2)[0])
		if (thread == "" || thread == text[head[2]:head[3]]) && (message == "" || !strings.HasSuffix(body, "Any { .. }")) {
			message = place().ReplaceAllString(downloadedAt().ReplaceAllString(body, "$1"), "$1: ")
		}
	}
	return message
}
