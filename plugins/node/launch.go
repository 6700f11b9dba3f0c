package node

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"repro/plugins"
	"repro/plugins/receipts"
	"repro/profiles"
)

// A plan tells the scripts inside the runner what to do. See js/receipts.cjs.
type plan struct {
	Root   string   `json:"root"`
	Paths  []string `json:"paths"`
	Others []string `json:"others"`
	Tests  []string `json:"-"`      // in variables of their own, as they may not fit in one
	Pieces int      `json:"pieces"` // how many of those
	Scope  string   `json:"scope"`
	Order  string   `json:"order"`
	Repeat int      `json:"repeat"`
	Seed   string   `json:"seed"`
	// Wrappers counts the processes between supervise.sh and the runner.
	Wrappers int    `json:"wrappers"`
	Task     string `json:"task,omitempty"`
}

type launcher struct {
	Driver
	template
	selection
	layout plugins.Layout
}

func (d Driver) unit(dir string) string {
	if dir == "." {
		return d.Name
	}
	return d.Name + " in " + dir
}

// Launch implements plugins.Driver. Each chosen suite is one process.
func (d Driver) Launch(_ context.Context, request plugins.LaunchRequest) (processes []plugins.Process, err error) {
	l := launcher{Driver: d, layout: request.Layout}
	if l.template, err = plugins.Unpack[template](request.Built.Template); err != nil {
		return nil, err
	}
	if l.selection, err = plugins.Unpack[selection](request.Project.Selection); err != nil {
		return nil, err
	}
	chosen, err := plugins.Unpack[map[string]choice](request.Project.Filter)
	if err != nil {
		return nil, err
	}
	for i, tool := range l.Tools {
		dir := l.Suites[i].Dir
		c, ok := chosen[dir]
		if !ok {
			continue
		}
		if tool.Program == "" {
			return nil, fmt.Errorf("%s is not installed for %s\nAdd it to that package's devDependencies", d.Name, dir)
		}
		p := plan{Paths: c.Paths, Tests: c.Tests, Scope: profiles.ScopePackage, Order: request.Profile.Order, Repeat: request.Profile.Repeat, Seed: plugins.SeedPlaceholder}
		process := plugins.Process{
			Unit: d.unit(dir), Program: l.Node, Marker: receipts.Marker, Begins: receipts.Begins, HideMarked: true, DumpSignal: int(syscall.SIGQUIT), Expect: c.Tests,
			Context: plugins.Pack(parseContext{Unit: d.unit(dir), Root: l.layout.Root, Tests: c.Tests}),
		}
		if len(c.Tests) > 0 {
			p.Scope = cmp.Or(request.Profile.Scope, profiles.ScopeTest)
			process.Survey = l.command(i, plan{Paths: c.Paths, Task: "survey"}, request.TestArgs).Argv
		}
		process.Command = l.command(i, p, request.TestArgs)
		processes = append(processes, process)
	}
	return processes, nil
}

// command starts the runner of the i-th suite, under supervise.sh.
func (l launcher) command(i int, p plan, testArgs []string) plugins.Command {
	s, dir := l.Suites[i], scriptsDir(l.layout)
	absolute := func(names []string) []string {
		paths := []string{}
		for _, name := range plugins.Set(names) {
			paths = append(paths, path.Join(l.layout.Root, name))
		}
		return paths
	}
	p.Root, p.Paths, p.Others = l.layout.Root, absolute(p.Paths), absolute(s.Others)
	env := l.env(l.layout, l.Install, s.Dir, s.Env)
	for _, piece := range plugins.Pieces(string(plugins.Pack(p.Tests))) {
		env = append(env, fmt.Sprintf("__REPRO_TESTS_%d=%s", p.Pieces, piece))
		p.Pieces++
	}
	for _, word := range l.start(s, "") {
		if slices.Contains(wrappers, word) {
			p.Wrappers++
		}
	}
	p.Order, p.Repeat = cmp.Or(p.Order, profiles.OrderDeclared), max(1, p.Repeat)

	run := Run{Major: major(l.Tools[i].Version), Warm: p.Task == "warm", Paths: p.Paths, Scripts: dir}
	if run.Flags, run.Filters = l.sortArgs(slices.Concat(s.Args, testArgs)); len(p.Paths) > 0 {
		run.Filters = nil
	}
	if l.layout.Deps != "" {
		run.Cache = cacheDir(l.layout)
	}
	argv := []string{"sh", path.Join(dir, "supervise.sh"), string(plugins.Pack(p))}
	return plugins.Command{
		Argv: slices.Concat(argv, l.start(s, l.Tools[i].Program, "--trace-sigint", "--require="+path.Join(dir, "preload.cjs")), l.Args(run)),
		Dir:  path.Join(l.layout.Root, s.Dir), Env: env,
	}
}

// start returns the words that start a suite's runner. Plug'n'Play puts no wrapper on PATH.
func (t template) start(s suite, program string, nodeFlags ...string) []string {
	if len(t.Loaders) > 0 {
		s.Wrapper = nil
	}
	return slices.Concat(s.Wrapper, []string{t.Node}, nodeFlags, s.NodeFlags, []string{program})
}

// env is what a package manager would give a script of pkg that sets own.
func (t template) env(layout plugins.Layout, in install, pkg string, own []string) []string {
	env := []string{in.searchPath(layout, pkg)}
	if layout.Deps != "" {
		env = slices.Concat(env, in.env(layout, true), []string{"npm_config_offline=true"})
	}
	if env = append(env, own...); len(t.Loaders) == 0 {
		return env
	}
	var options []string
	for _, file := range t.Loaders {
		if path.Ext(file) == ".mjs" {
			options = append(options, "--experimental-loader", (&url.URL{Scheme: "file", Path: file}).String())
		} else {
			options = append(options, "--require", strconv.Quote(file))
		}
	}
	for _, pair := range own {
		if value, ok := strings.CutPrefix(pair, "NODE_OPTIONS="); ok {
			options = append(options, value)
		}
	}
	return append(env, "NODE_OPTIONS="+strings.Join(options, " "))
}
