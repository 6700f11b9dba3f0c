package pytest

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"strings"

	"repro/plugins"
)

func recordsDir(layout plugins.Layout) string { return path.Join(layout.Out, "records") }

// spareReport is where pytest reports if repro_watch.py, which calls that off, was not loaded.
func spareReport(layout plugins.Layout) string {
	return path.Join(layout.Out, "repro-spare-report.xml")
}

// watch offers repro_watch.py as an installed plugin. PYTEST_PLUGINS would
// break a command that sets a PYTHONPATH of its own.
func watch(turn plugins.Turn) (plugins.Step, error) {
	layout, python, dir := turn.Layout, turn.Toolchain.Settings["python"], turn.Project.Dir
	if turn.Last == nil {
		run := &plugins.Command{Dir: path.Join(layout.Root, dir), Write: scripts(layout, "repro_watch.py", "repro_receipts.py")}
		run.Write[script(layout, "repro_watch-1.dist-info/METADATA")] = "Metadata-Version: 2.1\nName: repro-watch\nVersion: 1\n"
		run.Write[script(layout, "repro_watch-1.dist-info/entry_points.txt")] = "[pytest11]\nrepro_watch = repro_watch\n"
		run.Write[path.Join(recordsDir(layout), "made")] = ""
		if len(turn.Subject.Argv) == 0 {
			run.Argv = []string{python, "-c", findPytest}
		}
		return plugins.Step{Run: run}, nil
	}
	if last := turn.Last; last.Failed() {
		return plugins.Step{Fault: last.Ending(last.StartErr+string(last.Log)) + "\nActivate the environment that you test in, or give your own command after --"}, nil
	}
	f, err := plugins.Unpack[filter](turn.Project.Filter)
	if err != nil {
		return plugins.Step{}, err
	}
	env := []string{
		"PYTHONPATH=" + strings.TrimPrefix(os.Getenv("PYTHONPATH")+":"+script(layout, ""), ":"),
		"REPRO_PYTEST_ROOT=" + layout.Root,
		fmt.Sprintf("REPRO_PYTEST_WATCH_%.6X=%s", sha256.Sum256([]byte(dir)), recordsDir(layout)),
	}
	// It must not displace a report that the user asks for. Their command line outranks it.
	given := os.Getenv("PYTEST_ADDOPTS")
	if !strings.Contains(fmt.Sprint(given, newIndex(layout.Root, nil).config(dir).addopts, turn.Subject.Argv), "junit") {
		spare := "--junitxml='" + strings.ReplaceAll(spareReport(layout), "'", `'"'"'`) + "'"
		env = append(env, "REPRO_PYTEST_SPARE="+spare, "PYTEST_ADDOPTS="+strings.TrimSpace(given+" "+spare))
	}
	usual := plugins.Command{
		Argv: append([]string{python, "-m", "pytest"}, f.arguments(dir, f.Parts)...),
		Dir:  path.Join(layout.Root, dir), Env: []string{"PATH=" + path.Dir(python) + ":$PATH"},
	}
	return plugins.Step{Watching: plugins.Watching{Usual: []plugins.Command{usual}, Env: env}}, nil
}
