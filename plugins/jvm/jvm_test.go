package jvm

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"repro/plugins"
	"repro/plugins/plugintest"
	_ "repro/testdata/seeded"
)

func TestFind(t *testing.T) {
	query := plugintest.Repository(t, map[string]string{
		"Bus.java": `package com.acme; @With(X.class) class BusTest { String s = "class No {"; void send() {} class Inner { void deep() {} } }`,
		"K.kt":     "package com.acme\nimport a.b\ndata class Row(val a: Int)\nclass KTest { fun `sends it twice`() {} }",
	})
	for target, want := range map[string]string{
		"com.acme.BusTest#send": "com.acme.BusTest#send", "com.acme.BusTest.send": "com.acme.BusTest#send",
		"BusTest > send()": "com.acme.BusTest#send", "send(com.acme.BusTest)": "com.acme.BusTest#send", "send": "com.acme.BusTest#send",
		"BusTest#send(java.lang.String, int)[2]": "com.acme.BusTest#send[2]", "BusTest#inherited": "com.acme.BusTest#inherited",
		"BusTest.Inner": "com.acme.BusTest$Inner", "BusTest$Inner#deep": "com.acme.BusTest$Inner#deep",
		"KTest.sends it twice": "com.acme.KTest#sends it twice", "Bus.java": "com.acme.BusTest", "No": "", "BusTst#send": "",
	} {
		query.Targets = []string{target}
		picks, unknown := Find(query, func(string) bool { return true })
		got := ""
		for _, p := range picks {
			got += max(p.Class, p.Test)
		}
		if got != want || (want == "") != (len(unknown) == 1) {
			t.Errorf("%s means %q, with %d unknown; want %q", target, got, len(unknown), want)
		}
	}
}

func TestDeclaredInIgnoresCommentsAndStrings(t *testing.T) {
	noise := rapid.SampledFrom([]string{"", "// class A {\n", "/* } class B */", `String s = "}\" class C {";`, "char c = '{';", "Object o = D.class;", "int f() { class Local {} }"})
	rapid.Check(t, func(t *rapid.T) {
		source, name := "package p;", "p."
		var want, got []string
		for i := range rapid.IntRange(1, 5).Draw(t, "depth") {
			source += fmt.Sprintf("class C%d { %s void m() {} %s ", i, noise.Draw(t, "before"), noise.Draw(t, "after"))
			name += fmt.Sprint("C", i)
			want, name = append(want, name+"[m]"), name+"$"
		}
		for _, c := range declaredIn(source) {
			got = append(got, fmt.Sprint(c.name, c.methods))
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q in %s", got, want, source)
		}
		declaredIn(source[rapid.IntRange(0, len(source)).Draw(t, "cut"):]) // half a file must not panic
	})
}

func TestNamedClassRunsWhereItIsIncluded(t *testing.T) {
	forks := []Fork{{Include: []string{"**/*Test.class"}}, {Include: []string{"%regex[.*IT.class]"}}}
	for i := range forks {
		forks[i].Home, forks[i].TestDirs, forks[i].RunsNamed = ".", []string{"/t"}, true
		forks[i].index("/t\n./a/ATest.class\n./a/AIT.class\n./a/Odd.class\n/main\n./b/BTest.class\n")
	}
	for class, want := range map[string][]int{"a.ATest": {0}, "a.ATest$In": {0}, "a.AIT": {1}, "a.Odd": {0}, "b.BTest": nil} {
		if got := forksFor(Pick{Class: class}, forks); !slices.Equal(got, want) {
			t.Errorf("%s runs in %v, want %v", class, got, want)
		}
	}
}

func TestBlockedPrefersTheTestsOwnThread(t *testing.T) {
	dump := strings.Join([]string{
		"Full thread dump", `"main" #1`, "\tat a.Base.join(Base.java:3)",
		`"timeout" #2`, "   java.lang.Thread.State: TIMED_WAITING (sleeping)", "\tat java.lang.Thread.sleep(java.base@17/Native Method)",
		"\tat app//a.Bus.lambda$drain$0(Bus.java:9)", "\tat a.BusTest.send(BusTest.java:5)",
	}, "\n")
	function, where := blocked(dump, "a.BusTest#send[1]", []string{"a"})
	if function != "a.Bus.drain" || where != "timed waiting in a.Bus.drain (Bus.java:9)" {
		t.Errorf("got %q, %q", function, where)
	}
}

func TestClassTakesItsNestedClassesAlong(t *testing.T) {
	fork := Fork{Home: ".", Prepared: Prepared{Classes: []string{"a.T", "a.TB"}, Included: []string{"a.T", "a.T$Edge", "a.TB"}}}
	shares := NewFilter([]Pick{{File: "T.java", Class: "a.T"}}).shares([]Fork{fork})
	if got := strings.Join(shares[0].Classes, " "); got != "a.T a.T$Edge" {
		t.Errorf("got %s", got)
	}
}

func TestUnreadablePatternIsAFault(t *testing.T) {
	p := Preparation{Forks: []Fork{{Include: []string{"%regex[(?!Slow).*]"}}}}
	if run, fault := p.Next(plugins.Turn{}); run != nil || !strings.Contains(fault, "(?!Slow)") {
		t.Errorf("got %v, %q", run, fault)
	}
}
