package gradle

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"repro/plugins"
	"repro/plugins/jvm"
)

// declare has Gradle compile the tests and describe their tasks, and then reads the classes.
func (s stage) declare() (plugins.Step, error) {
	filter, err := plugins.Unpack[jvm.Filter](s.Project.Filter)
	if err != nil {
		return plugins.Step{}, err
	}
	if s.Subject.Launch != nil {
		return s.declareBuilt(filter)
	}
	ran := s.session(filter)
	if s.Last == nil {
		return plugins.Step{Run: s.describeAfter(ran)}, nil
	}
	r, err := readingOf(*s.Last)
	if err != nil {
		return plugins.Step{}, err
	}
	var inventory plugins.Inventory
	if !r.Complete {
		if fault := faultIn(*s.Last, r); fault != "" {
			return plugins.Step{Fault: fault}, nil
		}
		for _, f := range failuresIn(string(s.Last.Log), "Gradle build "+s.Project.Dir) {
			inventory.Unread = append(inventory.Unread, "the tests could not be listed, since "+f.Unit+" failed: "+f.Message)
		}
	}
	root := realPath(s.Layout.Root)
	ran.place(r.Tasks, realPath(s.dir()))
	all, sources := census{}, sourcesIn(s.Source, s.Project.Dir)
	var suites []suite
	for _, t := range r.Tasks {
		if len(s.Tasks) > 0 && !slices.Contains(s.Tasks, t.Unit) {
			continue
		}
		one := suite{task: t, fork: t.fork(root)}
		tests, unread := testsOf(one.fork, nil, sources)
		one.tests, inventory.Unread = tests, append(inventory.Unread, unread...)
		if suites = append(suites, one); t.Reports != "" {
			inventory.Reports = append(inventory.Reports, plugins.Literal(t.Reports)+"/*.xml")
		}
		inventory.Tests = append(inventory.Tests, ran.enter(one, filter, all)...)
	}
	if len(s.Tasks) == 0 {
		inventory.Tests = append(inventory.Tests, uncompiled(r.Strays, root, filter)...)
	}
	inventory.Tests = slices.Concat(all.list(), inventory.Tests, ran.idlePatterns(suites))
	inventory.Unread = plugins.Set(inventory.Unread)
	return plugins.Step{Inventory: inventory}, nil
}

// describeAfter configures the build as the user's command did, and so uses a daemon only if that did.
func (s stage) describeAfter(ran session) *plugins.Command {
	argv := slices.Concat(ran.Program, []string{"--project-dir", s.dir(), "reproDeclare", "--continue"}, ran.Settings, plainly)
	if s.Subject.Existing {
		argv = slices.Concat(argv, s.BuildArgs, []string{"--no-daemon"})
	}
	run := s.describe("declare.gradle", plan{}, argv)
	run.Dir = path.Join(s.Layout.Root, s.Subject.Dir) // the settings may name files
	return run
}

// realPath spells a folder as Gradle does.
func realPath(dir string) string {
	resolved, _ := filepath.EvalSymlinks(dir)
	return cmp.Or(resolved, dir)
}

// A suite is a task with its tests.
type suite struct {
	task
	fork  jvm.Fork
	tests []jvm.Test
}

// testsOf lists a task's tests, each with what the task's own settings do to it. See jvm.Fork.Declare for collected.
func testsOf(fork jvm.Fork, collected map[string][]byte, sources []string) ([]jvm.Test, []string) {
	tests, unread := fork.Declare(collected)
	jvm.Locate(tests, fork.Home, sources)
	for i := range tests {
		if t := &tests[i]; t.Excluded {
			t.Why = plugins.Reason{Name: "class pattern", Detail: "left out by the task's include or exclude patterns", OnPurpose: true}
		}
	}
	return tests, unread
}

// sourcesIn lists the source files of a build, relative to the repository.
func sourcesIn(root, dir string) (files []string) {
	_ = fs.WalkDir(os.DirFS(root), dir, func(file string, entry fs.DirEntry, _ error) error { // they only say where tests are
		switch name := path.Base(file); {
		case entry == nil || file == dir:
		case !entry.IsDir() && jvm.IsTestSource(file):
			files = append(files, file)
		case entry.IsDir() && (name[0] == '.' || name == "node_modules" || name == "build" && !strings.Contains("/"+file, "/src/")):
			return fs.SkipDir
		}
		return nil
	})
	return files
}

// targets reports whether the target holds a test of the module at home.
func targets(filter jvm.Filter, home string, t jvm.Test) bool {
	return slices.ContainsFunc(filter.Folders, func(folder string) bool { return plugins.Within(folder, home) }) ||
		slices.ContainsFunc(filter.Picks, func(p jvm.Pick) bool {
			return plugins.Within(home, p.File) && (t.Root == p.Class || strings.HasPrefix(t.Root, p.Class+"$"))
		})
}

// uncompiled declares each file of tests that no source set holds. With no class, the file stands for them.
func uncompiled(strays []string, root string, filter jvm.Filter) (files []plugins.Declared) {
	for _, stray := range plugins.Set(strays) {
		file, _ := filepath.Rel(root, stray)
		if slices.ContainsFunc(filter.Folders, func(folder string) bool { return plugins.Within(folder, file) }) {
			files = append(files, plugins.Declared{Test: file, Unit: moduleOf(file), Where: file, Why: plugins.Reason{
				Name: "no source set", Detail: "no source set holds the file, so Gradle never compiles it",
				Mend: "Move it to a folder of a source set, or apply the plugin for its language.",
			}})
		}
	}
	return files
}
