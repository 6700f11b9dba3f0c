package pytest

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"repro/plugins"
)

// An audit is what is known of one project's run before its source is read.
type audit struct {
	turn plugins.Turn
	filter
	index    *index
	sessions []session // those that were watched, and came near the project
	expected options   // stands in if there are none
	unseen   bool      // a command ran, and left no trace of pytest
}

// declare has the host's Python list the source, and then says of each test why it might lack a receipt.
func declare(turn plugins.Turn) (plugins.Step, error) {
	a, err := newAudit(turn)
	if err != nil {
		return plugins.Step{}, err
	}
	if turn.Last == nil {
		return plugins.Step{Run: a.list()}, nil
	}
	last := turn.Last
	if last.Failed() {
		return plugins.Step{Fault: "the tests could not be listed: " + last.Ending(last.StartErr+string(last.Log))}, nil
	}
	found, err := plugins.Unpack[listing](last.Stdout)
	if err != nil {
		return plugins.Step{}, fmt.Errorf("reading the list of tests: %w", err)
	}
	if len(a.sessions) == 0 {
		return plugins.Step{Inventory: a.fromSource(found)}, nil
	}
	inventory, err := a.fromSessions(found)
	return plugins.Step{Inventory: inventory}, err
}

func newAudit(turn plugins.Turn) (a audit, err error) {
	a = audit{turn: turn, index: newIndex(turn.Layout.Root, nil)}
	if a.filter, err = plugins.Unpack[filter](turn.Project.Filter); err != nil {
		return a, err
	}
	dir, subject := turn.Project.Dir, turn.Subject
	var args []string
	switch {
	case subject.Launch != nil:
		args = slices.Concat(a.arguments(dir, a.Parts), plugins.SplitFlags(subject.Launch.TestArgs...))
	case subject.Existing || len(subject.Argv) == 0:
		args = a.arguments(dir, a.Parts)
	case subject.Dir == dir:
		if at := slices.IndexFunc(subject.Argv, func(word string) bool { return path.Base(word) == "pytest" }); at >= 0 {
			args = subject.Argv[at+1:]
		}
	}
	if a.expected = expectedOptions(a.index, dir, args); subject.Launch == nil && !subject.Existing {
		a.sessions, err = readSessions(turn.Layout)
		_, noReport := os.Stat(spareReport(turn.Layout))
		a.unseen = len(a.sessions) == 0 && noReport != nil
	}
	// A command may test several projects, each by its own rules.
	near := slices.DeleteFunc(slices.Clone(a.sessions), func(s session) bool {
		return !slices.ContainsFunc(s.Paths, func(part string) bool { return holds(part, dir) || a.owns(part) })
	})
	if len(near) > 0 {
		a.sessions = near
	}
	return a, err
}

// owns reports whether a path or a test is this project's.
func (a audit) owns(name string) bool {
	return holds(a.turn.Project.Dir, name) && !slices.ContainsFunc(a.Nested, func(nested string) bool { return holds(nested, name) })
}

// wants reports whether a test is within the target.
func (a audit) wants(test string) bool {
	return a.owns(test) && slices.ContainsFunc(a.Parts, func(part string) bool { return holds(part, test) })
}

func (a audit) list() *plugins.Command {
	layout := a.turn.Layout
	request := listRequest{Dir: a.turn.Project.Dir, Rules: a.expected.Rules, Nested: a.Nested}
	named := a.expected.Paths
	if len(a.sessions) > 0 {
		request.Rules, named = a.sessions[0].Rules, nil
	}
	for _, s := range a.sessions {
		named = append(named, s.Paths...)
	}
	for _, part := range named {
		request.Named = append(request.Named, fileOf(part))
	}
	for _, part := range a.Parts {
		request.Parts = append(request.Parts, fileOf(part))
	}
	write, file := scripts(layout, "repro_list.py", "repro_declared.py", "repro_source.py"), path.Join(layout.Out, "list.json")
	write[file] = string(plugins.Pack(request))
	return &plugins.Command{Argv: []string{a.turn.Toolchain.Settings["python"], "-ESB", script(layout, "repro_list.py"), file}, Dir: layout.Root, Write: write}
}

func (a audit) declared(file string, t listedTest, why plugins.Reason) plugins.Declared {
	return plugins.Declared{
		Test: file + "::" + t.ID, Unit: unitOf(a.turn.Project.Dir), Where: fmt.Sprintf("%s:%d", cmp.Or(t.Home, file), t.Line),
		Shadowed: t.Fault == shadowed || t.Fault == "nested", Why: why,
	}
}

