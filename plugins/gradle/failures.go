package gradle

import (
	"cmp"
	"slices"
	"strings"

	"repro/lazy"
	"repro/plugins"
)

var sectionEnd = lazy.MustCompile(`(?m)^(\* (Try|Exception is|What went wrong):|BUILD FAILED)`)

// complaints returns what Gradle says went wrong, for each failure.
func complaints(log string) (found []string) {
	for _, section := range strings.Split(log, "* What went wrong:\n")[1:] {
		text := strings.TrimSpace(sectionEnd().Split(section, 2)[0])
		if text != "" && !slices.Contains(found, text) {
			found = append(found, text)
		}
	}
	return found
}

var unresolved = lazy.MustCompile(`Could not (resolve|download|GET|HEAD) |Could not find \S*:\S*:|Plugin \[id: .*\] was not found|No cached (version|resource)|Dependency verification failed`)

var missing = lazy.MustCompile(`Could not find (?:any matches for )?(\S*:\S*?)\.?\s|Plugin \[id: '([^']+)'`)

// missingIn lists the modules and plugins that no repository has.
func missingIn(log string) (names []string) {
	for _, m := range missing().FindAllStringSubmatch(log, -1) {
		names = append(names, m[1]+m[2])
	}
	return plugins.Set(names)
}

// faults are the failures of a build that say nothing about the code, each with its remedy.
var faults = []struct {
	sign   lazy.Regexp
	remedy string
}{
	{
		lazy.MustCompile(`Cannot find a Java installation|No matching toolchains|No locally installed toolchains|does not provide the required capabilities|requires JVM \d+|Unsupported class file major version`),
		"Install the JDK that the build asks for, or name an image that has it",
	},
	{lazy.MustCompile(`Gradle properties are missing for '.*' credentials`), "Gradle wants them even offline: set each as ORG_GRADLE_PROJECT_name, to any value, and list it under pass_env"},
	{unresolved, "A dependency could not be downloaded. Check the build's repositories and your credentials with `gradle testClasses`"},
	{lazy.MustCompile(`No space left on device|Disk quota exceeded`), "Free some disk space; `repro clean` removes repro's caches"},
	{lazy.MustCompile(`daemon disappeared unexpectedly|OutOfMemoryError|Java heap space|Metaspace$`), "Gradle ran out of memory; see org.gradle.jvmargs"},
	{
		lazy.MustCompile(`repro could not read|(?i)initialization script '[^']*/init/\w+\.gradle'`),
		"repro may not know this version of Gradle. `repro run --junit GLOB -- COMMAND` works with any",
	},
}

var stackFrame = lazy.MustCompile(`(?m)^\s+(at |\.\.\. ).*\n`)

// faultIn returns the Step.Fault of a Gradle command that did not complete, or "" if the code is to blame.
func faultIn(result plugins.Result, r reading) string {
	said := strings.Join(complaints(string(result.Log)), "\n")
	for _, f := range faults {
		if f.sign().MatchString(said) {
			return said + "\n" + f.remedy
		}
	}
	if r.Distribution != "" && said != "" {
		return ""
	}
	// The wrapper ends with a stack trace, whose frames say nothing.
	output := stackFrame().ReplaceAllString(string(result.Stdout)+string(result.Log), "")
	return "Gradle did not run the build: " + cmp.Or(result.StartErr, result.Ending(output)) +
		"\nCheck that `gradle help` works with your --build-arg, that the wrapper can download its distribution, and that an image has a JDK and, without a wrapper, Gradle"
}

var (
	failedTask    = lazy.MustCompile(`task '(:[^']+)'`)
	compilerError = lazy.MustCompile(`(?m)^(e: .*|\S.*:\d+: error: .*)$`)
)

// failuresIn returns what did not compile. name is the unit of a failure that belongs to no task.
func failuresIn(log, name string) (failures []plugins.BuildFailure) {
	for _, text := range complaints(log) {
		unit := cmp.Or(group(failedTask(), text), name)
		if errors := compilerError().FindAllString(log, 10); len(errors) > 0 && strings.Contains(text, "Compilation ") {
			text = strings.Join(errors, "\n")
		}
		failures = append(failures, plugins.BuildFailure{Unit: unit, Test: unit, Message: text})
	}
	return failures
}
