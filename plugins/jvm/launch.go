package jvm

import (
	"fmt"
	"slices"
	"strings"
	"syscall"

	"repro/lazy"
	"repro/plugins"
	"repro/plugins/receipts"
	"repro/profiles"
)

// A Delegate makes the process of a fork that runs through the build tool. The driver parses its output itself.
type Delegate func(Fork, Share) plugins.Process

// Launch implements a driver's Launch, for prepared forks and a Project.Filter
// that holds a Filter. delegate may be nil if no fork is Delegated.
func Launch(request plugins.LaunchRequest, forks []Fork, delegate Delegate) (processes []plugins.Process, err error) {
	filter, err := plugins.Unpack[Filter](request.Project.Filter)
	if err != nil {
		return nil, err
	}
	for _, arg := range request.TestArgs {
		if !strings.HasPrefix(arg, "-") {
			return nil, plugins.TargetError(fmt.Sprintf("test-arg: %q is not an option of the JVM, such as -Dname=value", arg))
		}
	}
	shares := filter.shares(forks)
	for i, fork := range forks {
		switch share := shares[i]; {
		case share.empty():
		case fork.Delegated != nil && request.Profile.Delay != "":
			return nil, fmt.Errorf("the tests of %s run through the build tool, which would compile its pause sites away", fork.Unit)
		case fork.Delegated != nil:
			processes = append(processes, delegate(fork, share))
		case fork.PerClass:
			for _, one := range share.byClass(fork) {
				processes = append(processes, fork.process(request, one.Share, fork.Unit+" ("+one.class+")"))
			}
		default:
			processes = append(processes, fork.process(request, share, fork.Unit))
		}
	}
	return processes, nil
}

type classShare struct {
	Share
	class string
}

// byClass divides a share for a fork that gives each class its own JVM.
func (s Share) byClass(f Fork) (parts []classShare) {
	classes := slices.Clone(s.Classes)
	if s.Whole {
		for _, class := range f.Prepared.Included {
			if class == Outermost(class) || f.Framework != Platform || !has(f.Prepared.Included, Outermost(class)) {
				classes = append(classes, class)
			}
		}
	}
	for _, class := range plugins.Set(classes) {
		parts = append(parts, classShare{Share{Classes: []string{class}}, class})
	}
	for _, test := range s.Tests {
		if last := len(parts) - 1; last >= 0 && len(parts[last].Tests) > 0 && parts[last].class == classOf(test) {
			parts[last].Tests = append(parts[last].Tests, test)
		} else {
			parts = append(parts, classShare{Share{Tests: []string{test}}, classOf(test)})
		}
	}
	return parts
}

func classOf(test string) string {
	class, _, _ := strings.Cut(test, "#")
	return class
}

func (f Fork) process(request plugins.LaunchRequest, share Share, unit string) plugins.Process {
	profile := request.Profile
	ours, theirs := slices.Clone(f.Prepared.Args), slices.Concat(f.Args, request.TestArgs)
	if slices.ContainsFunc(theirs, func(arg string) bool { return strings.HasPrefix(arg, "-XX:AOT") }) { // the JVM refuses those beside an archive
		ours = slices.DeleteFunc(ours, func(arg string) bool { return strings.HasPrefix(arg, archiveFlag) })
	}
	// The project's own arguments come later and win, as they do over a machine's locale.
	argv := slices.Concat([]string{f.Java}, LocaleArgs(profile), ours, theirs, []string{mainClass, "file=" + f.Prepared.Settings})
	for _, arg := range request.TestArgs {
		if property, ok := strings.CutPrefix(arg, "-D"); ok {
			argv = append(argv, setting("property", property)...)
		}
	}
	var around []string
	for _, test := range share.Tests {
		around = append(around, classOf(test))
	}
	p := plugins.Process{
		Unit: unit, Program: f.Java, Marker: receipts.Marker, Begins: receipts.Begins, Ends: receipts.Ends, HideMarked: true, DumpSignal: int(syscall.SIGQUIT), Expect: share.Tests,
		Context: plugins.Pack(parseContext{Unit: unit, Named: share.Tests, Classes: share.Classes, Packages: f.Prepared.Packages}),
	}
	if len(share.Tests) > 0 {
		p.Survey = slices.Concat(argv, setting("class", plugins.Set(around)...))
	}
	argv = slices.Concat(argv, setting("class", share.Classes...), setting("test", share.Tests...))
	wide := len(share.Tests) > 0 && profile.Scope == profiles.ScopePackage
	if wide {
		argv = append(argv, setting("class", plugins.Set(around)...)...)
	}
	// All that shares the JVM can pollute a test, so its "package" is the whole fork.
	if share.Whole || wide && !f.PerClass {
		argv = append(argv, "whole=true")
	}
	if profile.Order == profiles.OrderShuffle {
		argv = append(argv, "seed="+plugins.SeedPlaceholder)
	}
	p.Command = plugins.Command{Argv: append(argv, fmt.Sprint("repeat=", max(1, profile.Repeat))), Dir: f.Dir, Env: f.Env}
	if profile.Delay != "" {
		p.Argv = slices.Concat(p.Argv, setting("visitsFile", plugins.VisitsFile), setting("maxVisits", fmt.Sprint(plugins.MaxVisits)))
		p.Env = append(slices.Clip(p.Env), "REPRO_PAUSES="+plugins.RoundsPlaceholder)
	}
	return p
}

var localeName = lazy.MustCompile(`^([a-z]{2,3})(?:_([A-Z]{2}))?(?:[.@]|$)`)

// LocaleArgs gives a JVM the profile's locale, which it takes from LC_ALL only if the system has that locale installed.
func LocaleArgs(profile profiles.Profile) []string {
	m := localeName().FindStringSubmatch(profile.Locale)
	if m == nil || profile.Name == profiles.HostName {
		return nil
	}
	return []string{"-Duser.language=" + m[1], "-Duser.country=" + m[2]}
}
