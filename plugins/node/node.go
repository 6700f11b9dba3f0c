// Package node is what the drivers for Node's test runners share: finding
// packages and workspaces, installing with npm, pnpm or Yarn, and launching a
// runner with scripts that print receipts from inside it.
//
// A test is named after its file in the repository and its titles, as in
// "src/bus.test.ts > send > when closed".
package node

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"path"

	"repro/plugins"
)

// A Runner is what sets one test runner apart.
type Runner struct {
	Name string // of its driver, its package and its program
	// Scripts holds js/preload.cjs, which each of its processes loads first, and whatever that needs.
	Scripts fs.FS
	// Switches are its flags that take no value. Unwanted are those that would wait
	// for a person, rewrite snapshots, or choose tests by an earlier run.
	Switches, Unwanted []string
	// Lists are its flags that take every word up to the next flag.
	Lists []string
	// Commands are the words that may precede its flags and name no file.
	Commands []string
	// Args returns all of its arguments.
	Args func(Run) []string
	// Transforms is set if a warming run caches the project's own code too, and so is needed after each edit.
	Transforms bool
	// NoFiles is what it prints when no test file matches.
	NoFiles string
	// Signs are Info.Signs, and Failures reads the log that they select.
	Signs    []string
	Failures func(plugins.Log) []Failure

	// The rest is for audits, for which Scripts also holds js/observe.cjs.

	// Once is the arguments that make it run its tests once.
	Once []string
	// Module exports its functions to tests.
	Module string
	// Include is its default patterns of test files, and IncludeKey the setting that replaces them.
	Include    []string
	IncludeKey string
	// Selects reports whether a filter on its command line chooses a file, given as an absolute path.
	Selects func(filter, file string) bool
	// InJUnit returns the classnames and names that its usual JUnit reporter may give a test. files are the spellings of its path.
	InJUnit func(files, titles []string) [][2]string
}

// A Run is one launch of a Runner.
type Run struct {
	Major   int      // of the runner's version
	Warm    bool     // it is the build's, which fills caches and runs none of the project's tests
	Flags   []string // the test script's and the user's
	Filters []string // the test script's own choice of files, if the target makes none
	Paths   []string // the target's files and folders
	Scripts string   // the folder that holds Runner.Scripts
	Cache   string   // a folder in the snapshot, or "" on the host
}

// Driver implements plugins.Driver for one Runner.
type Driver struct{ Runner }

// Describe implements plugins.Driver.
func (d Driver) Describe(context.Context) (plugins.Info, error) {
	return plugins.Info{
		Name: d.Name, Summary: d.Name + ": npm, pnpm and Yarn, with workspaces",
		Factors: []string{"scope", "order", "repeat"}, Files: []string{manifestName},
		Programs: []string{"node", "npm", "npx", "pnpm", "yarn", "tsc", "mocha", "eslint", d.Name}, Audits: true, Signs: d.Signs,
	}, nil
}

// A selection is one install, with all of the runner's suites in it, whatever the target.
type selection struct {
	Install install
	Suites  []suite
	// Command is the package around a user's own command, for which there are no suites.
	Command string
}

// Next implements plugins.Driver.
func (d Driver) Next(_ context.Context, turn plugins.Turn) (plugins.Step, error) {
	if turn.Stage == plugins.Triage {
		return d.triage(turn), nil
	}
	sel, err := plugins.Unpack[selection](turn.Project.Selection)
	if err != nil {
		return plugins.Step{}, err
	}
	switch turn.Stage {
	case plugins.Probe:
		return probe(turn, sel.Install), nil
	case plugins.Fetch:
		return fetch(turn, sel.Install)
	case plugins.Build:
		return d.build(turn, sel)
	case plugins.Watch:
		return d.watch(turn, sel)
	case plugins.Declare:
		return d.declare(turn, sel)
	}
	return plugins.Step{}, fmt.Errorf("unknown stage %q", turn.Stage)
}

//go:embed js
var scripts embed.FS

func scriptsDir(layout plugins.Layout) string { return path.Join(layout.Out, "js") }

func cacheDir(layout plugins.Layout) string { return path.Join(layout.Out, "cache") }

// written returns embedded scripts as a Command.Write.
func written(layout plugins.Layout, sources ...fs.FS) map[string]string {
	files := map[string]string{}
	for _, source := range sources {
		names, _ := fs.Glob(source, "js/*")
		for _, name := range names {
			text, _ := fs.ReadFile(source, name)
			files[path.Join(layout.Out, name)] = string(text)
		}
	}
	return files
}
