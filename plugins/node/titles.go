package node

import (
	"regexp"
	"slices"
	"strings"

	"repro/lazy"
)

const separator = " > "

var (
	// titleCall finds it("…"), describe.skip("…") and the second call of test.each(…)("…").
	titleCall = lazy.MustCompile(`(?:\b(?:[xf]?(?:it|describe)|x?test|suite)(?:\.\w+)*|[)` + "`" + `])\(\s*` +
		`("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|` + "`(?:[^`\\\\]|\\\\.)*`)")
	escape      = lazy.MustCompile(`\\(.)`)
	placeholder = lazy.MustCompile(`%[psdifjoO#$]|\$\{[^}]*\}|\$[\w.#]+`)
)

// titlesIn returns the titles of tests and groups, as a source file writes them.
func titlesIn(source string) (titles []string) {
	for _, m := range titleCall().FindAllStringSubmatch(source, -1) {
		titles = append(titles, escape().ReplaceAllString(m[1][1:len(m[1])-1], "$1"))
	}
	return titles
}

// spells reports whether a name is made of the titles, joined as reports or as -t join them.
func spells(titles []string, name string) bool {
	return slices.ContainsFunc(titles, func(title string) bool {
		rest, ok := strings.CutPrefix(name, title)
		return ok && (rest == "" || rest[0] == ' ' && spells(titles, strings.TrimPrefix(rest[1:], "> ")))
	})
}

// mightSpell is spells for titles that are computed. It goes by the last one alone.
func mightSpell(titles []string, name string) bool {
	return slices.ContainsFunc(titles, func(title string) bool {
		fixed := placeholder().Split(title, -1)
		if len(strings.TrimSpace(strings.Join(fixed, ""))) < 3 { // it would match any name
			return false
		}
		for i := range fixed {
			fixed[i] = regexp.QuoteMeta(fixed[i])
		}
		ok, _ := regexp.MatchString(`(?s)(^| > )`+strings.Join(fixed, ".*")+"$", name)
		return ok
	})
}
