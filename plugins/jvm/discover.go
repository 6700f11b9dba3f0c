package jvm

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"repro/plugins"
	"repro/plugins/jvm/classfile"
)

const (
	jupiter       = "org.junit.jupiter.api."
	nested        = jupiter + "Nested"
	factory       = jupiter + "TestFactory"
	repeated      = jupiter + "RepeatedTest"
	template      = jupiter + "TestTemplate"
	parameterized = "org.junit.jupiter.params.ParameterizedTest"
	runWith       = "org.junit.runner.RunWith"
	testNG        = "org.testng.annotations."
)

// A discovery finds tests as their frameworks would, and also those that the frameworks pass over.
type discovery struct {
	*classPath
	generator string // of display names, by default
}

// A scope is a concrete class, as its tests see it.
type scope struct {
	*classfile.Class
	lineage   []*classfile.Class
	own       marks // on the class itself
	inherited marks // those and its supertypes'
	outer     *scope
}

// around returns the annotations that apply through inheritance and nesting.
func (s *scope) around() marks {
	if s == nil {
		return nil
	}
	return slices.Concat(s.inherited, s.outer.around())
}

// anyOf reports whether it holds for the scope or one that encloses it.
func (s *scope) anyOf(holds func(*scope) bool) bool {
	return s != nil && (holds(s) || s.outer.anyOf(holds))
}

// A candidate is a method in a scope.
type candidate struct {
	classfile.Method
	in    *scope
	owner *classfile.Class
	marks marks
}

type found struct {
	Test
	key    string // tells overloads apart
	unsure bool   // a class that may give it tags could not be read
}

func concrete(c *classfile.Class) bool {
	// Kotlin copies the methods of an interface, with their annotations, into DefaultImpls.
	return c != nil && !c.Local && !c.Flags.Any(classfile.Abstract|classfile.Interface|classfile.Synthetic) && !strings.HasSuffix(c.Name, "$DefaultImpls")
}

func inner(c *classfile.Class) bool { return c.Outer != "" && !c.Flags.Any(classfile.Static) }

// testsOf lists the tests that selecting a class should run.
func (d discovery) testsOf(c *classfile.Class) []found {
	if !concrete(c) || inner(c) {
		return nil
	}
	return d.testsIn(c, nil, c.Name)
}

func (d discovery) testsIn(c *classfile.Class, outer *scope, root string) (tests []found) {
	s := &scope{Class: c, lineage: d.lineage(c), own: d.marks(c.Annotations), outer: outer}
	for _, ancestor := range s.lineage {
		s.inherited = append(s.inherited, d.marks(ancestor.Annotations)...)
	}
	overridden, listed := map[string]bool{}, map[string]bool{}
	for _, owner := range s.lineage {
		var bridges []string
		for _, method := range owner.Methods {
			signature, _, _ := strings.Cut(method.Name+method.Descriptor, ")")
			if method.Flags.Any(classfile.Synthetic) {
				// A bridge beside a method of its name stands for an override with other types.
				if slices.ContainsFunc(owner.Methods, func(m classfile.Method) bool { return m.Name == method.Name && !m.Flags.Any(classfile.Synthetic) }) {
					bridges = append(bridges, signature)
				}
				continue
			}
			m := candidate{method, s, owner, d.marks(method.Annotations)}
			// Only JUnit 4 runs an override that lacks the annotation.
			if kind := m.kind(); kind != "" && !listed[signature] && (!overridden[signature] || kind == KindJUnit4) {
				listed[signature] = true
				tests = append(tests, found{d.test(m, kind, root), c.Name + "#" + signature, d.unsure(m)})
			}
			overridden[signature] = true
		}
		for _, signature := range bridges {
			overridden[signature] = true
		}
	}
	for _, owner := range s.lineage {
		for _, name := range owner.Members {
			// An inner class may extend the class around it, and so inherit itself.
			if member := d.class(name); concrete(member) && inner(member) && !s.anyOf(func(s *scope) bool { return s.Class == member }) {
				if owner == c || !slices.Contains(d.lineage(member), owner) {
					tests = append(tests, d.testsIn(member, s, root)...)
				}
			}
		}
	}
	return tests
}

