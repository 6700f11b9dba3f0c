package node

import (
	"bytes"
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"repro/lazy"
	"repro/plugins"
	"repro/plugins/receipts"
)

// A parseContext tells Parse about the process whose output it has.
type parseContext struct {
	Unit  string
	Root  string // the repository, as stack traces spell it
	Tests []string
}

// hangLine is the first thing that js/hang.cjs prints.
const hangLine = receipts.Marker + `{"event":"hang"}`

// focused is the setting that names a file whose .only kept other tests from running.
const focused = "focused"

// Parse implements plugins.Driver.
func (d Driver) Parse(_ context.Context, output plugins.Output) (plugins.Report, error) {
	c, err := plugins.Unpack[parseContext](output.Context)
	if err != nil {
		return plugins.Report{}, err
	}
	// The runner calls this a failure, but no test failed: none ran.
	if output.Stopped == "" && bytes.Contains(output.Log, []byte(d.NoFiles)) && !bytes.Contains(output.Log, []byte(receipts.Marker+`{"event":"end"`)) {
		return plugins.Report{}, nil
	}
	// What a runner makes of its interrupted workers is no result.
	if before, dump, ok := bytes.Cut(output.Log, []byte(hangLine)); ok {
		output.Log = slices.Concat(before, []byte(hangLine), bytes.ReplaceAll(dump, []byte(receipts.Marker), nil))
	}
	report := receipts.Reader{Unit: c.Unit, Named: c.Tests, Means: means, Function: c.function, Blocked: c.blocked}.Read(output)
	if file := report.Observed[focused]; file != "" && len(c.Tests) == 0 {
		report.Unread = []string{"a .only in " + file + " kept other tests from running"}
	}
	delete(report.Observed, focused)
	return report, nil
}

// means lets a name leave out the outer groups, and join its titles with spaces as -t does.
func means(named, test string) bool {
	if named[strings.LastIndexByte(named, ' ')+1:] != test[strings.LastIndexByte(test, ' ')+1:] {
		return false // quickly, as each receipt meets each of hundreds of names
	}
	file, titles, _ := strings.Cut(named, separator)
	rest, ok := strings.CutPrefix(test, file+separator)
	for ; ok; _, rest, ok = strings.Cut(rest, separator) {
		if strings.ReplaceAll(rest, separator, " ") == strings.ReplaceAll(titles, separator, " ") {
			return true
		}
	}
	return false
}

// A frame is one line of a V8 stack trace, in a file of the project.
type frame struct{ function, file string }

var (
	framePattern = lazy.MustCompile(`(?m)^\s*at (?:async )?(?:(.*?) \()?((?:file://)?/.*?):\d+:\d+\)?$`)
	stackPattern = lazy.MustCompile(`(?m)(?:^[ \t]+at .*\n)+`)
)

func (c parseContext) frames(stack string) (frames []frame) {
	for _, m := range framePattern().FindAllStringSubmatch(stack, -1) {
		function, file := m[1], m[2]
		if u, err := url.Parse(file); err == nil && u.Scheme == "file" {
			file = u.Path
		}
		if file, ok := strings.CutPrefix(file, c.Root+"/"); ok && !strings.Contains("/"+file, "/node_modules/") && !strings.Contains("/"+file, "/.pnp.") {
			if strings.HasSuffix(function, "<anonymous>") {
				function = ""
			}
			frames = append(frames, frame{strings.TrimPrefix(strings.TrimPrefix(function, "Object."), "Module."), file})
		}
	}
	return frames
}

// function returns the project's first function in a stack, or its file if it has no name.
func (c parseContext) function(stack string) string {
	for _, f := range c.frames(stack) {
		return cmp.Or(f.function, f.file)
	}
	return ""
}

// blocked picks, from the stacks of all workers, the one that passes through the test's file.
func (c parseContext) blocked(dump, test string) (function, where string) {
	file, _, _ := strings.Cut(test, separator)
	var best []frame
	for _, stack := range stackPattern().FindAllString(dump, -1) {
		frames := c.frames(stack)
		if slices.ContainsFunc(frames, func(f frame) bool { return f.file == file }) {
			best = frames
			break
		}
		if best == nil && (test == "" || !slices.ContainsFunc(frames, func(f frame) bool { return isTestFile(f.file) })) {
			best = frames
		}
	}
	switch {
	case len(best) > 0:
		return cmp.Or(best[0].function, best[0].file), "blocked in " + cmp.Or(best[0].function, "a function") + " of " + best[0].file
	case strings.Contains(dump, " is idle, and holds"):
		return "", "waiting for a promise, a callback or a handle that is still open"
	}
	return "", ""
}
