package jvm

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"repro/lazy"
	"repro/plugins"
)

const generatorParameter = "junit.jupiter.displayname.generator.default"

func simpleName(class string) string { return class[strings.LastIndexAny(class, ".$")+1:] }

// spellings lists what Surefire, Gradle and the JUnit console call a test in their XML.
func (d discovery) spellings(m candidate, t Test) (all []plugins.Spelling) {
	classes := []string{t.Class}
	// A prefix covers the parameters' types and the index of a case.
	names := []plugins.Spelling{{Name: m.Name}, {Name: m.Name + "(", Prefix: true}, {Name: m.Name + "[", Prefix: true}}
	// A name that says nothing of the method must not lend a receipt to a test that cannot run.
	loose := t.Why.Name == "" || t.Why.OnPurpose
	switch {
	case t.Kind == KindJupiter:
		if !loose { // the prefixes would match an overload
			names = names[:1]
		}
		names = append(names, d.jupiterNames(m, loose)...)
		classes = append(classes, d.classNames(m.in)...)
	case t.Kind == KindTestNG || m.in.inherited.has(runWith): // a runner may decorate the name
		names = append(names, plugins.Spelling{Name: m.Name + " ", Prefix: true})
		if loose && t.Kind != KindTestNG && !strings.HasPrefix(m.in.inherited.text(runWith, "value"), "org.junit.") {
			names = append(names, plugins.Spelling{Prefix: true, Pattern: `\b` + regexp.QuoteMeta(m.Name) + `(\b|_)`})
			if m.Descriptor != "()V" {
				names = append(names, plugins.Spelling{Prefix: true})
			}
		}
	}
	for _, class := range plugins.Set(classes) {
		for _, name := range names {
			if name.Class = class; !slices.Contains(all, name) {
				all = append(all, name)
			}
		}
	}
	return all
}

func (d discovery) generatorOf(s *scope) string {
	if s.around().has(jupiter + "IndicativeSentencesGeneration") {
		return "IndicativeSentences"
	}
	return simpleName(cmp.Or(s.around().text(jupiter+"DisplayNameGeneration", "value"), d.generator, "Standard"))
}

// classNames lists the display names that some releases of Surefire, and its phrased reports, give in place of a class's name.
func (d discovery) classNames(s *scope) (names []string) {
	own := simpleName(s.Name)
	if d.generatorOf(s) == "ReplaceUnderscores" {
		own = strings.ReplaceAll(own, "_", " ")
	}
	if own = cmp.Or(strings.TrimSpace(s.own.text(jupiter+"DisplayName", "value")), own); own != simpleName(s.Name) || s.outer != nil {
		names = append(names, own)
	}
	if s.outer != nil {
		for _, outer := range append(d.classNames(s.outer), s.outer.Name, simpleName(s.outer.Name)) {
			names = append(names, outer+" "+own)
		}
	}
	return names
}

func (d discovery) jupiterNames(m candidate, loose bool) (names []plugins.Spelling) {
	types, _ := m.Signature()
	for i := range types {
		types[i] = simpleName(types[i])
	}
	list := strings.Join(types, ", ")
	names = []plugins.Spelling{{Name: m.Name + "(" + list + ")"}}
	if list != "" { // these tell overloads apart; older Surefires write braces
		names = append(names, plugins.Spelling{Name: m.Name + "(" + list + ")", Prefix: true}, plugins.Spelling{Name: m.Name + "{" + list + "}", Prefix: true})
	}
	display, generator := strings.TrimSpace(m.marks.text(jupiter+"DisplayName", "value")), d.generatorOf(m.in)
	words := strings.ReplaceAll(m.Name, "_", " ")
	switch {
	case generator == "IndicativeSentences" && display == "":
		names = append(names, plugins.Spelling{Prefix: true, Pattern: `(` + regexp.QuoteMeta(m.Name) + `|` + regexp.QuoteMeta(words) + `)( ?\(.*)?$`})
	case display != "" || generator == "Standard":
	case generator == "Simple" || generator == "ReplaceUnderscores":
		if display = m.Name; generator == "ReplaceUnderscores" {
			display = words
		}
		if list != "" {
			display += " (" + list + ")"
		}
	case loose: // the project's own generator
		names = append(names, plugins.Spelling{Prefix: true})
	}
	hasCases := m.marks.has(factory, template, repeated, parameterized)
	if display != "" {
		names = append(names, plugins.Spelling{Name: display, Prefix: hasCases})
	}
	if hasCases && loose {
		names = append(names, m.caseName(cmp.Or(display, m.Name+"("+list+")")))
	}
	return names
}

var placeholder = lazy.MustCompile(`\{[^}]*\}|'+|\s+`)

// caseName matches the display name of one case, which is all that Gradle writes.
func (m candidate) caseName(display string) plugins.Spelling {
	format := cmp.Or(m.marks.text(parameterized, "name"), m.marks.text(repeated, "name"))
	if format == "" && m.marks.has(repeated) {
		format = "repetition {currentRepetition} of {totalRepetitions}"
	}
	if format == "" && m.marks.has(parameterized) {
		format = "[{index}] {arguments}"
	}
	format = strings.TrimSpace(strings.ReplaceAll(format, "{displayName}", display))
	fixed := placeholder().Split(format, -1)
	for i := range fixed {
		fixed[i] = regexp.QuoteMeta(fixed[i])
	}
	return plugins.Spelling{Name: format[:strings.IndexAny(format+"{", "{'")], Prefix: true, Pattern: "(?s)" + strings.Join(fixed, ".*")}
}