// kind returns "" for a method that is no test.
func (m candidate) kind() Kind {
	plain := m.Flags.Any(classfile.Public) && !m.Flags.Any(classfile.Static) && strings.HasSuffix(m.Descriptor, ")V") && !strings.HasPrefix(m.Name, "<")
	runner := m.in.inherited.text(runWith, "value")
	switch {
	case m.Flags.Any(classfile.Abstract):
		return ""
	case m.marks.has(jupiter+"Test", factory, repeated, template, parameterized):
		return KindJupiter
	case marks(m.Annotations).has("org.junit.Test", "org.junit.experimental.theories.Theory") && !m.owner.Flags.Any(classfile.Interface) && (runner != "" || !m.in.isTestCase()):
		return KindJUnit4
	case m.marks.has(testNG + "Test"):
		return KindTestNG
	case m.in.isTestCase() && runner == "":
		if m.marks.has("org.junit.Test") || plain && strings.HasPrefix(m.Name, "test") && m.Descriptor == "()V" {
			return KindJUnit3
		}
	case plain && marks(m.owner.Annotations).has(testNG+"Test") && !slices.ContainsFunc(m.marks, func(a classfile.Annotation) bool { return strings.HasPrefix(a.Type, testNG) }):
		return KindTestNG
	}
	return ""
}

func (s *scope) isTestCase() bool {
	return slices.ContainsFunc(s.lineage, func(c *classfile.Class) bool { return c.Super == "junit.framework.TestCase" })
}

func (d discovery) test(m candidate, kind Kind, root string) Test {
	t := Test{
		Test: m.in.Name + "#" + m.Name, Why: cmp.Or(m.disabled(kind), m.fault(kind)),
		Kind: kind, Class: m.in.Name, Root: root, Tags: d.tags(m, kind), Excuse: m.excuse(kind),
		Source: sourceOf(m.owner), Line: m.Line,
	}
	t.Spellings = d.spellings(m, t)
	return t
}

func sourceOf(c *classfile.Class) string { return path.Join(path.Dir(classFile(c.Name)), c.SourceFile) }

// unsure reports whether an annotation or a superclass is in a jar that was not collected.
func (d discovery) unsure(m candidate) bool {
	unknown := func(class string) bool { return class != "" && !wellKnown(class) && d.class(class) == nil }
	return d.collected != nil && (slices.ContainsFunc(slices.Concat(m.marks, m.in.around()), func(a classfile.Annotation) bool { return unknown(a.Type) }) ||
		slices.ContainsFunc(m.in.lineage, func(c *classfile.Class) bool { return unknown(c.Super) }))
}

// helpers finds the classes that serve other tests, and says how.
func (d discovery) helpers(classes []*classfile.Class) map[string]plugins.Reason {
	helpers := map[string]plugins.Reason{}
	for _, c := range classes {
		for _, m := range c.Methods {
			for _, literal := range m.ClassLiterals(c.Pool) {
				// A class names itself for a logger, and a suite names the classes that it means to run.
				if !strings.HasPrefix(c.Name+"$", literal+"$") && m.Name != "suite" {
					helpers[literal] = plugins.OnPurpose("sample class", "another test takes the class as its input")
				}
			}
		}
		if concrete(c) && Outermost(c.Name) != c.Super {
			for _, base := range d.lineage(c)[1:] {
				helpers[base.Name] = plugins.OnPurpose("base class", "the class is the base of others, which have its tests")
			}
		}
	}
	return helpers
}

func (d discovery) tags(m candidate, kind Kind) (tags []string) {
	for _, a := range slices.Concat(m.marks, m.in.around()) {
		switch {
		case a.Type == jupiter+"Tag" && kind == KindJupiter:
			tags = append(tags, strings.TrimSpace(a.Text("value")))
		case a.Type == testNG+"Test":
			tags = append(tags, classfile.Elements[string](a, "groups")...)
		case a.Type == "org.junit.experimental.categories.Category" && kind != KindJupiter:
			for _, category := range classfile.Elements[string](a, "value") {
				tags = append(tags, category)
				for _, supertype := range d.lineage(d.class(category)) {
					tags = append(tags, supertype.Name)
				}
			}
		}
	}
	return plugins.Set(tags)
}
