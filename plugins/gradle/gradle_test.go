package gradle

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"repro/plugins"
	"repro/plugins/jvm"
	"repro/plugins/plugintest"
	_ "repro/testdata/seeded"
)

func TestDetect(t *testing.T) {
	files := map[string]string{
		"shop/settings.gradle.kts": "", "shop/app/build.gradle.kts": "", "shop/buildSrc/build.gradle": "", "shop/buildSrc/settings.gradle": "",
		"shop/gradlew": "", "shop/gradle/wrapper/gradle-wrapper.jar": "", "shop/" + wrapperProperties: "",
		"shop/app/src/test/resources/sample/settings.gradle": "", "shop/old/pom.xml": "",
		"shop/included/settings.gradle": "", "lone/build.gradle": "", "lone/gradlew": "", "untested/build.gradle": "",
	}
	for dir, class := range map[string]string{
		"shop/app": "App", "shop/buildSrc": "Logic", "shop/app/src/test/resources/sample": "Sample", "shop/old": "Old", "shop/included": "Included", "lone": "Lone",
	} {
		files[dir+"/src/test/java/"+class+"Test.java"] = "class " + class + "Test { @Test void works() {} }"
	}
	root := plugintest.Write(t, t.TempDir(), files)
	for _, c := range []struct{ dir, targets, want string }{
		{".", "", "lone  []; shop shop/gradlew []; shop/included shop/gradlew []"},
		{"shop/app", "", "shop shop/gradlew []"},
		{"lone", "AppTest.works", "shop shop/gradlew []"},
		{"shop/app", ":app:slowTest", "shop shop/gradlew [:app:slowTest]"},
		{".", "LogicTest SampleTest OldTest :test", "LogicTest?; SampleTest?; OldTest?; :test?"},
		{"untested", ":test", ":test?"},
	} {
		found, err := Driver{}.Detect(t.Context(), plugins.Query{Root: root, Dir: c.dir, Files: slices.Sorted(maps.Keys(files)), Targets: strings.Fields(c.targets)})
		var got []string
		for _, p := range found.Projects {
			sel, _ := plugins.Unpack[selection](p.Selection)
			got = append(got, fmt.Sprint(p.Dir, " ", sel.Wrapper, " ", sel.Tasks))
		}
		for _, u := range found.Unknown {
			got = append(got, u.Target+"?")
		}
		if got := strings.Join(got, "; "); err != nil || got != c.want {
			t.Errorf("%q in %s: got %q, %v, want %q", c.targets, c.dir, got, err, c.want)
		}
	}
}

func TestFilterPatterns(t *testing.T) {
	for pattern, want := range map[string]bool{
		"*IT": true, "CartIT": true, "CartIT.adds": true, "shop.*": true, "shop.CartIT.add*": true, "*.adds": true,
		"Cart": false, "artIT": false, "shop.CartIT.add": false, "*Test": false, "other.*": false,
	} {
		only, except := task{Matching: []string{pattern}}.fork("/"), task{NotMatching: []string{pattern}}.fork("/")
		if test := "shop.CartIT#adds[2]"; admits(only, test) != want || admits(except, test) == want {
			t.Errorf("%s: want a match to be %v", pattern, want)
		}
	}
}

func TestNamedTestRunsInTheTaskWhoseFilterAdmitsIt(t *testing.T) {
	forks := []jvm.Fork{
		task{Unit: ":test", Home: "/", NotMatching: []string{"*IT"}}.fork("/"),
		task{Unit: ":it", Home: "/", Matching: []string{"*IT"}}.fork("/"),
	}
	for i := range forks {
		forks[i].Prepared = jvm.Prepared{Classes: []string{"CartIT"}, Included: []string{"CartIT"}}
	}
	filter := jvm.NewFilter([]jvm.Pick{{File: "src/test/java/CartIT.java", Class: "CartIT", Test: "CartIT#adds"}})
	processes, err := Driver{}.Launch(t.Context(), plugins.LaunchRequest{
		Project: plugins.Project{Filter: plugins.Pack(filter)}, Built: plugins.Built{Template: plugins.Pack(template{Forks: forks})},
	})
	if err != nil || len(processes) != 1 || processes[0].Unit != ":it" {
		t.Errorf("got %+v, %v", processes, err)
	}
}

func TestComplaintsAreReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		texts := rapid.SliceOfDistinct(rapid.StringMatching(`[A-Za-z][a-z :'.]*[a-z.](\n> [a-z*]+){0,3}`), rapid.ID).Draw(t, "texts")
		log := rapid.StringMatching(`([a-z :]*\n)*`).Draw(t, "noise")
		for i, text := range texts {
			log += fmt.Sprintf("%d: Task failed with an exception.\n-----------\n* What went wrong:\n%s\n\n* Try:\n> Run with --info\n", i+1, text)
		}
		if got := complaints(log + "\nBUILD FAILED in 1s\n"); !slices.Equal(got, texts) {
			t.Fatalf("got %q", got)
		}
	})
}

