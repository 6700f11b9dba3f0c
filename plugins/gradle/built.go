package gradle

import (
	"repro/plugins"
	"repro/plugins/jvm"
)

// A listing is the tests that a build compiled, by task.
type listing struct {
	Tests  map[string][]jvm.Test
	Unread []string
}

func (s stage) list(forks []jvm.Fork, classes map[string][]byte) listing {
	l, sources := listing{Tests: map[string][]jvm.Test{}}, sourcesIn(s.Source, s.Project.Dir)
	for _, fork := range forks {
		tests, unread := testsOf(fork, classes, sources)
		for i := range tests {
			tests[i].Spellings = caseSpellings(tests[i], fork.Delegated != nil)
		}
		l.Tests[fork.Unit], l.Unread = tests, plugins.Set(l.Unread, unread)
	}
	return l
}

// caseSpellings spells a test as Parse does, which has only display names from a task that runs through Gradle.
func caseSpellings(t jvm.Test, delegated bool) []plugins.Spelling {
	spellings := []plugins.Spelling{{Name: t.Test + "[", Prefix: true}}
	for _, s := range t.Spellings {
		name := s.Class + "#" + s.Name
		if !s.Prefix {
			name = jvm.TestName(s.Class, s.Name)
		}
		if delegated {
			spellings = append(spellings, plugins.Spelling{Name: name, Prefix: s.Prefix, Pattern: s.Pattern})
		}
	}
	return spellings
}

// declareBuilt declares the tests of `repro run`, which starts every task that its build described.
func (s stage) declareBuilt(filter jvm.Filter) (plugins.Step, error) {
	built, err := plugins.Unpack[template](s.Subject.Launch.Built.Template)
	all := census{}
	for _, fork := range built.Forks {
		all.add(fork, built.Listing.Tests[fork.Unit], filter, func(t jvm.Test) (plugins.Declared, standing) {
			if t.Why.OnPurpose {
				return t.Declared, leavesIt
			}
			return t.Ran(), runsIt
		})
	}
	return plugins.Step{Inventory: plugins.Inventory{Tests: all.list(), Unread: built.Listing.Unread}}, err
}
