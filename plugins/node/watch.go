package node

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"repro/plugins"
)

func watchScript(layout plugins.Layout) string { return path.Join(scriptsDir(layout), "watch.cjs") }

func startFiles(layout plugins.Layout) []string {
	return []string{plugins.Literal(layout.Out) + "/start-*.json"}
}

// watchVariable tells js/watch.cjs where to write.
func (d Driver) watchVariable(layout plugins.Layout) string {
	return fmt.Sprintf("__REPRO_WATCH_%s_%.4x=%s", d.Name, sha256.Sum256([]byte(layout.Out)), layout.Out)
}

// watchEnv makes each start of the runner leave a record, however it comes about.
func (d Driver) watchEnv(layout plugins.Layout) []string {
	options := strings.TrimSpace(os.Getenv("NODE_OPTIONS") + " --require " + strconv.Quote(watchScript(layout)))
	return []string{d.watchVariable(layout), "NODE_OPTIONS=" + options, "PATH=" + path.Join(layout.Out, "bin") + ":$PATH"}
}

// writeWatcher puts the scripts in place. A Command cannot write a program.
func (d Driver) writeWatcher(layout plugins.Layout) error {
	files := written(layout, scripts, d.Scripts)
	files[path.Join(layout.Out, "bin/node")] = files[path.Join(scriptsDir(layout), "node.sh")]
	for name, text := range files {
		if err := errors.Join(os.MkdirAll(path.Dir(name), 0o755), os.WriteFile(name, []byte(text), 0o755)); err != nil {
			return err
		}
	}
	return nil
}

func (d Driver) watch(turn plugins.Turn, sel selection) (plugins.Step, error) {
	chosen, err := plugins.Unpack[map[string]choice](turn.Project.Filter)
	if err != nil {
		return plugins.Step{}, err
	}
	if in := sel.Install; len(turn.Subject.Argv) == 0 && !in.Empty && !installed(turn.Source, in.Dir) {
		return plugins.Step{Fault: fmt.Sprintf("the dependencies of %s are not installed\nRun `%s install`", path.Join(in.Dir, manifestName), in.program())}, nil
	}
	watching := plugins.Watching{Env: d.watchEnv(turn.Layout)}
	for _, s := range sel.Suites {
		if c, ok := chosen[s.Dir]; ok {
			repo := newRepository(plugins.Query{Root: turn.Source, Files: c.Files})
			_, level := repo.usage(s.Dir, d.Name)
			watching.Usual = append(watching.Usual, d.usual(turn.Layout, sel.Install, s, c.Paths, level == tested))
		}
	}
	return plugins.Step{Watching: watching}, d.writeWatcher(turn.Layout)
}

// usual runs the test script. It starts the runner itself for a part of the suite, or if the script would wait for changes.
func (d Driver) usual(layout plugins.Layout, in install, s suite, paths []string, scripted bool) plugins.Command {
	c := plugins.Command{Dir: path.Join(layout.Root, s.Dir)}
	waits := slices.ContainsFunc(s.Args, func(arg string) bool { return strings.HasPrefix(arg, "--watch") || arg == "watch" || arg == "--ui" })
	switch {
	case !scripted || waits || len(paths) > 0:
		flags, filters := d.sortArgs(s.Args)
		if len(paths) > 0 {
			filters = nil
			for _, name := range paths {
				filters = append(filters, path.Join(layout.Root, name))
			}
		}
		c.Argv = slices.Concat(d.starter(in, s), d.Once, filters, flags)
	case in.Manager == berry:
		c.Argv = []string{yarn, "test"}
	default: // npm comes with Node, and runs a script whoever installed the dependencies
		c.Argv = append(in.forNpm(), npm, "test")
	}
	return c
}

// starter starts the installed runner on the host, with the variables of the test script.
func (d Driver) starter(in install, s suite) []string {
	argv := append(in.forNpm(), "npx", "--no-install")
	if in.Manager == berry {
		argv = []string{yarn}
	}
	argv = slices.Concat(argv, s.Wrapper, []string{d.Name})
	own := slices.DeleteFunc(slices.Clone(s.Env), func(pair string) bool {
		return strings.HasPrefix(pair, "npm_") || strings.HasPrefix(pair, "PATH=")
	})
	if len(s.NodeFlags) > 0 {
		own = append(own, "NODE_OPTIONS="+strings.Join(s.NodeFlags, " "))
	}
	if len(own) == 0 {
		return argv
	}
	return slices.Concat([]string{"env"}, own, argv)
}

// settingsCommand starts the runner, which ends as soon as it has read its configuration.
func (d Driver) settingsCommand(layout plugins.Layout, s suite, program, testArgs []string) *plugins.Command {
	flags, filters := d.sortArgs(slices.Concat(s.Args, testArgs))
	return &plugins.Command{
		Argv: slices.Concat(program, d.Once, filters, flags), Dir: path.Join(layout.Root, s.Dir),
		Env: []string{d.watchVariable(layout), "__REPRO_SETTINGS_ONLY=1"}, Collect: startFiles(layout),
	}
}
