package golang

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"repro/lazy"
	"repro/plugins/golang/sites"
)

var (
	crashLine = lazy.MustCompile(`(?m)^(panic: |fatal error: |SIG[A-Z]+: ).*`)
	// A frame is a line with the function and an indented line with its place.
	frameLines = lazy.MustCompile(`(?m)^ *(?:created by )?(\S+?)(?:\([^()\n]*\))?(?: in goroutine \d+)?\n\s+(\S.*\.go):(\d+)`)
	goroutine  = lazy.MustCompile(`^goroutine \d+ [^\[\n]*\[([^\],]+)`)
	entryStart = lazy.MustCompile(`^ +(\S+\.go):(\d+):( |$)`)
	failCall   = lazy.MustCompile(`\.(Error|Fatal|Fail)\w*\(|\b(assert|require)\w*[.(]`)
	logCall    = lazy.MustCompile(`\.Logf?\(`)
	// testify's lines that only repeat the place and the test.
	testifyNoise = lazy.MustCompile(`(?m)^\s*(Error Trace:.*(\n\s+\S+\.go:\d+)*|Test:\s.*)$`)
)

// firstFrame finds the first function of the project in a stack trace, and its file:line.
func (c parseContext) firstFrame(stack string) (function, place string) {
	for _, m := range frameLines().FindAllStringSubmatch(stack, -1) {
		file := m[2]
		ours := strings.HasPrefix(file, c.Root+"/") || strings.HasPrefix(file, c.Module+"/")
		if ours && !strings.Contains(strings.TrimPrefix(file, c.Root), "/vendor/") && path.Base(path.Dir(file)) != sites.Folder {
			return path.Base(m[1]), path.Base(file) + ":" + m[3]
		}
	}
	return "", ""
}

// crash returns a crash's own line and the stack of the goroutine that crashed.
func crash(text string) (line, stack string, ok bool) {
	at := crashLine().FindStringIndex(text)
	if at == nil {
		return "", "", false
	}
	stacks := goroutines(text[at[1]:])
	if len(stacks) == 0 {
		return "", "", false
	}
	line, _, _ = strings.Cut(text[at[0]:at[1]], " [recovered")
	return line, stacks[0], true
}

func goroutines(text string) []string {
	return slices.DeleteFunc(strings.Split(text, "\n\n"), func(block string) bool { return !goroutine().MatchString(block) })
}

// mentions reports whether a stack runs in the function of a test, or in a closure of it.
func mentions(stack, test string) bool {
	top, _, _ := strings.Cut(test, "/")
	return strings.Contains(stack, "."+top+"(") || strings.Contains(stack, "."+top+".") || strings.Contains(stack, "."+top+" in ")
}

// blockedAt says where a goroutine dump shows a test to be. Without a test, any of the project's code will do.
func (c parseContext) blockedAt(dump, test string) (function, text string) {
	var best string
	for _, stack := range goroutines(dump) {
		if f, _ := c.firstFrame(stack); f == "" {
			continue
		}
		// The test's own goroutine beats any other, unless it only waits for a subtest.
		own := strings.Contains(stack, "testing.tRunner(") && !strings.Contains(stack, "testing.(*T).Run(") && mentions(stack, test)
		if own || best == "" {
			best = stack
		}
		if own {
			break
		}
	}
	if best == "" {
		return "", ""
	}
	function, place := c.firstFrame(best)
	return function, fmt.Sprintf("%s at %s in %s", goroutine().FindStringSubmatch(best)[1], place, function)
}

// race describes the first report of the race detector. Which access came
// first varies from run to run, so the two are sorted.
func (c parseContext) race(text string) (function, message string, ok bool) {
	_, report, ok := strings.Cut(text, "WARNING: DATA RACE\n")
	if !ok {
		return "", "", false
	}
	var functions, sides []string
	blocks := strings.Split(report, "\n\n")
	for _, access := range blocks[:min(2, len(blocks))] {
		if f, place := c.firstFrame(access); f != "" {
			functions, sides = append(functions, f), append(sides, f+" ("+place+")")
		}
	}
	if len(sides) == 0 {
		return "", "data race", true
	}
	slices.Sort(sides)
	return slices.Min(functions), "data race: " + strings.Join(sides, " and "), true
}

// An entry is one call of t.Log, t.Error or their like.
type entry struct {
	file string
	line int
	text string
}

func entries(text string) (list []entry) {
	inEntry := false
	for line := range strings.Lines(text) {
		if m := entryStart().FindStringSubmatch(strings.TrimSuffix(line, "\n")); m != nil && (!inEntry || !strings.HasPrefix(line, "        ")) {
			n, _ := strconv.Atoi(m[2])
			list, inEntry = append(list, entry{file: m[1], line: n, text: strings.TrimLeft(line, " ")}), true
		} else if inEntry = inEntry && strings.HasPrefix(line, "        "); inEntry {
			list[len(list)-1].text += line[8:]
		}
	}
	return list
}

// complaint picks the entry that made a test fail. Go prints logs and errors
// alike, so the source line tells them apart. It reports whether one was certain.
func (c parseContext) complaint(text string) (message string, certain bool) {
	list := entries(text)
	if len(list) == 0 {
		return strings.TrimSpace(text), false
	}
	sources := map[string][]string{}
	best := list[len(list)-1]
	for _, e := range list {
		if _, ok := sources[e.file]; !ok {
			data, _ := os.ReadFile(path.Join(c.Source, path.Base(e.file)))
			sources[e.file] = strings.Split(string(data), "\n")
		}
		var code string
		if lines := sources[e.file]; e.line > 0 && e.line <= len(lines) {
			code = lines[e.line-1]
		}
		if logCall().MatchString(code) {
			continue
		}
		if best, certain = e, failCall().MatchString(code); certain {
			break
		}
	}
	lines := strings.Split(testifyNoise().ReplaceAllString(best.text, ""), "\n")
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" }), "\n"), certain
}
