package maven

import (
	"path"
	"slices"

	"repro/plugins"
)

// An output is where a module's build writes. A list of them is in the reactor's order.
type output struct{ Basedir, Target, TestClasses string }

// withoutStale has a rebuild first remove all that its edits may affect, since Maven's own tracking misses some.
func withoutStale(turn plugins.Turn, run *plugins.Command) (*plugins.Command, error) {
	if len(turn.Edited) == 0 {
		return run, nil
	}
	base, err := plugins.Unpack[template](turn.Base)
	run.Argv = slices.Concat([]string{"sh", "-c", `while [ "$1" != -- ]; do rm -rf "$1" || exit; shift; done; shift; exec "$@"`, "sh"},
		stale(base.Outputs, turn.Layout.Root, turn.Edited), []string{"--"}, run.Argv)
	return run, err
}

// stale lists the outputs of the first module that was edited, and of each that follows it.
func stale(outputs []output, root string, edited []string) (dirs []string) {
	first, onlyTests := len(outputs), true
	for _, file := range edited {
		in := func(o output, dir string) bool {
			return plugins.Within(path.Join(o.Basedir, dir), path.Join(root, file))
		}
		at := slices.IndexFunc(outputs, func(o output) bool { return in(o, "src") })
		isTest := at >= 0 && in(outputs[at], "src/test")
		if at < first {
			first, onlyTests = at, isTest
		} else if at == first {
			onlyTests = onlyTests && isTest
		}
	}
	for _, o := range outputs[max(0, first):] { // any module may read a file that is of none
		if onlyTests && o.Basedir == outputs[first].Basedir {
			dirs = append(dirs, o.TestClasses, path.Join(o.Target, "generated-test-sources"))
		} else {
			dirs = append(dirs, o.Target)
		}
	}
	return dirs
}

// contained reports whether the module writes to a folder of its own, apart from its sources.
func (e execution) contained() bool {
	return e.Target == path.Join(e.Basedir, "target") && plugins.Within(e.Target, e.Output) && plugins.Within(e.Target, e.TestClassesDirectory)
}
