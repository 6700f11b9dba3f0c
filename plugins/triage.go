package plugins

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Triage is the stage that finds failed tests in a CI log, for a driver that has Info.Signs.
// It has one turn, runs no command, and ends with Step.Sightings. Turn.Source is the repository.
const Triage Stage = "triage"

// A Log is what a driver gets of a CI log or a report. It is outside input.
type Log struct {
	// Excerpts are the stretches of the log around lines that hold one of the driver's Info.Signs, in order.
	// They are plain lines, with no prefix of the CI system's, colour, BOM or carriage return.
	Excerpts []string `json:"excerpts,omitempty"`
	// Reported are the failures of a JUnit XML report, which any tool may have written.
	Reported []Reported `json:"reported,omitempty"`
	// Files lists the repository's files, as Query.Files does.
	Files []string `json:"files"`
}

// The lines that an excerpt keeps before and after a sign.
const (
	LinesBefore = 100
	LinesAfter  = 200
)

// Reported is one failure in a JUnit XML report.
type Reported struct {
	Class   string `json:"class"`
	Name    string `json:"name"`
	Message string `json:"message"`
	Text    string `json:"text"`
}

// A Sighting is a failure in a log. Its Case is as Parse would give it for the same failure, as far
// as the log tells: Test and Target are needed, and Kind, Function and Message are empty where it does not.
type Sighting struct {
	Case
	// Dir is where Target starts, relative to the repository.
	Dir string `json:"dir"`
	// Partial is set if Message is only the start of the real one, such as an exception's class.
	Partial bool `json:"partial,omitempty"`
	// Place is a file's name and a line, as in BusTest.java:41, for a log that says little else. The same failure's output holds it.
	Place string `json:"place,omitempty"`
	// Seed is that of the tool's own shuffle, if the log has one. Replays is set if repro's shuffle gives that order under it.
	Seed    int64 `json:"seed,omitempty"`
	Replays bool  `json:"replays,omitempty"`
}

// LongestName bounds a name that is taken from a log.
const LongestName = 1 << 10

// Plausible reports whether a name from a log could be a test's, and is safe to take as a target.
func Plausible(name string) bool {
	return name != "" && name[0] != '-' && len(name) <= LongestName && utf8.ValidString(name) && !strings.ContainsFunc(name, unicode.IsControl)
}

// Likeliest narrows files by each sign that some of them have, and reports whether that leaves just one.
func Likeliest(files []string, signs ...func(file string) bool) (string, bool) {
	for _, has := range signs {
		if kept := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !has(file) }); len(kept) > 0 {
			files = kept
		}
	}
	if len(files) != 1 {
		return "", false
	}
	return files[0], true
}
