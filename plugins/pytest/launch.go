package pytest

import (
	"context"
	"path"
	"slices"
	"strings"
	"syscall"

	"repro/plugins"
	"repro/plugins/receipts"
	"repro/profiles"
)

const hashSeed = "PYTHONHASHSEED=" + plugins.SeedPlaceholder

// An arrangement tells repro_plugin.py what to run.
type arrangement struct {
	Root    string   `json:"root"`
	Tests   []string `json:"tests"`
	Only    []string `json:"only"`    // folders, files, classes and tests; none means all that is collected
	Partial bool     `json:"partial"` // it is less than the whole suite
	Scope   string   `json:"scope"`
	Shuffle bool     `json:"shuffle"`
	Repeat  int      `json:"repeat"`
}

// Launch implements plugins.Driver.
func (Driver) Launch(_ context.Context, request plugins.LaunchRequest) ([]plugins.Process, error) {
	if len(request.Built.Failures) > 0 {
		return nil, nil
	}
	t, err := plugins.Unpack[template](request.Built.Template)
	if err != nil {
		return nil, err
	}
	f, err := plugins.Unpack[filter](request.Project.Filter)
	if err != nil {
		return nil, err
	}
	layout, profile, dir := request.Layout, request.Profile, request.Project.Dir
	argv := func(a arrangement, targets []string) []string {
		words := []string{t.Python, script(layout, "repro_launch.py"), "--repro-seed=" + plugins.SeedPlaceholder}
		for _, piece := range plugins.Pieces(string(plugins.Pack(a))) {
			words = append(words, "--repro-plan="+piece)
		}
		return slices.Concat(words, f.arguments(dir, targets), plugins.SplitFlags(request.TestArgs...))
	}
	whole := slices.Contains(f.Parts, dir)
	a := arrangement{Root: layout.Root, Tests: f.Tests, Partial: !whole, Scope: profiles.ScopePackage, Repeat: 1}
	p := plugins.Process{
		Unit: unitOf(dir), Program: t.Python, Marker: receipts.Marker, Begins: receipts.Begins, HideMarked: true, DumpSignal: int(syscall.SIGQUIT), Expect: f.Tests,
	}
	c, targets := parseContext{Unit: p.Unit, Root: layout.Root}, slices.Concat(f.Parts, f.Tests)
	if len(f.Tests) > 0 {
		p.Survey, c.Named = argv(a, f.Tests), targets
	}
	switch {
	case len(f.Tests) > 0 && profile.Scope == profiles.ScopePackage:
		targets = append(targets, f.Around...)
	case len(f.Tests) > 0:
		a.Scope = profiles.ScopeTest
		fallthrough
	default:
		if !whole {
			a.Only = targets
		}
	}
	a.Shuffle, a.Repeat = profile.Order == profiles.OrderShuffle, max(1, profile.Repeat)
	p.Command, p.Context = plugins.Command{Argv: argv(a, targets), Dir: path.Join(layout.Root, dir), Env: t.Env}, plugins.Pack(c)
	if _, set := profile.Env["PYTHONHASHSEED"]; !set {
		p.Env = append(p.Env, hashSeed)
	}
	return []plugins.Process{p}, nil
}

// arguments lists the files and folders that hold targets, and leaves out nested projects. It gives no node id,
// because pytest takes one that it cannot find for bad usage, and runs nothing.
func (f filter) arguments(project string, targets []string) (args []string) {
	for _, nested := range f.Nested {
		args = append(args, "--ignore="+relative(project, nested))
	}
	var places []string
	for _, target := range targets {
		file, _, _ := strings.Cut(target, "::")
		places = append(places, file)
	}
	if places = plugins.Set(places); len(f.Tests) == 0 && slices.Equal(places, []string{project}) {
		return args // so that testpaths applies
	}
	for _, place := range places {
		// Versions of pytest differ in what they make of arguments that overlap.
		inFolder := slices.ContainsFunc(places, func(other string) bool { return other != place && plugins.Within(other, place) })
		if !inFolder || path.Ext(place) != "" && slices.Contains(f.Around, place) {
			args = append(args, "./"+relative(project, place))
		}
	}
	return args
}
