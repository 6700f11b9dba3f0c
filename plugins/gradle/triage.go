package gradle

import (
	"slices"
	"strings"

	"repro/lazy"
	"repro/plugins"
	"repro/plugins/jvm"
)

// Nothing more is common to every framework's line.
var signs = []string{" FAILED"}

var (
	failedTest = lazy.MustCompile(`^([^\s>].* > .+) FAILED$`)
	// shortForm is all that Gradle says of an exception by default.
	shortForm = lazy.MustCompile(`^([\pL\pN_$.]+) at (?:(\S+:\d+)|.*)$`)
	// Some releases join a TestNG class and its method.
	joinedMethod = lazy.MustCompile(`^((?:[a-z_]\w*\.)+[A-Z][\w$]*)\.(.+)$`)
	causeHead    = lazy.MustCompile(`(?m)^\s*Caused by: *\n\s*`)
)

func triage(turn plugins.Turn) []plugins.Sighting {
	var logged []jvm.Logged
	for _, excerpt := range turn.Log.Excerpts {
		lines := strings.Split(excerpt, "\n")
		for i, line := range lines {
			m := failedTest().FindStringSubmatch(strings.TrimRight(line, " \t"))
			if m == nil {
				continue
			}
			l := jvm.Logged{Path: strings.Split(m[1], " > "), Untrimmed: true}
			if last := len(l.Path) - 1; l.Path[0] == "Gradle suite" && joinedMethod().MatchString(l.Path[last]) {
				l.Path = joinedMethod().FindStringSubmatch(l.Path[last])[1:]
			}
			l.Trace, l.Place = exceptionIn(lines[i+1:])
			logged = append(logged, l)
		}
	}
	return jvm.Sightings(turn, logged)
}

// exceptionIn reads the indented lines that follow a failure's, and words them as Java does.
func exceptionIn(lines []string) (trace, place string) {
	if end := slices.IndexFunc(lines, func(line string) bool { return line != "" && line[0] != ' ' && line[0] != '\t' }); end >= 0 {
		lines = lines[:end]
	}
	var text strings.Builder
	for i, line := range lines {
		if m := shortForm().FindStringSubmatch(strings.TrimSpace(line)); m != nil && i == 0 {
			return m[1], m[2]
		}
		text.WriteString(strings.TrimPrefix(line, "    ") + "\n")
	}
	trace = causeHead().ReplaceAllString(text.String(), "Caused by: ")
	if first, rest, _ := strings.Cut(trace, "\n"); strings.HasPrefix(rest, "    Caused by: ") { // the short form, with no place
		return first, ""
	}
	return trace, ""
}
