package audit

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"repro/plugins"
)

// A pool holds the receipts that no test has been given yet.
type pool struct {
	// classes lists each class's receipts, by name.
	classes  map[string][]*Receipt
	owners   map[*Receipt]*plugins.Declared
	groups   map[string]bool // those that were given out, along with their cases
	patterns map[string]*regexp.Regexp
}

func newPool(receipts []Receipt, wanted func(*Receipt) bool) *pool {
	p := &pool{classes: map[string][]*Receipt{}, owners: map[*Receipt]*plugins.Declared{}, groups: map[string]bool{}, patterns: map[string]*regexp.Regexp{}}
	for i := range receipts {
		if r := &receipts[i]; wanted(r) {
			p.classes[r.Class] = append(p.classes[r.Class], r)
		}
	}
	for _, list := range p.classes {
		sortByName(list)
	}
	return p
}

func sortByName(list []*Receipt) {
	slices.SortStableFunc(list, func(a, b *Receipt) int { return strings.Compare(a.Name, b.Name) })
}

// class returns the receipts of a class. Those of all classes are gathered only when a spelling asks for them.
func (p *pool) class(name string) []*Receipt {
	if _, known := p.classes[name]; !known && name == plugins.AnyClass {
		var all []*Receipt
		for _, class := range slices.Sorted(maps.Keys(p.classes)) {
			all = append(all, p.classes[class]...)
		}
		sortByName(all)
		p.classes[name] = all
	}
	return p.classes[name]
}

// A claim is one spelling of one test.
type claim struct {
	test int
	plugins.Spelling
}

// claims lists every spelling, in the order in which they get their pick: the
// most exact first, and tests that are expected to run before those that are not.
func claims(tests []plugins.Declared) (list []claim) {
	for i, t := range tests {
		if !t.Shadowed {
			list = append(list, claim{i, plugins.Spelling{Name: t.Test}})
			for _, s := range t.Spellings {
				list = append(list, claim{i, s})
			}
		}
	}
	order := func(c claim) [4]int {
		why := tests[c.test].Why
		var idle int
		if why.OnPurpose || why.ShowsAsSkip {
			idle = 1
		}
		if !c.Prefix {
			return [4]int{0, 0, 0, idle}
		}
		return [4]int{1, -len(c.Name), -len(c.Pattern), idle}
	}
	slices.SortFunc(list, func(a, b claim) int {
		x, y := order(a), order(b)
		return cmp.Or(slices.Compare(x[:], y[:]), a.test-b.test)
	})
	return list
}

// deal gives a receipt to each test that has none in given, where there is one.
func (p *pool) deal(tests []plugins.Declared, claims []claim, given []*Receipt) error {
	for _, c := range claims {
		if given[c.test] != nil || len(p.class(c.Class)) == 0 {
			continue
		}
		if c.Pattern != "" && p.patterns[c.Pattern] == nil {
			var err error
			if p.patterns[c.Pattern], err = regexp.Compile(c.Pattern); err != nil {
				return fmt.Errorf("the driver's spelling of %s: %w", tests[c.test].Test, err)
			}
		}
		if r := p.pick(c.Spelling, tests[c.test].Within); r != nil {
			given[c.test], p.owners[r] = r, &tests[c.test]
			if r.group {
				p.groups[r.Name] = true
			}
		}
	}
	return nil
}

// pick returns a free receipt of that spelling: one that ran, if there is one.
func (p *pool) pick(s plugins.Spelling, within string) (skip *Receipt) {
	list := p.class(s.Class)
	first, _ := slices.BinarySearchFunc(list, s.Name, func(r *Receipt, name string) int { return strings.Compare(r.Name, name) })
	for _, r := range list[first:] {
		switch {
		case r.Name != s.Name && (!s.Prefix || !strings.HasPrefix(r.Name, s.Name)):
			return skip
		case p.owners[r] != nil || s.Prefix && p.groups[r.parent]:
		case within != "" && r.Report != "" && !plugins.Within(within, r.Report):
		case s.Pattern != "" && !p.patterns[s.Pattern].MatchString(r.Name):
		case r.Status != plugins.Skipped:
			return r
		default:
			skip = cmp.Or(skip, r)
		}
	}
	return skip
}
