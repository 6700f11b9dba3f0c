package jvm

import (
	"slices"
	"strings"

	"repro/lazy"
	"repro/plugins"
	"repro/plugins/receipts"
)

// A parseContext tells Parse about the process whose output it has.
type parseContext struct {
	Unit     string
	Named    []string
	Classes  []string // asked for beside the named tests
	Packages []string // sorted
}

// Parse implements a driver's Parse, for the processes that Launch made itself.
func Parse(output plugins.Output) (plugins.Report, error) {
	c, err := plugins.Unpack[parseContext](output.Context)
	if err != nil {
		return plugins.Report{}, err
	}
	reader := receipts.Reader{
		Unit:     c.Unit,
		Function: func(stack string) string { return FunctionIn(stack, c.Packages) },
		Blocked:  func(dump, test string) (string, string) { return blocked(dump, test, c.Packages) },
	}
	if len(c.Named) > 0 {
		reader.Named = slices.Concat(c.Named, c.Classes)
	}
	report := reader.Read(output)
	if slices.ContainsFunc(report.Cases, func(c plugins.Case) bool { return c.Stack != "" }) {
		traces := printedTraces(string(output.Log))
		for i, c := range report.Cases {
			report.Cases[i].Stack = traces[c.Test]
		}
	}
	return report, nil
}

var failedLine = lazy.MustCompile(`FAILED (.+)\n`)

// printedTraces returns what launcher/Receipts.java printed of each failed test. A receipt has no room for the lines of its stack.
func printedTraces(log string) map[string]string {
	traces := map[string]string{}
	for text := range strings.SplitSeq(log, receipts.Marker) {
		for _, at := range failedLine().FindAllStringSubmatchIndex(text, 100) {
			traces[text[at[2]:at[3]]] += text[at[1]:]
		}
	}
	return traces
}

// frame matches a line of a stack trace or thread dump: the class, after any loader and module, the method and the place.
var frame = lazy.MustCompile(`(?m)^\s+at (?:\S*/)?([^\s/(]+)\.([^.(\n]+)\((.*)\)`)

// lambda matches the compiler's name for one, whose number changes with any edit.
var lambda = lazy.MustCompile(`^lambda\$(.+)\$\d+$`)

// FunctionIn returns the first function in a stack that belongs to one of the sorted packages.
func FunctionIn(stack string, packages []string) string {
	function, _ := ownFrame(stack, packages)
	return function
}

func ownFrame(stack string, packages []string) (function, place string) {
	for _, m := range frame().FindAllStringSubmatch(stack, -1) {
		if has(packages, packageOf(m[1])) {
			return m[1] + "." + lambda().ReplaceAllString(m[2], "$1"), m[3]
		}
	}
	return "", ""
}

var threadState = lazy.MustCompile(`java\.lang\.Thread\.State: (\w+)`)

// blocked finds a hung test in a thread dump. A timeout or parallel run gives
// it a thread of its own, so main is only the second choice.
func blocked(dump, test string, packages []string) (function, where string) {
	class, method, _ := strings.Cut(Method(test), "#")
	threads := strings.Split(dump, "\n\"")[1:]
	own := func(thread string) bool { return FunctionIn(thread, packages) != "" }
	isMain := func(thread string) bool { return strings.HasPrefix(thread, `main"`) }
	for _, fits := range []func(string) bool{
		func(thread string) bool { return strings.Contains(thread, class+"."+method+"(") },
		func(thread string) bool { return strings.Contains(thread, "."+method+"(") && own(thread) },
		func(thread string) bool { return isMain(thread) && own(thread) },
		own, isMain,
	} {
		i := slices.IndexFunc(threads, fits)
		if i < 0 {
			continue
		}
		function, place := ownFrame(threads[i], packages)
		if m := threadState().FindStringSubmatch(threads[i]); m != nil {
			where = strings.ToLower(strings.ReplaceAll(m[1], "_", " "))
		}
		if function != "" {
			where += " in " + function + " (" + place + ")"
		}
		if strings.Contains(dump, "Java-level deadlock") {
			where += ", and the JVM found a deadlock"
		}
		return function, strings.TrimSpace(where)
	}
	return "", ""
}
