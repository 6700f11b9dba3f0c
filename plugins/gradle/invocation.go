package gradle

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// An invocation is what Gradle's command line asks for.
type invocation struct {
	Tasks    []request
	Excluded []string
	// Dir is the value of --project-dir.
	Dir string
	// Settings holds the options that decide how the build is configured, and where it runs.
	Settings []string
	// Dry is the option that keeps tests from executing, if there is one.
	Dry string
}

// A request is a task as it was typed, with the patterns of its --tests.
type request struct {
	Name  string
	Tests []string
}

var (
	settingsWithValue = []string{"-P", "--project-prop", "-D", "--system-prop", "-I", "--init-script", "-g", "--gradle-user-home", "--include-build", "--project-cache-dir", "--max-workers"}
	othersWithValue   = []string{"-x", "--exclude-task", "-p", "--project-dir", "--tests", "--console", "--warning-mode", "--priority", "-F", "--dependency-verification", "-M", "--write-verification-metadata", "--update-locks", "--configuration-cache-problems"}
	settingsAlone     = []string{"--offline", "--daemon", "--no-daemon", "--build-cache", "--no-build-cache"}
)

func isGradle(program string) bool {
	return path.Base(program) == "gradle" || path.Base(program) == "gradlew"
}

// argumentsIn returns Gradle's arguments, if the command is Gradle itself.
func argumentsIn(argv []string) ([]string, bool) {
	if len(argv) > 1 && slices.Contains([]string{"sh", "bash"}, path.Base(argv[0])) {
		argv = argv[1:]
	}
	if len(argv) == 0 || !isGradle(argv[0]) {
		return nil, false
	}
	return argv[1:], true
}

func parseInvocation(args []string) (in invocation) {
	for i := 0; i < len(args); i++ {
		option, value, joined := strings.Cut(args[i], "=")
		if !strings.HasPrefix(option, "-") {
			in.Tasks = append(in.Tasks, request{Name: args[i]})
			continue
		}
		if !strings.HasPrefix(option, "--") && len(option) > 2 {
			option, value, joined = args[i][:2], args[i][2:], true
		}
		if !joined && i+1 < len(args) && (slices.Contains(settingsWithValue, option) || slices.Contains(othersWithValue, option)) {
			i++
			value = args[i]
		}
		switch {
		case slices.Contains(settingsWithValue, option):
			in.Settings = append(in.Settings, option, value)
		case slices.Contains(settingsAlone, option):
			in.Settings = append(in.Settings, option)
		case option == "-x" || option == "--exclude-task":
			in.Excluded = append(in.Excluded, value)
		case option == "-p" || option == "--project-dir":
			in.Dir = value
		case option == "-m" || option == "--dry-run" || option == "--test-dry-run":
			in.Dry = option
		case option == "--tests" && len(in.Tasks) > 0:
			last := &in.Tasks[len(in.Tasks)-1]
			last.Tests = append(last.Tests, value)
		}
	}
	return in
}

// selects reports whether a name, typed in the project whose path is from, can mean a task.
// A bare name means that task in every project below.
func selects(typed, from, task string) bool {
	parts := func(taskPath string) []string {
		return strings.FieldsFunc(taskPath, func(r rune) bool { return r == ':' })
	}
	want, have, base := parts(typed), parts(task), parts(from)
	switch {
	case strings.HasPrefix(typed, ":"):
	case len(want) != 1:
		want = slices.Concat(base, want)
	case len(have) <= len(base) || !slices.Equal(have[:len(base)], base):
		return false
	default:
		have = have[len(have)-1:]
	}
	return slices.EqualFunc(want, have, abbreviates)
}

// abbreviates reports whether each word of a typed name begins the same word of a name, as iT does for integrationTest.
func abbreviates(typed, name string) bool {
	return strings.EqualFold(typed, name) || slices.EqualFunc(words(name), words(typed), strings.HasPrefix)
}

func words(name string) []string {
	var spaced strings.Builder
	for _, r := range strings.ReplaceAll(name, "-", " ") {
		if unicode.IsUpper(r) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
	}
	return strings.Fields(spaced.String())
}
