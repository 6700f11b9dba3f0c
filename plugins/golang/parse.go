package golang

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"repro/lazy"
	"repro/plugins"
	"repro/profiles"
)

var badFlag = lazy.MustCompile(`(?m)^(flag provided but not defined|flag needs an argument|invalid .*value .* for (flag )?-|testing: (cannot use|invalid)).*`)

// Parse implements plugins.Driver.
func (Driver) Parse(_ context.Context, output plugins.Output) (plugins.Report, error) {
	c, err := plugins.Unpack[parseContext](output.Context)
	if err != nil {
		return plugins.Report{}, err
	}
	t := read(strings.ReplaceAll(string(output.Log), "\r\n", "\n"))
	if line := badFlag().FindString(t.last); line != "" && len(t.runs) == 0 {
		return plugins.Report{}, plugins.TargetError(fmt.Sprintf("test-arg: the tests of %s say: %s", c.Unit, line))
	}
	for _, r := range t.runs {
		c.explain(r)
	}
	blamed := c.explainEnd(t, output)
	if output.All {
		c.Tests = nil
	}
	report := plugins.Report{Cases: c.cases(t, blamed), Observed: c.observed(t)}
	if c.Filtered && !t.finished && len(t.runs) == 0 {
		report.Unread = []string{c.Unit + " ended without looking for tests to run"}
	}
	return report, nil
}

// explain says why a test that ended did not pass.
func (c parseContext) explain(r *run) {
	if r.status != plugins.Failed && r.status != plugins.Skipped {
		return
	}
	text := r.text.String()
	message, certain := c.complaint(text)
	switch function, report, raced := c.race(text); {
	case r.status == plugins.Skipped:
		r.message = message
	case r.subFails && !certain: // its subtest explains it
	case raced:
		r.kind, r.function, r.message = plugins.KindRace, function, report
	default:
		r.kind, r.message = plugins.KindAssertion, cmp.Or(message, "failed with no message")
		r.function, _, _ = strings.Cut(r.name, "/")
	}
}

// explainEnd blames a process that did not end well on the tests that it was
// running or, failing that, on a run with no name. It returns those it blamed.
func (c parseContext) explainEnd(t *transcript, output plugins.Output) (blamed []*run) {
	suspects := t.active()
	line, stack, crashed := crash(t.last)
	crashed = crashed && output.Failed()
	hung := output.Stopped == plugins.KindHang || crashed && isDeadlock(line)
	switch {
	case hung:
	case crashed && len(t.dying) > 0 && strings.Contains(stack, "testing."):
		suspects = t.dying[:1] // testing reports a test as failed, and then lets its panic go on
	case len(suspects) > 1:
		// Of parallel tests, blame only one that the stack names.
		suspects = slices.DeleteFunc(suspects, func(r *run) bool { return !crashed || !mentions(stack, r.name) })
		if len(suspects) > 1 {
			suspects = nil
		}
	case len(suspects) == 0 && output.Stopped == "":
		explained := t.finished && !crashed && slices.ContainsFunc(t.runs, func(r *run) bool { return r.status == plugins.Failed })
		if explained || !output.Failed() && len(t.open) == 0 {
			return nil
		}
	}
	if len(suspects) == 0 {
		suspects = []*run{{}}
	}
	for _, r := range suspects {
		r.status, r.function = plugins.Failed, ""
		function, report, raced := c.race(t.loose.String() + t.last)
		switch {
		case output.Stopped == plugins.KindOOM:
			r.kind, r.message = plugins.KindOOM, plugins.OOMMessage
		case hung:
			var where string
			r.function, where = c.blockedAt(t.last, r.name)
			r.kind, r.message = plugins.KindHang, "hung: "+cmp.Or(where, "it gave no goroutine dump")
		case crashed:
			function, place := c.firstFrame(stack)
			r.kind, r.function, r.message = plugins.KindPanic, function, strings.TrimPrefix(place+": "+line, ": ")
		case raced:
			r.kind, r.function, r.message = plugins.KindRace, function, report
		default:
			r.kind, r.message = plugins.KindExit, output.Ending(t.last)
		}
		if len(t.runs) == 0 && (r.kind == plugins.KindPanic || r.kind == plugins.KindExit) {
			r.kind = plugins.KindLoad
		}
	}
	return suspects
}

func isDeadlock(line string) bool {
	return strings.HasPrefix(line, "panic: test timed out") || strings.Contains(line, "all goroutines are asleep")
}

// cases returns the receipts that concern the target.
func (c parseContext) cases(t *transcript, blamed []*run) (cases []plugins.Case) {
	seen := map[string]bool{}
	for _, r := range t.runs {
		inside, around := c.selects(r.name)
		if r.status == "" || !inside && len(around) == 0 {
			continue
		}
		found := c.caseOf(r)
		// A test around the target proves nothing by passing, but by skipping it skips the target.
		found.Group = found.Group || !inside
		cases, seen[r.name] = append(cases, found), true
		if r.status == plugins.Skipped && !inside && !r.group {
			for _, test := range around {
				cases = append(cases, c.caseOf(&run{name: test, parent: r, status: r.status, message: r.message}))
			}
		}
	}
	unreached := len(c.Tests) == 0 || slices.ContainsFunc(c.Tests, func(test string) bool { return !seen[test] })
	for _, r := range blamed {
		switch {
		case r.name == "":
			cases = append(cases, c.caseOf(r))
		case !seen[r.name] && unreached:
			// Another test's crash matters only if it kept the target from running, and then as the package's.
			cases = append(cases, c.caseOf(&run{status: r.status, kind: r.kind, function: r.function, message: r.name + ": " + r.message}))
		}
	}
	return cases
}

// selects reports whether a test is part of the target, and which selected tests lie within it.
func (c parseContext) selects(name string) (inside bool, around []string) {
	for _, test := range c.Tests {
		inside = inside || strings.HasPrefix(name+"/", test+"/")
		if strings.HasPrefix(test, name+"/") {
			around = append(around, test)
		}
	}
	return inside || len(c.Tests) == 0, around
}

func (c parseContext) caseOf(r *run) plugins.Case {
	name := r.name
	if r.kind == plugins.KindLoad && len(c.Tests) == 1 {
		name = c.Tests[0]
	}
	found := plugins.Case{Test: c.Unit, Status: r.status, Group: r.group, Kind: r.kind, Function: r.function, Message: r.message}
	if name != "" {
		found.Test = qualify(c.Unit, name)[0]
	}
	if r.parent != nil {
		found.Parent = qualify(c.Unit, r.parent.name)[0]
	}
	if r.kind != "" && name != "" {
		found.Target = []string{found.Test}
	}
	return found
}

// observed reads the driver's factors back from a process that ran to its end.
func (c parseContext) observed(t *transcript) map[string]string {
	if !t.finished || len(t.runs) == 0 {
		return nil
	}
	o := map[string]string{"scope": profiles.ScopePackage, "order": profiles.OrderDeclared, "race": strconv.FormatBool(c.Race)}
	if c.Alone {
		o["scope"] = profiles.ScopeTest
	}
	if strings.Contains(t.loose.String(), "-test.shuffle ") {
		o["order"] = profiles.OrderShuffle
	}
	repeats := 0
	for _, r := range t.runs {
		if r.name == t.runs[0].name {
			repeats++
		}
	}
	o["repeat"] = strconv.Itoa(repeats)
	return o
}