func TestOnlyCodeIsBlamedForAFailedBuild(t *testing.T) {
	failed := func(text string) plugins.Result {
		return plugins.Result{ExitCode: 1, Log: []byte("/a/A.java:3: error: ';' expected\n\n* What went wrong:\n" + text + "\n\n* Try:\n")}
	}
	started := reading{Distribution: "/gradle"}
	broken := failed("Execution failed for task ':app:compileJava'.\n> Compilation failed; see the compiler output below.")
	want := []plugins.BuildFailure{{Unit: ":app:compileJava", Test: ":app:compileJava", Message: "/a/A.java:3: error: ';' expected"}}
	if got := failuresIn(string(broken.Log), "build"); faultIn(broken, started) != "" || !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
	for _, text := range []string{"> Could not find com.acme:x:1.", "> Cannot find a Java installation on your machine", "Plugin [id: 'x', version: '1'] was not found"} {
		if fault := faultIn(failed(text), started); !strings.Contains(fault, text) {
			t.Errorf("%s gives the fault %q", text, fault)
		}
	}
	if fault := faultIn(plugins.Result{ExitCode: 1, Log: []byte("java.net.ConnectException\n\tat a.B.c(B.java)\n")}, reading{}); !strings.Contains(fault, "ConnectException") {
		t.Errorf("a wrapper that cannot download gives the fault %q", fault)
	}
}

func TestOnlyTheUsersOwnFilesAreBorrowed(t *testing.T) {
	t.Setenv("HOME", plugintest.Write(t, t.TempDir(), map[string]string{".m2/repository/com/acme/own/1/own-1.pom": ""}))
	s := stage{Layout: plugins.Layout{Root: "/copy", Out: "/my out"}}
	for name, want := range map[string]bool{"own": true, "typo": false} {
		log := fmt.Sprintf("   > Could not find com.acme:%[1]s:1.\n     Searched in the following locations:\n       - file:/my%%20out/gradle/m2/com/acme/%[1]s/1/%[1]s-1.pom\n", name)
		if s.isBorrowed(log) != want || !slices.Equal(missingIn(log), []string{"com.acme:" + name + ":1"}) {
			t.Errorf("%s: want borrowed to be %v, and got the names %q", name, want, missingIn(log))
		}
	}
}

func TestBuildLogicIsNoCode(t *testing.T) {
	for file, want := range map[string]bool{
		"src/test/java/b/B.java": true, "app/src/main/kotlin/K.kt": true, "build.gradle": false, "gradle/libs.versions.toml": false, "buildSrc/src/main/java/P.java": false,
	} {
		if got := regexp.MustCompile(code.Match).MatchString(file) && !regexp.MustCompile(code.Except).MatchString(file); got != want {
			t.Errorf("%s: want it to be code: %v", file, want)
		}
	}
}

func TestThroughGradleCountsWhatARetryHid(t *testing.T) {
	const named = "shop.CartTest#adds"
	report := `<testsuite><testcase classname="shop.CartTest" name="Adds an item"><failure message="first try">
	at shop.Cart.add(Cart.java:3)</failure></testcase><testcase classname="shop.CartTest" name="Adds an item"/></testsuite>`
	task := through{Task: ":test", Share: jvm.Share{Tests: []string{named}}, Packages: []string{"shop"}}
	cases := task.parse(plugins.Output{Files: map[string][]byte{"a.xml": []byte(report)}}).Cases
	if len(cases) != 3 || cases[0].Test != named || cases[1].Status != plugins.Failed || cases[1].Parent != named || cases[1].Target[0] != named {
		t.Errorf("got %+v", cases)
	}
	if cases := task.parse(plugins.Output{}).Cases; len(cases) > 0 {
		t.Errorf("with no report, got %+v", cases)
	}
}

func TestAFailureOfOurOwnScriptIsNotTheCodes(t *testing.T) {
	for said, fault := range map[string]bool{
		"Execution failed for task ':test'.\n> repro could not read :test\n   > Cannot query the value of property 'javaLauncher'": true,
		"Could not compile initialization script '/out/gradle/init/read.gradle'.":                                                  true,
		"Execution failed for task ':compileJava'.\n> Compilation failed":                                                          false,
	} {
		if got := faultIn(plugins.Result{ExitCode: 1, Log: []byte("* What went wrong:\n" + said)}, reading{Distribution: "/gradle"}); got != "" != fault {
			t.Errorf("%q: got the fault %q", said, got)
		}
	}
}
