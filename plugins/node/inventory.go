package node

import (
	"fmt"
	"path"
	"regexp"
	"strings"

	"repro/lazy"
	"repro/plugins"
	"repro/plugins/node/source"
)

// choosesFiles matches the flags of either runner that may leave files out.
var choosesFiles = lazy.MustCompile(`^(-[cpr]$|--(shard|config|root|dir|project|exclude|test-?(Path|path|Match|Regex)|(select|ignore)Projects|modulePath|findRelated|filter))`)

// An auditor lists the tests of one suite.
type auditor struct {
	Driver
	*repository
	suite   suite
	paths   []string
	subject plugins.Subject
	// watched is set if starts are records of the run that is judged, with its results.
	watched bool
	starts  []start
}

func (a auditor) addTo(inventory *plugins.Inventory) {
	results := map[string][]result{}
	for _, s := range a.starts {
		for _, r := range s.Results {
			if file := s.relative(r.File); a.suite.owns(file) && !path.IsAbs(file) {
				results[file], inventory.Cases = append(results[file], r), append(inventory.Cases, s.cases(r)...)
			}
		}
	}
	for _, f := range a.parseAll(a.Runner, a.suite.Dir) {
		standing := unreached
		for _, s := range a.starts {
			standing = max(standing, s.standingOf(f.name, a.Selects))
		}
		if len(results[f.name]) > 0 {
			standing = included
		}
		switch {
		case standing < filtered && a.isStray(a.Runner, a.suite.Dir, f):
		case f.err == nil:
			inventory.Tests = append(inventory.Tests, a.testsOf(f, standing, results[f.name])...)
		case standing == included && !a.subject.Existing: // the runner can tell what is in it
			inventory.Tests = append(inventory.Tests, a.declared(f.name, source.Test{Titles: []source.Title{source.Unknown}}, a.whyNot(f, standing, nil)))
		case standing == included || standing == missed && isTestFile(f.name):
			inventory.Unread = append(inventory.Unread, fmt.Sprintf("%s cannot be parsed: %v", f.name, f.err))
		}
	}
	inventory.Tests = append(inventory.Tests, a.idleFilters()...)
}

func (a auditor) testsOf(f *parsed, standing standing, results []result) (tests []plugins.Declared) {
	absent := a.whyNot(f, standing, results)
	focused := f.Focus != "" && standing == included
	silenced := 0
	for _, t := range f.Tests {
		why, sure := absent, !t.Unsure || standing < included && !t.Helper
		switch {
		case t.Skip != "":
			why = plugins.Reason{Name: "skipped", Detail: "it is marked " + t.Skip, OnPurpose: true}
		case focused && !t.Focused && !t.Helper:
			why, sure, silenced = focusReason(f), true, silenced+1
		}
		if sure {
			tests = append(tests, a.declared(f.name, t, why))
		}
	}
	if focused && silenced == 0 && f.Delegates { // the tests that a helper makes are silenced too
		rest := a.declared(f.name, source.Test{Titles: []source.Title{source.Unknown}}, focusReason(f))
		rest.Shadowed = true
		tests = append(tests, rest)
	}
	return tests
}

// longestName keeps clear of the length at which js/receipts.cjs cuts a name.
const longestName = 700

func (a auditor) declared(file string, t source.Test, why plugins.Reason) plugins.Declared {
	var titles []string
	for _, title := range t.Titles {
		titles = append(titles, string(title))
	}
	name := source.Title(testName(file, titles))
	d := plugins.Declared{Test: name.String(), Unit: a.unit(a.suite.Dir), Where: at(file, t.Line), Why: why}
	if len(name) > longestName {
		name = source.Title(strings.ToValidUTF8(string(name[:longestName]), "")) + source.Unknown
	}
	if s := spelling("", name); s.Prefix {
		d.Spellings = append(d.Spellings, s)
	}
	if a.subject.Existing {
		d.Shadowed = t.Skip == "todo" // jest-junit writes it as a pass
		for _, pair := range a.InJUnit(a.spellingsOf(file), titles) {
			if len(source.Title(pair[0]).Fixed()) > 1 {
				pair[0] = plugins.AnyClass
			}
			d.Spellings = append(d.Spellings, spelling(pair[0], source.Title(pair[1])))
		}
	}
	return d
}

func spelling(class string, name source.Title) plugins.Spelling {
	fixed := name.Fixed()
	s := plugins.Spelling{Class: class, Name: fixed[0], Prefix: len(fixed) > 1}
	if s.Prefix {
		for i := range fixed {
			fixed[i] = regexp.QuoteMeta(fixed[i])
		}
		s.Pattern = "(?s)^" + strings.Join(fixed, ".*") + "$"
	}
	return s
}

// spellingsOf returns a file's path from each folder that a reporter may take for the root.
func (a auditor) spellingsOf(file string) []string {
	names := []string{strings.TrimPrefix(file, a.suite.Dir+"/")}
	for _, s := range a.starts {
		for _, p := range append([]fileSettings{{Root: s.Root}}, s.Projects...) {
			if name, ok := strings.CutPrefix(path.Join(s.Repository, file), p.Root+"/"); ok {
				names = append(names, name)
			}
		}
	}
	return plugins.Set(names)
}

func at(file string, line int) string {
	if line == 0 {
		return file
	}
	return fmt.Sprint(file, ":", line)
}
