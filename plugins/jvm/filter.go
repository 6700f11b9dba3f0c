package jvm

import (
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"repro/plugins"
)

// A Filter is what the targets mean in one build. Pack it into Project.Filter.
type Filter struct {
	Folders []string // each module at or below one runs whole
	Picks   []Pick
}

// NewFilter gathers the picks of one build.
func NewFilter(picks []Pick) (f Filter) {
	for _, p := range picks {
		if p.Folder != "" && !slices.Contains(f.Folders, p.Folder) {
			f.Folders = append(f.Folders, p.Folder)
		}
		if p.Class != "" {
			f.Picks = append(f.Picks, p)
		}
	}
	return f
}

// Tests is for Project.Tests.
func (f Filter) Tests() (tests []string) {
	for _, p := range f.Picks {
		if p.Test != "" {
			tests = append(tests, p.Test)
		}
	}
	return plugins.Set(tests)
}

// A Share is the part of a Filter that falls to one fork.
type Share struct {
	Whole   bool     // all that the fork's patterns include
	Classes []string // each with all its tests
	Tests   []string
}

func (s Share) empty() bool { return !s.Whole && len(s.Classes)+len(s.Tests) == 0 }

// shares divides the filter among forks.
func (f Filter) shares(forks []Fork) []Share {
	shares := make([]Share, len(forks))
	for i, fork := range forks {
		shares[i].Whole = len(fork.Prepared.Included) > 0 &&
			slices.ContainsFunc(f.Folders, func(folder string) bool { return plugins.Within(folder, fork.Home) })
	}
	for _, p := range f.Picks {
		for _, i := range forksFor(p, forks) {
			if p.Test != "" {
				shares[i].Tests = append(shares[i].Tests, p.Test)
				continue
			}
			shares[i].Classes = append(shares[i].Classes, p.Class)
			// No framework looks for the tests of a static nested class in the class around it.
			for _, class := range forks[i].Prepared.Included {
				if strings.HasPrefix(class, p.Class+"$") {
					shares[i].Classes = append(shares[i].Classes, class)
				}
			}
		}
	}
	for i := range shares {
		shares[i].Classes, shares[i].Tests = plugins.Set(shares[i].Classes), plugins.Set(shares[i].Tests)
	}
	return shares
}

func forksFor(p Pick, forks []Fork) []int {
	var holding []int
	for i, fork := range forks {
		if has(fork.Prepared.Classes, Outermost(p.Class)) {
			holding = append(holding, i)
		}
	}
	where := func(keep func(Fork) bool) []int {
		return slices.DeleteFunc(slices.Clone(holding), func(i int) bool { return !keep(forks[i]) })
	}
	// Two modules may have a class of one name.
	if own := where(func(f Fork) bool { return plugins.Within(f.Home, p.File) }); len(own) > 0 {
		holding = own
	}
	including := where(func(f Fork) bool {
		return has(f.Prepared.Included, p.Class) || has(f.Prepared.Included, Outermost(p.Class))
	})
	if len(including) > 0 || p.Folder != "" {
		return including
	}
	willing := where(func(f Fork) bool { return f.RunsNamed })
	return willing[:min(1, len(willing))]
}

func has(sorted []string, name string) bool {
	_, ok := slices.BinarySearch(sorted, name)
	return ok
}

// patternRegexp compiles a pattern of the form %regex[…]. Java's syntax has more than Go's.
func patternRegexp(pattern string) (_ *regexp.Regexp, ok bool, err error) {
	source, ok := strings.CutPrefix(pattern, "%regex[")
	if !ok {
		return nil, false, nil
	}
	expression, err := regexp.Compile("^(?:" + strings.TrimSuffix(source, "]") + ")$")
	return expression, err == nil, err
}

// matcher reports whether a class file, relative to its folder, matches any of the patterns.
func matcher(patterns []string) func(file string) bool {
	var expressions []*regexp.Regexp
	var globs []string
	for _, pattern := range patterns {
		if expression, isRegexp, _ := patternRegexp(pattern); isRegexp {
			expressions = append(expressions, expression)
		} else if strings.HasSuffix(pattern, "/") {
			globs = append(globs, pattern+"**")
		} else {
			globs = append(globs, pattern)
		}
	}
	return func(file string) bool {
		return slices.ContainsFunc(expressions, func(e *regexp.Regexp) bool { return e.MatchString(file) }) ||
			slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, file) })
	}
}
