package maven

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	"repro/plugins"
	"repro/plugins/jvm"
	_ "repro/testdata/seeded"
)

func TestWordsUndoQuoting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOfN(rapid.StringMatching(`[a-z $\\=-]{1,8}`), 1, 5).Draw(t, "words")
		line := ""
		for _, w := range want {
			quote := rapid.SampledFrom([]string{`"`, `'`}).Draw(t, "quote")
			line += quote + w + quote + rapid.SampledFrom([]string{" ", "\n\t"}).Draw(t, "gap")
		}
		if got := plugins.Words(line); !slices.Equal(got, want) {
			t.Fatalf("%q gave %q", line, got)
		}
	})
}

func TestArgLineTakesJaCoCosAgent(t *testing.T) {
	e := execution{ArgLine: "@{argLine} -Dn=${surefire.forkNumber}", EnableAssertions: true, ProjectProperties: map[string]string{"argLine": `"-javaagent:/a b.jar"`}}
	fork, _ := e.fork(plugins.Turn{}, selection{})
	if want := []string{"-ea", "-javaagent:/a b.jar", "-Dn=1"}; !slices.Equal(fork.Args, want) {
		t.Errorf("got %q, want %q", fork.Args, want)
	}
}

func TestPatterns(t *testing.T) {
	var f jvm.Fork
	execution{Includes: []string{"**/*Spec.java, a.b.C", "!Slow*"}, Excludes: []string{"Bus*#send+re?v"}}.patterns(&f)
	if !slices.Equal(f.Include, []string{"**/*Spec.class", "**/a/b/C.class"}) || !slices.Equal(f.Exclude, []string{"**/Slow*.class"}) {
		t.Errorf("got %q without %q", f.Include, f.Exclude)
	}
	for test, want := range map[string]bool{"a.BusSpec#send": true, "BusSpec#recv": true, "a.BusSpec#sendTwice": false, "a.CarSpec#send": false} {
		if regexp.MustCompile("^"+f.ExcludeTests[0]+"$").MatchString(test) != want {
			t.Errorf("%s: want excluded to be %v", test, want)
		}
	}
}

func TestOnlyTheMachinesTroubleIsAFault(t *testing.T) {
	for log, want := range map[string]bool{
		"[ERROR] Failed to execute goal on project app: Could not resolve dependencies for project a:app:jar:1": true,
		"[ERROR] /src/A.java:[3,8] cannot find symbol":                                                          false,
	} {
		if fault := faultIn(plugins.Result{ExitCode: 1, Stdout: []byte(log)}); (fault != "") != want {
			t.Errorf("%s gave the fault %q", log, fault)
		}
	}
}

func TestOnlyFailsafesPluginAsksForPackaging(t *testing.T) {
	for artifact, want := range map[string]bool{"failsafe": false, "maven-failsafe-plugin": true} {
		root := t.TempDir()
		files := fstest.MapFS{
			"pom.xml":                  {Data: []byte("<project><artifactId>" + artifact + "</artifactId></project>")},
			"src/test/java/ATest.java": {Data: []byte("class ATest { @Test void a() {} }")},
		}
		if err := os.CopyFS(root, files); err != nil {
			t.Fatal(err)
		}
		found, err := Driver{}.Detect(t.Context(), plugins.Query{Root: root, Dir: ".", Files: slices.Sorted(maps.Keys(files))})
		if err != nil || len(found.Projects) != 1 {
			t.Fatal(found, err)
		}
		if sel, _ := plugins.Unpack[selection](found.Projects[0].Selection); sel.Failsafe != want {
			t.Errorf("%s: want Failsafe to be %v", artifact, want)
		}
	}
}

func TestARebuildRemovesWhatAnEditMayAffect(t *testing.T) {
	var outputs []output
	for _, name := range []string{"a", "b", "b", "c"} { // b has Surefire and Failsafe
		outputs = append(outputs, output{"/" + name, name, name + "/tests"})
	}
	for edited, want := range map[string]string{
		"c/src/main/C.java":                   "c",
		"b/src/test/B.java":                   "b/generated-test-sources b/tests c",
		"b/src/test/B.java b/src/main/B.java": "b c",
		"c/src/main/C.java a/src/test/A.java": "a/generated-test-sources a/tests b c",
		"b/src/test/B.java other/src/main/X":  "a b c",
	} {
		if got := strings.Join(plugins.Set(stale(outputs, "/", strings.Fields(edited))), " "); got != want {
			t.Errorf("after %s: got %s, want %s", edited, got, want)
		}
	}
}

func TestAnArtifactThatAnAttemptLacksIsNoFailureOfATest(t *testing.T) {
	for line, fault := range map[string]bool{"Cannot access central in offline mode": true, "The forked VM terminated": false} {
		report, err := Driver{}.Parse(t.Context(), plugins.Output{Context: plugins.Pack(reportContext{ThroughMaven: true}), ExitCode: 1, Log: []byte("[ERROR] " + line)})
		if (err != nil) != fault || !fault && len(report.Cases) != 1 {
			t.Errorf("%s: got %+v, %v", line, report, err)
		}
	}
}
