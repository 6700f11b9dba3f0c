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
	*plugins.Spelling
}

// claims lists the spellings that the pool may have, in the order in which they get their
// pick: the most exact first, and tests that are expected to run before those that are not.
func (p *pool) claims(tests []plugins.Declared) (list []claim) {
	for i, t := range tests {
		if !t.Shadowed && len(p.classes[""]) > 0 {
			list = append(list, claim{i, &plugins.Spelling{Name: t.Test}})
		}
		for j, s := range t.Spellings {
			if !t.Shadowed && len(p.class(s.Class)) > 0 {
				list = append(list, claim{i, &t.Spellings[j]})
			}
		}
	}
	order := func(c claim) (key [5]int) {
		if c.Prefix {
			key = [5]int{1, -len(c.Name), -len(c.Pattern)}
		}
		if why := &tests[c.test].Why; why.OnPurpose || why.ShowsAsSkip {
			key[3] = 1
		}
		key[4] = c.test
		return key
	}
	slices.SortFunc(list, func(a, b claim) int {
		x, y := order(a), order(b)
		return slices.Compare(x[:], y[:])
	})
	return list
}

// deal gives a receipt to each test that has none in given, where there is one.
func (p *pool) deal(tests []plugins.Declared, given []*Receipt) error {
	for _, c := range p.claims(tests) {
		if given[c.test] != nil {
			continue
		}
		if c.Pattern != "" && p.patterns[c.Pattern] == nil {
			var err error
			if p.patterns[c.Pattern], err = regexp.Compile(c.Pattern); err != nil {
				return fmt.Errorf("the driver's spelling of %s: %w", tests[c.test].Test, err)
			}
		}
		if r := p.pick(*c.Spelling, tests[c.test].Within); r != nil {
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
