package jvm

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"repro/plugins"
	"repro/profiles"
)

func jdk(t *testing.T, argv ...string) string {
	t.Helper()
	out, err := exec.Command(argv[0], argv[1:]...).CombinedOutput()
	if errors.Is(err, exec.ErrNotFound) && os.Getenv("CI") == "" {
		t.Skip(err)
	} else if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return string(out)
}

// instrumented compiles a source beside the runtime, and returns them as jars without and with sites.
func instrumented(t *testing.T, source string) (before, after string, sites []plugins.Site) {
	root, classes := t.TempDir(), t.TempDir()
	before, after = filepath.Join(root, "before.jar"), filepath.Join(root, "after.jar")
	err := os.WriteFile(filepath.Join(root, "Shapes.java"), []byte(source), 0o644)
	jdk(t, "javac", "-g", "-d", classes, filepath.Join(root, "Shapes.java"), "launcher/Pause.java")
	jdk(t, "jar", "cf", before, "-C", classes, ".")
	jar, reading := os.ReadFile(before)
	changed, sites, placing := instrument(map[string][]byte{"a.jar": jar}, newSourceIndex(root, []string{"Shapes.java"}))
	if err := errors.Join(err, reading, placing, os.WriteFile(after, changed["a.jar"], 0o644)); err != nil {
		t.Fatal(err)
	}
	return before, after, slices.DeleteFunc(sites, func(s plugins.Site) bool { return s.Line == 0 })
}

func shapes(t *testing.T) string {
	source, err := os.ReadFile("testdata/Shapes.java")
	if err != nil {
		t.Fatal(err)
	}
	return string(source)
}

func TestSitesStandAroundSynchronisationAndChangeNothing(t *testing.T) {
	source := shapes(t)
	before, after, sites := instrumented(t, source)
	got := map[int][]string{}
	var plan profiles.Plan
	for _, s := range sites {
		switch plan = append(plan, profiles.Pause{Site: s.ID, From: 1, To: 1, Length: 2 * time.Millisecond}); {
		case s.After:
			got[s.Line] = append(got[s.Line], "after")
		case s.Sync:
			got[s.Line] = append(got[s.Line], "sync")
		default:
			got[s.Line] = append(got[s.Line], "plain")
		}
		if s.Clock {
			got[s.Line] = append(got[s.Line], s.Limit.String())
		}
	}
	for i, line := range strings.Split(source, "\n") {
		if _, want, _ := strings.Cut(line, " // "); strings.Join(got[i+1], " ") != want {
			t.Errorf("%s: got %q", strings.TrimSpace(line), got[i+1])
		}
	}

	const main = "repro.launcher.Shapes"
	file := filepath.Join(t.TempDir(), "visits")
	want := jdk(t, "java", "-cp", before, main)
	if paused := jdk(t, "java", "-cp", after, main, plugins.EncodePauses(plan, time.Second), file); paused != want || jdk(t, "java", "-cp", after, main) != want {
		t.Errorf("with pauses it prints %q, and without sites %q", paused, want)
	}
	data, _ := os.ReadFile(file)
	visits := plugins.ReadVisits(data)
	shared, most := 0, 0
	for _, v := range visits {
		if most = max(most, v.Count); v.Threads == 0b11 {
			shared++
		}
		if v.Paused != 1 {
			t.Errorf("%+v should have paused once", v)
		}
	}
	if len(visits) != len(sites) || most != 100 || shared != 3 {
		t.Errorf("%d of %d sites were reached, %d by both threads, at most %d times", len(visits), len(sites), shared, most)
	}
}

func TestSitesSurviveEditsElsewhere(t *testing.T) {
	source := shapes(t)
	_, _, old := instrumented(t, source)
	const added = "\n\nvoid early() { new Thread(() -> flag = true) { public void run() {} }.start(); }\n"
	// Its jump fits only without sites.
	huge := "void huge() { if (flag) { " + strings.Repeat("flag = true;", 6000) + " } }\n"
	_, after, edited := instrumented(t, strings.Replace(source, "    int switches", added+huge+"int switches", 1))
	for _, s := range old {
		if !slices.ContainsFunc(edited, func(e plugins.Site) bool { return e.ID == s.ID && e.Line == s.Line+4 }) {
			t.Errorf("%+v is gone", s)
		}
	}
	if jdk(t, "java", "-cp", after, "repro.launcher.Shapes"); len(edited) > len(old)+10 {
		t.Errorf("%d sites, and %d before", len(edited), len(old))
	}
}

func TestPackageIn(t *testing.T) {
	for source, want := range map[string]string{
		"\ufeff/* package no; */\r\npackage a . b;\r\nimport c;": "a.b", "@file:JvmName(\"X\")\npackage a.`in`\nfun f() {}": "a.in",
		"import a.b;\nclass A { String s; }": "", "package a\nclass B": "a", "": "",
	} {
		if got := packageIn(source); got != want {
			t.Errorf("%q: got %q", source, got)
		}
	}
}

func TestTheNearestSourceIsAClasssOwn(t *testing.T) {
	files := []string{"a/src/main/java/p/A.java", "a/src/main/java11/p/A.java", "a/src/test/java/p/A.java", "b/src/main/java/p/A.java"}
	for builtAt, want := range map[string]int{"a/target/classes/p/A.class": 0, "a/target/test-classes/p/A.class": 2, "a/build/classes/java/test/p/A.class": 2, "b/build/libs/b.jar": 3} {
		if got := slices.MaxFunc(files, func(a, b string) int { return slices.Compare(nearness(a, builtAt), nearness(b, builtAt)) }); got != files[want] {
			t.Errorf("%s came from %s", builtAt, got)
		}
	}
}

func TestAWaitForADurationIsATimeLimit(t *testing.T) {
	_, _, sites := instrumented(t, `package repro.launcher;
		class Shapes { void waits(Thread other) throws Exception { other.join(java.time.Duration.ofMillis(40)); } }`)
	if !slices.ContainsFunc(sites, func(s plugins.Site) bool { return s.Clock && s.Limit == 40*time.Millisecond }) {
		t.Errorf("got %+v", sites)
	}
}
