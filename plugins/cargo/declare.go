package cargo

import (
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"repro/plugins"
)

// watch needs no variables, since libtest's own output is the receipt.
func watch(turn plugins.Turn, sel selection) plugins.Step {
	usual := plugins.Command{Argv: usualCommand(turn, sel), Dir: workspaceDir(turn)}
	return plugins.Step{Watching: plugins.Watching{Usual: []plugins.Command{usual}}}
}

// usualCommand is a bare `cargo test`, unless the target is only some of the members.
func usualCommand(turn plugins.Turn, sel selection) []string {
	argv := []string{"cargo", "test"}
	if len(sel.Exclude) > 0 {
		argv = append(argv, "--workspace")
	}
	for _, name := range sel.Exclude {
		argv = append(argv, "--exclude", name)
	}
	return append(argv, plugins.SplitFlags(turn.BuildArgs...)...)
}

// The steps of the declare stage, in order.
const (
	askMetadata = iota
	askFiles
	askBuild
	askLists
	askNothing
)

// An executable is one of libtest's, and the tests that it lists.
type executable struct {
	Path           string
	Crate          builtCrate
	Tests, Ignored []string
}

// declaring is the state of the declare stage.
type declaring struct {
	Step        int
	Workspace   workspace
	Files       []string
	Executables []executable
	Unread      []string

	turn      plugins.Turn
	sel       selection
	filter    filter
	request   request
	printouts []*printout
	nextest   bool // the receipts are in JUnit reports
}

func declare(turn plugins.Turn, sel selection) (plugins.Step, error) {
	d, err := plugins.Unpack[declaring](turn.State)
	if err != nil {
		return plugins.Step{}, err
	}
	if err := d.prepare(turn, sel); err != nil {
		return plugins.Step{}, err
	}
	if turn.Last != nil {
		if fault := d.take(*turn.Last); fault != "" {
			return plugins.Step{Fault: fault}, nil
		}
		d.Step++
	}
	for ; d.Step < askNothing; d.Step++ {
		if run := d.command(); run != nil {
			return plugins.Step{Run: run, State: plugins.Pack(d)}, nil
		}
	}
	if turn.Subject.Launch != nil {
		inventory, err := d.ofLaunch(*turn.Subject.Launch)
		return plugins.Step{Inventory: inventory}, err
	}
	return plugins.Step{Inventory: d.ofCommand()}, nil
}

func (d *declaring) prepare(turn plugins.Turn, sel selection) (err error) {
	d.turn, d.sel, d.request, d.nextest = turn, sel, readRequest(turn.Subject.Argv), turn.Subject.Existing
	if len(turn.Subject.Argv) == 0 {
		d.request = readRequest(usualCommand(turn, sel))
	}
	if turn.Subject.Log != "" && turn.Subject.Launch == nil {
		log, err := os.ReadFile(turn.Subject.Log)
		if err != nil {
			return err
		}
		// nextest shows libtest's output for each test that fails.
		if d.nextest = d.request.nextest || strings.Contains(string(log), " tests run: ") || strings.Contains(string(log), " test run: "); !d.nextest {
			d.printouts = readPrintouts(string(log))
		}
	}
	d.filter, err = plugins.Unpack[filter](turn.Project.Filter)
	return err
}

// listScript prints each executable's tests and then its ignored ones, each list ended by a zero byte. The tests of a macro need Rust's libraries.
// A crate's shared library lies beside the executable or, where cargo gives each crate a folder, in that.
const listScript = `libraries=$(rustc --print target-libdir)
for executable; do
	folders=${executable%/*}
	for shared in "${folders%/*/*/out}"/*/*/out/lib*.so "${folders%/*/*/out}"/*/*/out/lib*.dylib; do
		[ ! -e "$shared" ] || folders=$folders:${shared%/*}
	done
	export LD_LIBRARY_PATH="$folders:$libraries:$LD_LIBRARY_PATH" DYLD_FALLBACK_LIBRARY_PATH="$folders:$libraries"
	"$executable" --list || exit; printf '\0'; "$executable" --list --ignored; printf '\0'
done`