// fromSource is for a run whose collection was not seen. It leaves out whatever only that could confirm.
func (a audit) fromSource(found listing) (inventory plugins.Inventory) {
	subject, absent := a.turn.Subject, a.whyAbsent()
	if inventory.UniqueNames = subject.Launch == nil; subject.Launch == nil && !subject.Existing {
		inventory.Reports = []string{plugins.Literal(spareReport(a.turn.Layout))}
	}
	for _, file := range found.Files {
		fileWhy, out := a.expected.leavesOut(file.Name, found)
		maybe := !out && ignores(found.Ignored, file.Name)
		if maybe {
			fileWhy, out = plugins.OnPurpose("collect_ignore", "a conftest.py may keep pytest from the file"), true
		}
		if file.Error != "" && !fileWhy.OnPurpose {
			inventory.Unread = append(inventory.Unread, file.Name+": "+file.Error)
		}
		maySkip := slices.ContainsFunc(found.Skipping, func(part string) bool { return holds(part, file.Name) })
		modules := a.moduleNames(file.Name)
		for _, t := range file.Tests {
			name := file.Name + "::" + t.ID
			if t.Unsure || !a.wants(name) || out && t.Fault == "file" || t.Wrapped && t.Fault == "" && subject.Launch != nil {
				continue
			}
			why, filtered := a.expected.filtersOut(name, t.Marks)
			switch {
			case out && (!maybe || t.Fault == ""): // a fault within the file is one wherever the file runs
				why = fileWhy
			case filtered:
			case t.Fault != "":
				why = faultOf(t.Fault, t.Marks)
			case maySkip:
				why = skippedModule
			default:
				why = cmp.Or(a.mayLeaveOut(t, found), absent)
			}
			d := a.declared(file.Name, t, why)
			d.Spellings = spellings(d.Test, modules, t, file.Grouped)
			inventory.Tests = append(inventory.Tests, d)
		}
	}
	return inventory
}

// mayLeaveOut names what could keep a test from running in ways that the source does not show.
// Reports may well be incomplete, so with them the test itself must give grounds for that.
func (a audit) mayLeaveOut(t listedTest, found listing) (why plugins.Reason) {
	launch, filtered := a.turn.Subject.Launch, a.expected.filtered()
	switch {
	case a.unseen:
	case filtered.Name != "" && (launch != nil || found.Marking || t.Wrapped || slices.Contains(t.Marks, "parametrize")):
		return filtered
	case len(found.Hooks) > 0 && (launch != nil || len(t.Marks) > 0):
		return plugins.OnPurpose("hook", "a hook in "+found.Hooks[0]+" may take the test out")
	case launch != nil && len(launch.TestArgs) > 0:
		return plugins.OnPurpose("--test-arg", "an option may take the test out")
	}
	return why
}

// whyAbsent is the reason of a test that pytest should have collected.
func (a audit) whyAbsent() plugins.Reason {
	switch {
	case a.unseen:
		return plugins.Reason{
			Name: "no pytest", Detail: "the command did not start pytest, or started it without repro's variables",
			Mend: "Let PYTHONPATH and REPRO_PYTEST_* reach pytest, or write a report with --junitxml and pass it to --reports.",
		}
	case a.turn.Subject.Launch != nil:
		return plugins.Reason{Name: "not run", Detail: "pytest did not collect the test, or stopped before it", Mend: "Run `repro audit`, which sees what pytest collects."}
	}
	return plugins.Reason{
		Name: "not reported", Detail: "no report of pytest's has the test",
		Mend: "Pass every report of the run, or use `repro audit -- pytest …`, which sees filters and what pytest collects.",
	}
}

// moduleNames lists how --junitxml may spell a file, which depends on the root that pytest chose.
func (a audit) moduleNames(file string) (names []string) {
	if a.turn.Subject.Launch != nil {
		return nil
	}
	dir := a.turn.Project.Dir
	for _, root := range plugins.Set([]string{".", dir, a.index.config(dir).home, a.index.config(path.Dir(file)).home}) {
		if root == path.Dir(file) && root != dir && a.index.settingsIn(root) == nil {
			continue
		}
		names = append(names, strings.ReplaceAll(strings.TrimSuffix(relative(root, file), ".py"), "/", "."))
	}
	return names
}

// spellings covers JUnit reports if there are modules, and else receipts.
func spellings(test string, modules []string, t listedTest, grouped bool) (all []plugins.Spelling) {
	if len(modules) == 0 && grouped {
		return []plugins.Spelling{{Name: test + "@", Prefix: true}}
	}
	classes, name := "", t.ID
	if function, _, _ := strings.Cut(t.ID, "["); strings.Contains(function, "::") {
		at := strings.LastIndex(function, "::")
		classes, name = "."+strings.ReplaceAll(t.ID[:at], "::", "."), t.ID[at+2:]
	}
	for _, module := range modules {
		class := module + classes
		all = append(all, plugins.Spelling{Class: class, Name: name}, plugins.Spelling{Class: class, Name: name + "[", Prefix: true})
		if grouped {
			all = append(all, plugins.Spelling{Class: class, Name: name + "@", Prefix: true})
		}
		if t.Wrapped {
			all = append(all, plugins.Spelling{Class: class, Name: name + "_", Prefix: true})
		}
	}
	return all
}
