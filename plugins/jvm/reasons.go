package jvm

import (
	"slices"
	"strings"

	"repro/plugins"
	"repro/plugins/jvm/classfile"
)

// disabled returns the marker that turns a test off, if any.
func (m candidate) disabled(kind Kind) plugins.Reason {
	all := slices.Concat(m.marks, m.in.inherited)
	switch kind {
	case KindJupiter:
		if m.marks.has(jupiter+"Disabled") || m.in.anyOf(func(s *scope) bool { return s.own.has(jupiter + "Disabled") }) {
			return plugins.OnPurpose("@Disabled", "marked @Disabled")
		}
	case KindTestNG:
		if slices.ContainsFunc(all, func(a classfile.Annotation) bool { return a.Type == testNG+"Test" && a.Values["enabled"] == false }) {
			return plugins.OnPurpose("enabled = false", "marked @Test(enabled = false)")
		}
	}
	if kind != KindJupiter && (m.marks.has("org.junit.Ignore") || m.in.own.has("org.junit.Ignore") || all.has(testNG+"Ignore")) {
		return plugins.OnPurpose("@Ignore", "marked @Ignore")
	}
	return plugins.Reason{}
}

// fault returns what makes a framework pass over a test, if anything does.
func (m candidate) fault(kind Kind) plugins.Reason {
	passes := func(name, what, mend string) plugins.Reason {
		return plugins.Reason{Name: name, Detail: string(kind) + " does not run " + what, Mend: mend}
	}
	_, result := m.Signature()
	kotlin, makesTests := marks(m.owner.Annotations).has("kotlin.Metadata"), m.marks.has(factory)
	suspends := kotlin && strings.Contains(m.Descriptor, "Lkotlin/coroutines/Continuation;)")
	switch {
	case m.Flags.Any(classfile.Private):
		return passes("private method", "a private method", "Remove `private` from the method.")
	case m.Flags.Any(classfile.Static) && kind != KindTestNG:
		return passes("static method", "a static method", "Remove `static` from the method.")
	case suspends:
		return passes("suspend function", "a suspend function before JUnit 6", "Remove `suspend`, and wrap the body in runTest or runBlocking.")
	case result != "void" && !makesTests && kotlin:
		return passes("returns a value", "a function that returns a value, as one with an expression body (`fun f() = …`) can", "Give the function a block body, or declare its result as Unit.")
	case result != "void" && !makesTests:
		return passes("returns a value", "a method that returns a value", "Make the method void.")
	case result == "void" && makesTests:
		return passes("void @TestFactory", "a @TestFactory that returns nothing", "Return the dynamic tests from the method.")
	case m.in.anyOf(func(s *scope) bool { return s.Flags.Any(classfile.Private) }):
		return passes("private class", "the tests of a private class", "Remove `private` from the class.")
	case kind == KindJupiter && m.in.anyOf(func(s *scope) bool { return s.outer != nil && !s.inherited.has(nested) }):
		return passes("no @Nested", "an inner class that lacks @Nested", "Annotate the inner class with @Nested.")
	case kind != KindJupiter && m.in.outer != nil:
		return passes("inner class", "an inner class", "Move the class to the top level.")
	case kind == KindJUnit3 && !strings.HasPrefix(m.Name, "test"):
		return passes("extends TestCase", "a @Test method of a TestCase unless its name begins with `test`", "Stop extending TestCase, or rename the method.")
	}
	return plugins.Reason{}
}

// excuse returns why a test that is selected may still leave no receipt.
func (m candidate) excuse(kind Kind) plugins.Reason {
	all := slices.Concat(m.marks, m.in.around())
	for _, a := range all {
		if name := simpleName(a.Type); kind == KindJupiter && (strings.HasPrefix(name, "Enabled") || strings.HasPrefix(name, "Disabled") && name != "Disabled") || a.Values["disabledWithoutDocker"] == true {
			return plugins.OnPurpose("@"+name, "the condition @"+name+" applies")
		}
	}
	test, _ := m.marks.find(testNG + "Test")
	switch {
	case m.in.anyOf((*scope).assumes):
		return plugins.OnPurpose("assumption", "the set-up of the class makes an assumption")
	case kind == KindJUnit3 && m.in.hasMethod(func(m classfile.Method) bool { return m.Name == "suite" && m.Flags.Any(classfile.Static) }):
		return plugins.OnPurpose("suite()", "the suite() method of the class chooses its tests")
	case m.marks.has(factory, template) || test.Text("dataProvider") != "" || kind == KindJUnit4 && strings.HasSuffix(all.text(runWith, "value"), "Parameterized") ||
		slices.ContainsFunc(all, func(a classfile.Annotation) bool { return a.Values["allowZeroInvocations"] == true }):
		return plugins.OnPurpose("no cases", "the cases are made at run time, and there were none")
	}
	return plugins.Reason{}
}

func (s *scope) hasMethod(fits func(classfile.Method) bool) bool {
	return slices.ContainsFunc(s.lineage, func(c *classfile.Class) bool { return slices.ContainsFunc(c.Methods, fits) })
}

// assumes reports whether the class may be abandoned in its set-up, which reports do not show for each test.
func (s *scope) assumes() bool {
	return s.hasMethod(func(m classfile.Method) bool {
		return marks(m.Annotations).has(jupiter+"BeforeAll", "org.junit.BeforeClass")
	}) &&
		slices.ContainsFunc(s.lineage, func(c *classfile.Class) bool { return c.Pool.Mentions("/Assum") })
}

// engineFault says why a fork cannot run tests of a kind, if it cannot.
func (f Fork) engineFault(kind Kind) plugins.Reason {
	has := func(artifact string) bool { return JarVersion(f.ClassPath, artifact) != "" }
	switch {
	case f.Framework == Platform && !has(engines[kind].artifact):
		return plugins.Reason{
			Name: "no " + engines[kind].artifact, Detail: "the JUnit Platform has no engine for " + string(kind) + " tests",
			Mend: "Add " + engines[kind].group + ":" + engines[kind].artifact + " to the test dependencies, or port the tests.",
		}
	case f.Framework == JUnit4 && (kind == KindJupiter || kind == KindTestNG), f.Framework == TestNG && kind != KindTestNG:
		return plugins.Reason{
			Name: "wrong framework", Detail: "the build runs its tests with " + map[Framework]string{JUnit4: "JUnit 4", TestNG: "TestNG"}[f.Framework] + ", which does not see " + string(kind) + " tests",
			Mend: "Run the tests on the JUnit Platform, with an engine for each framework.",
		}
	}
	return plugins.Reason{}
}

// engines says what runs each kind on the Platform.
var engines = map[Kind]struct{ id, group, artifact string }{
	KindJupiter: {"junit-jupiter", "org.junit.jupiter", "junit-jupiter-engine"},
	KindJUnit4:  {"junit-vintage", "org.junit.vintage", "junit-vintage-engine"},
	KindJUnit3:  {"junit-vintage", "org.junit.vintage", "junit-vintage-engine"},
	KindTestNG:  {"testng", "org.junit.support", "testng-engine"},
}