func (d *declaring) command() *plugins.Command {
	run := &plugins.Command{Dir: workspaceDir(d.turn)}
	switch {
	case d.Step == askMetadata:
		run.Argv = []string{"cargo", "metadata", "--no-deps", "--offline", "--format-version=1"}
	case d.Step == askFiles:
		run.Argv, run.Dir = []string{"git", "ls-files", "-zco", "--exclude-standard", "*.rs"}, d.turn.Layout.Root
	case d.Step == askBuild && d.needsBuild():
		run.Argv = slices.Concat([]string{"cargo"}, d.request.toolchain, []string{"test", "--no-run", "--message-format=json"}, d.request.build)
		if d.turn.Subject.Existing && !d.request.picksPackages() {
			run.Argv = append(run.Argv, "--workspace")
		}
		if d.standsWithin() {
			run.Dir = path.Join(d.turn.Layout.Root, d.turn.Subject.Dir)
		}
	case d.Step == askLists && len(d.Executables) > 0:
		run.Argv = shell(listScript)
		for _, e := range d.Executables {
			run.Argv = append(run.Argv, e.Path)
		}
	default:
		return nil
	}
	return run
}

// standsWithin reports whether the user's command ran in the workspace, or pointed cargo at one.
func (d *declaring) standsWithin() bool {
	subject := d.turn.Subject
	return len(subject.Argv) > 0 && (plugins.Within(d.turn.Project.Dir, subject.Dir) || slices.Contains(d.request.build, "--manifest-path"))
}

// needsBuild reports whether tests ran without cargo's naming their executables.
func (d *declaring) needsBuild() bool {
	return d.nextest || d.wasQuiet()
}

func (d *declaring) take(r plugins.Result) (fault string) {
	switch d.Step {
	case askMetadata:
		var err error
		if d.Workspace, err = readMetadata(r.Stdout, d.turn.Layout.Root, d.turn.Project.Dir); err != nil || r.Failed() {
			return "cargo could not read the workspace: " + r.Ending(r.StartErr+string(r.Log))
		}
		for _, p := range d.printouts {
			if p.began && p.executable != "" {
				d.add(d.locate(p.executable))
			}
		}
	case askFiles:
		d.Files = plugins.Set(fields(r.Stdout))
	case askBuild:
		if r.Failed() {
			d.Unread = append(d.Unread, "the tests could not be built, to list them: "+r.Ending(string(r.Log)))
		}
		for _, file := range slices.Sorted(maps.Keys(readMessages(r.Stdout).Roots)) {
			d.add(file)
		}
	case askLists:
		lists := fields(r.Stdout)
		if r.Failed() || len(lists) != 2*len(d.Executables) {
			return fmt.Sprintf("%s could not list its tests: %s", d.Executables[min(strings.Count(string(r.Stdout), "\x00")/2, len(d.Executables)-1)].Path, r.Ending(string(r.Log)))
		}
		for i := range d.Executables {
			d.Executables[i].Tests, d.Executables[i].Ignored = listedTests(lists[2*i]), listedTests(lists[2*i+1])
		}
	}
	return ""
}

// locate finds an executable that cargo spelt from a folder which its output does not show.
func (d *declaring) locate(spelt string) string {
	if path.IsAbs(spelt) {
		return spelt
	}
	root := d.turn.Layout.Root
	for _, dir := range []string{path.Join(root, d.turn.Subject.Dir), workspaceDir(d.turn), path.Dir(d.Workspace.TargetDir), root} {
		if file := path.Join(dir, spelt); plugins.Exists(file) {
			return file
		}
	}
	return spelt
}

// add passes over an executable with a harness of its own, which might take --list for an order to run.
func (d *declaring) add(file string) {
	c := d.Workspace.crateOf(file, d.turn.Layout.Root, d.turn.Project.Dir)
	if c != nil && !c.OwnHarness && !slices.ContainsFunc(d.Executables, func(e executable) bool { return e.Path == file }) {
		d.Executables = append(d.Executables, executable{Path: file, Crate: *c})
	}
}
