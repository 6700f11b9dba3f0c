package maven

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"repro/lazy"
	"repro/plugins"
)

var failedModule = lazy.MustCompile(`on project ([\w.-]+)`)

func failure(turn plugins.Turn) plugins.BuildFailure {
	message := complaints(*turn.Last)
	f := plugins.BuildFailure{Unit: "Maven build", Message: message}
	if m := failedModule().FindStringSubmatch(message); m != nil {
		f.Unit = m[1] + ":compile"
	}
	if f.Test = f.Unit; len(turn.Project.Tests) == 1 {
		f.Test = turn.Project.Tests[0]
	}
	return f
}

var errorLine = lazy.MustCompile(`(?m)^\[(?:ERROR|FATAL)\] +(\S.*)$`)

// complaints returns Maven's errors without its closing advice.
func complaints(r plugins.Result) string {
	text := ansi.Strip(string(r.Stdout) + string(r.Log))
	errors, _, _ := strings.Cut(text, "[ERROR] To see the full stack trace")
	var lines []string
	for _, m := range errorLine().FindAllStringSubmatch(errors, 30) {
		if line := strings.TrimSpace(strings.Split(m[1], "-> [Help")[0]); line != "" && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return cmp.Or(strings.Join(lines, "\n"), r.StartErr, r.Ending(text))
}

// faults are the failures of Maven that say nothing about the code, each with its remedy.
var faults = []struct {
	sign   lazy.Regexp
	remedy string
}{
	{
		lazy.MustCompile(`Could not (resolve|find artifact|transfer|collect)|could not be resolved|Non-resolvable|in offline mode|Failed to (read artifact descriptor|collect dependencies)`),
		"An artifact could not be downloaded. repro does not use ~/.m2/repository: publish what only `mvn install` put there, or check your mirrors and credentials",
	},
	{lazy.MustCompile(`repro: |repro could not|JAVA_HOME`), "repro needs a JDK and Maven 3.6 or later, on the host and in the image"},
	{lazy.MustCompile(`invalid (target|source) release|release version \d+ not supported|UnsupportedClassVersionError|Cannot find matching toolchain`), "Use the JDK that the project asks for, or an image that has it"},
	{lazy.MustCompile(`No space left on device`), "Free some disk space; `repro clean` removes repro's caches"},
	{lazy.MustCompile(`OutOfMemoryError|exit status 137|ended by `), "Maven ran out of memory, or was stopped"},
	{lazy.MustCompile(`Unable to parse command line|Unknown lifecycle phase|Could not find the selected project`), "Check --build-arg; a module that a profile adds needs --build-arg=-PNAME"},
}

var compilerCrash = lazy.MustCompile(`An exception has occurred in the compiler|The system is out of resources`)

func faultIn(r plugins.Result) string {
	if !r.Failed() {
		return ""
	}
	message := complaints(r)
	if crash := compilerCrash().FindString(string(r.Stdout) + string(r.Log)); crash != "" { // which Maven calls a compilation failure
		return message + "\n" + crash + "\nThe compiler crashed. Check that `mvn test-compile` works"
	}
	for _, f := range faults {
		if f.sign().MatchString(message) {
			return message + "\n" + f.remedy
		}
	}
	return ""
}

var lacksRepository = lazy.MustCompile(`in offline mode|NamedLockKey`)

// unstarted returns an error if Maven, in an attempt, could not use its repository and so reached no test.
func unstarted(r plugins.Result) error {
	if !r.Failed() || len(r.Files) > 0 || !lacksRepository().MatchString(complaints(r)) {
		return nil
	}
	return fmt.Errorf("%s\nAn attempt runs Maven offline. Declare what the tests' plugins download as dependencies of those plugins", complaints(r))
}
