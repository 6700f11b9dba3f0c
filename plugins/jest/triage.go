package jest

import (
	"strconv"
	"strings"

	"repro/lazy"
	"repro/plugins"
	"repro/plugins/node"
)

// The bullet of a failure is no sign, as every console.log of a passing file has one too. "    > " marks a failure's line of source.
var signs = []string{"FAIL ", " › ", "    > ", "Seed:  "}

const suiteFailed = "Test suite failed to run"

var (
	// fileLine has a project's label, if there is one, before the file.
	fileLine = lazy.MustCompile(`^(PASS|FAIL)\s+(.+?\.[cm]?[jt]sx?)(?:\s+\(.*\))?$`)
	seedLine = lazy.MustCompile(`^Seed:\s+(-?\d+)$`)
	// bullet leaves out the notices, of which some have a second space.
	bullet     = lazy.MustCompile(`^● (\S.*)`)
	notice     = lazy.MustCompile(`^(Console$|(Validation|Deprecation) (Warning|Error)|Multiple configs found|process\.exit called with)`)
	frameLine  = lazy.MustCompile(`^\s+at (?:async )?(?:(.*?) \()?(.+?):\d+:\d+\)?$`)
	afterText  = lazy.MustCompile(`^\s+(at |(> +)?\d+ \|( |$))`)
	cause      = lazy.MustCompile(`^\s*(Cause:$|\[cause\]:)`)
	errorClass = lazy.MustCompile(`^\w*(Error|Exception)( \[\w+\])?:( |$)`)
	thrown     = lazy.MustCompile(`(?s)^thrown: "(.*)"$`)
	unquote    = strings.NewReplacer(`\"`, `"`, `\\`, `\`)
	// unloaded matches what only a file that ran no test says. One whose afterAll failed has the same heading.
	unloaded   = lazy.MustCompile(`^(Cannot find module|Could not locate module|SyntaxError|Jest encountered an unexpected token|Your test suite must contain)|error TS\d+`)
	sourceFile = lazy.MustCompile(`\.[cm]?[jt]sx?$`)
)

func failures(log plugins.Log) (found []node.Failure) {
	var file string // it lasts into the next excerpt, since every FAIL is in one
	run := 0        // the first failure whose run has not ended
	for _, excerpt := range log.Excerpts {
		lines := strings.Split(excerpt, "\n")
		for i := 0; i < len(lines); i++ {
			line := strings.TrimSpace(lines[i])
			if m := fileLine().FindStringSubmatch(line); m != nil {
				if file = m[2]; m[1] == "PASS" {
					file = ""
				}
			} else if m := seedLine().FindStringSubmatch(line); m != nil {
				for j := run; j < len(found); j++ {
					found[j].Seed, _ = strconv.ParseInt(m[1], 10, 64)
				}
			} else if strings.HasPrefix(line, "Test Suites:") {
				file, run = "", len(found)
			} else if m := bullet().FindStringSubmatch(line); m != nil && file != "" && !notice().MatchString(m[1]) {
				body := below(lines[i+1:])
				i += len(body)
				found = append(found, readings(explain(m[1], body, i == len(lines)-1), file)...)
			}
		}
	}
	for _, c := range log.Reported {
		if f, ok := reported(c); ok {
			found = append(found, f)
		}
	}
	return found
}

// below returns the indented lines that follow a bullet.
func below(lines []string) []string {
	for i, line := range lines {
		text := strings.TrimSpace(line)
		if text != "" && (strings.HasPrefix(line, text) || strings.HasPrefix(text, "● ") || fileLine().MatchString(text)) {
			return lines[:i]
		}
	}
	return lines
}

// readings returns a failure once for each way to part a project's label from its file, as either may hold spaces.
func readings(f node.Failure, printed string) (all []node.Failure) {
	for file, more := printed, true; more && len(all) < 8; _, file, more = strings.Cut(file, " ") {
		if !strings.HasPrefix(file, " ") {
			f.Project, f.File = strings.TrimSpace(strings.TrimSuffix(printed, file)), file
			all = append(all, f)
		}
	}
	return all
}

// explain reads an error as Jest prints it, or as its stack has it. cut is set if there may have been more lines.
func explain(titles string, lines []string, cut bool) node.Failure {
	f := node.Failure{Titles: titles, Kind: plugins.KindAssertion}
	var message []string
	inMessage := true
	for _, line := range lines {
		// The stack of a cause is no part of the error's own, unless Jest made that error for a thrown value.
		if cause().MatchString(line) && !inMessage && !strings.Contains(strings.Join(message, ""), "thrown: ") {
			break
		}
		if m := frameLine().FindStringSubmatch(line); m != nil {
			f.Frames = append(f.Frames, node.Frame{Function: m[1], File: m[2]})
		}
		if inMessage = inMessage && !afterText().MatchString(line); inMessage {
			message = append(message, strings.TrimPrefix(line, "    "))
		}
	}
	text := strings.TrimSpace(strings.Join(message, "\n"))
	f.Message, f.Partial = strings.TrimSpace(errorClass().ReplaceAllString(text, "")), inMessage && cut
	if m := thrown().FindStringSubmatch(f.Message); m != nil { // a string, as for a timeout
		f.Message = unquote.Replace(m[1])
	} else if after, ok := strings.CutPrefix(f.Message, `thrown: "`); ok {
		f.Message, f.Partial = unquote.Replace(after), true
	} else if strings.HasPrefix(f.Message, "thrown: ") { // Jest and Node spell a value differently
		f.Message, f.Partial = "thrown:", true
	}
	if titles == suiteFailed {
		if f.Titles, f.Kind = "", ""; unloaded().MatchString(text) {
			f.Kind = plugins.KindLoad
		}
		if strings.HasPrefix(text, "Jest encountered an unexpected token") { // advice, in place of the error
			f.Message, f.Frames = "", nil
		}
	}
	return f
}

// reported reads a case of jest-junit's, which by default names no file, and has the titles in both attributes.
func reported(c plugins.Reported) (node.Failure, bool) {
	if c.Class == suiteFailed {
		_, text, _ := strings.Cut(c.Text, suiteFailed)
		f := explain(suiteFailed, strings.Split(text, "\n"), false)
		f.File = c.Name
		return f, true
	}
	name, class := strings.TrimSpace(c.Name), strings.TrimSpace(c.Class)
	f := explain(name, strings.Split(c.Text, "\n"), false)
	f.Spaced = !strings.Contains(name, " › ")
	switch {
	case class == name:
	case sourceFile().MatchString(class):
		f.File = class
	case len(f.Frames) == 0: // another tool's
		return f, false
	case !strings.HasPrefix(name, class): // the templates {classname} and {title}
		f.Titles = class + " " + name
	}
	return f, name != ""
}
