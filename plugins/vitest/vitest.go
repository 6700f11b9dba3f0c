// Package vitest is the driver for Vitest.
//
// Receipts of tests are printed inside the workers, by js/setup.mjs, since a
// blocked worker never tells a reporter which test it began.
package vitest

import (
	"embed"
	"path"
	"slices"
	"strings"

	"repro/lazy"
	"repro/plugins/node"
)

//go:embed js
var scripts embed.FS

// Driver returns the driver.
func Driver() node.Driver {
	return node.Driver{
		Name: "vitest", Scripts: scripts, Args: args, NoFiles: "No test files found",
		Once: []string{"run"}, Module: "vitest", Include: []string{"**/*.{test,spec}.?(c|m)[jt]s?(x)"}, IncludeKey: "test.include",
		Selects: selects, InJUnit: inJUnit, Signs: signs, Failures: failures,
		Commands: []string{"run", "watch", "dev"},
		Switches: strings.Fields(`--run --watch -w --ui --open --update -u --coverage --coverage.enabled --globals --dom --silent --isolate --typecheck
			--passWithNoTests --allowOnly --logHeapUsage --hideSkippedTests --fileParallelism --color --sequence.shuffle --sequence.concurrent
			--lastFailed --last-failed --sinceLastRun --since-last-run`),
		Unwanted: strings.Fields(`--run --watch -w --ui --open --update -u --changed --bail --reporter --outputFile --cache --no-cache
			--lastFailed --last-failed --sinceLastRun --since-last-run`),
	}
}

func args(run node.Run) []string {
	if run.Warm {
		return []string{"run", "--root", run.Scripts, "--config", path.Join(run.Scripts, "warm.config.mjs"), "--no-cache"}
	}
	flags := run.Flags
	if len(run.Paths) > 0 { // a part of the suite cannot meet the thresholds of the whole
		flags = append(withoutCoverage(flags), "--coverage.enabled=false")
	}
	// The cache holds earlier results, which decide the order of files.
	own := []string{"--no-cache", "--reporter=default", "--reporter=" + path.Join(run.Scripts, "reporter.mjs")}
	return slices.Concat([]string{"run"}, run.Filters, run.Paths, flags, own)
}

func withoutCoverage(flags []string) (kept []string) {
	dropping := false
	for _, word := range flags {
		if strings.HasPrefix(word, "-") {
			dropping = strings.HasPrefix(word, "--coverage") || word == "--no-coverage"
		}
		if !dropping {
			kept = append(kept, word)
		}
	}
	return kept
}

// around is what a filter may have before and after a part of a path: steps from the current folder, and a line.
var around = lazy.MustCompile(`^(\.\.?(/|$))+|:\d+$`)

func selects(filter, file string) bool {
	return strings.Contains(strings.ToLower(file), strings.ToLower(around().ReplaceAllString(filter, "")))
}

func inJUnit(files, titles []string) (names [][2]string) {
	for _, file := range files {
		names = append(names, [2]string{file, strings.Join(titles, " > ")})
	}
	return names
}
