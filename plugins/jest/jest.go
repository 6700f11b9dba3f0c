// Package jest is the driver for Jest.
//
// js/preload.cjs wraps the test framework from outside the tests' sandbox, so
// the project's configuration stays as it is and no mock can reach the receipts.
package jest

import (
	"embed"
	"path"
	"regexp"
	"slices"
	"strings"

	"repro/lazy"
	"repro/plugins"
	"repro/plugins/node"
)

//go:embed js
var scripts embed.FS

// Driver returns the driver.
func Driver() node.Driver {
	return node.Driver{
		Name: "jest", Scripts: scripts, Args: args, Transforms: true, NoFiles: "No tests found",
		Module: "@jest/globals", Include: []string{"**/__tests__/**/*.?([mc])[jt]s?(x)", "**/?(*.)+(spec|test).?([mc])[jt]s?(x)"}, IncludeKey: "testMatch, testRegex or roots",
		Selects: selects, InJUnit: inJUnit, Signs: signs, Failures: failures,
		Switches: strings.Fields(`--watch --watchAll -u --updateSnapshot -o --onlyChanged -f --onlyFailures --lastCommit --json --coverage
			--collectCoverage -i --runInBand --ci --verbose --silent --forceExit --detectOpenHandles --passWithNoTests --colors --color --cache
			--logHeapUsage --noStackTrace --expand -e --randomize --runTestsByPath --notify --errorOnDeprecated`),
		Lists: strings.Fields(`--projects --selectProjects --ignoreProjects --roots --testMatch --testRegex --testPathPattern --testPathPatterns
			--testPathIgnorePatterns --modulePaths --moduleDirectories --moduleFileExtensions --modulePathIgnorePatterns --setupFiles --setupFilesAfterEnv
			--snapshotSerializers --transformIgnorePatterns --unmockedModulePathPatterns --watchPathIgnorePatterns --coveragePathIgnorePatterns
			--coverageReporters --reporters`),
		Unwanted: strings.Fields(`--watch --watchAll -u --updateSnapshot -o --onlyChanged -f --onlyFailures --lastCommit --changedSince
			--json --outputFile --reporters -b --bail --notify`),
	}
}

var coverage = lazy.MustCompile(`^--(no-)?(coverage|collectCoverage)(=|$)`)

func args(run node.Run) []string {
	// Filters come first, since a flag that takes a list would swallow them.
	argv := slices.Clone(run.Filters)
	for _, name := range run.Paths {
		argv = append(argv, regexp.QuoteMeta(name))
	}
	flags := slices.Clone(run.Flags)
	if len(run.Paths) > 0 { // a part of the suite cannot meet the thresholds of the whole
		flags = append(slices.DeleteFunc(flags, coverage().MatchString), "--coverage=false")
	}
	sets := func(name string) bool {
		return slices.ContainsFunc(flags, func(flag string) bool { return strings.HasPrefix(flag, name) })
	}
	if run.Cache != "" && !sets("--cacheDirectory") {
		flags = append(flags, "--cacheDirectory="+path.Join(run.Cache, "jest"))
	}
	if run.Major >= 30 && !sets("--seed") {
		flags = append(flags, "--seed="+plugins.SeedPlaceholder)
	}
	return slices.Concat(argv, flags, []string{"--reporters=default", "--reporters=" + path.Join(run.Scripts, "reporter.cjs")})
}

// selects takes a pattern that only JavaScript can read to choose nothing: the files that it does choose have receipts.
func selects(filter, file string) bool {
	ok, _ := regexp.MatchString("(?i)"+strings.TrimLeft(filter, "^./"), file)
	return ok || filter == file
}

// inJUnit follows jest-junit, which puts "{classname} {title}" in both places.
func inJUnit(_, titles []string) [][2]string {
	last := len(titles) - 1
	name, trimmed := strings.Join(titles[:last], " ")+" "+titles[last], strings.Join(titles, " ")
	return slices.Compact([][2]string{{name, name}, {trimmed, trimmed}})
}
