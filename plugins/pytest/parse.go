package pytest

import (
	"context"
	"fmt"
	"path"
	"strings"

	"repro/lazy"
	"repro/plugins"
	"repro/plugins/receipts"
)

// A parseContext tells Parse about the process whose output it has.
type parseContext struct {
	Unit  string
	Root  string   // the repository, as stacks spell it
	Named []string // the named tests, and whatever else was asked for beside them
}

// Parse implements plugins.Driver.
func (Driver) Parse(_ context.Context, output plugins.Output) (plugins.Report, error) {
	c, err := plugins.Unpack[parseContext](output.Context)
	if err != nil {
		return plugins.Report{}, err
	}
	report := receipts.Reader{
		Unit: c.Unit, Named: c.Named, Means: plugins.Within, Blocked: c.blocked,
		Function: func(stack string) string {
			function, _ := c.innermost(stack)
			return function
		},
	}.Read(output)
	// The last lines of a crash are pytest's outermost frames. Its start says more.
	if m := crash().FindSubmatch(output.Log); m != nil && output.Signal != "" {
		function, where := c.innermost(string(m[2]))
		for i, found := range report.Cases {
			if found.Kind == plugins.KindExit {
				report.Cases[i].Kind, report.Cases[i].Function = plugins.KindPanic, function
				report.Cases[i].Message = strings.TrimPrefix(where+": "+string(m[1]), ": ")
			}
		}
	}
	return report, nil
}

var (
	// frame matches a line of faulthandler's, which prints the innermost call first.
	frame  = lazy.MustCompile(`(?m)^ +File "(.*)", line (\d+) in (.+)$`)
	crash  = lazy.MustCompile(`(?s)(Fatal Python error: [^\n]*).*Current thread 0x(.*)`)
	thread = lazy.MustCompile(`(?:Current thread|Thread) 0x`)
)

// innermost returns the project's first function in one thread's stack, and its place.
func (c parseContext) innermost(stack string) (function, where string) {
	for _, m := range frame().FindAllStringSubmatch(stack, -1) {
		if file := m[1]; strings.HasPrefix(file, escaped(c.Root)+"/") || strings.HasPrefix(file, c.Root+"/") {
			if !strings.Contains(file, "/site-packages/") {
				name := path.Base(file)
				return strings.TrimSuffix(name, ".py") + "." + m[3], name + ":" + m[2]
			}
		}
	}
	return "", ""
}

// blocked prefers the main thread, which runs the test and is printed last.
func (c parseContext) blocked(dump, test string) (function, where string) {
	file, _, _ := strings.Cut(test, "::")
	ownFile := false
	for _, stack := range thread().Split(dump, -1)[1:] {
		// Under xdist, the dump has every worker's threads.
		f, w := c.innermost(stack)
		if inFile := strings.Contains(stack, "/"+escaped(file)+`"`); f != "" && (inFile || !ownFile) {
			function, where, ownFile = f, "waiting in "+f+" at "+w, inFile
		}
	}
	if m := frame().FindStringSubmatch(dump); where == "" && m != nil {
		where = "waiting in " + m[3] + " at " + path.Base(m[1]) + ":" + m[2]
	}
	return function, where
}

// escaped spells a path as faulthandler does, in ASCII.
func escaped(name string) string {
	var b strings.Builder
	for _, r := range name {
		switch {
		case r < 0x7f:
			b.WriteRune(r)
		case r <= 0xff:
			fmt.Fprintf(&b, `\x%02x`, r)
		case r <= 0xffff:
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			fmt.Fprintf(&b, `\U%08x`, r)
		}
	}
	return b.String()
}
