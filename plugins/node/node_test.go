package node

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"repro/plugins"
	"repro/plugins/plugintest"
	_ "repro/testdata/seeded"
)

func TestQuotedWordsSplitBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfN(rapid.String(), 1, 5).Draw(t, "words")
		got := splitCommands(joinWords(words) + " >log 2>&1 && next")
		if !reflect.DeepEqual(got, [][]string{words, {"next"}}) {
			t.Fatalf("got %q", got)
		}
	})
}

func TestDeclaredTitlesAreFound(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		title := rapid.StringMatching(`[a-z][a-z "'\\()>]{0,12}`)
		group, test := title.Draw(t, "group"), title.Draw(t, "test")
		titles := titlesIn("describe.skip(" + strconv.Quote(group) + ", () => it(\n" + strconv.Quote(test) + ", f))")
		if !slices.Equal(titles, []string{group, test}) || !spells(titles, group+separator+test) || spells(titles, test+"!") {
			t.Fatalf("got %q", titles)
		}
	})
}

func TestScriptsAreFollowed(t *testing.T) {
	got, _ := findInvocation(map[string]string{
		"pretest": "eslint . && npm run build",
		"test":    "cross-env TZ=UTC npm run unit -- --silent",
		"unit":    "node --expose-gc node_modules/jest/bin/jest.js -c 'a b.js'",
	}, "test", "jest")
	want := invocation{Env: []string{"TZ=UTC"}, NodeFlags: []string{"--expose-gc"}, Args: []string{"-c", "a b.js", "--silent"}, Before: []string{"npm run build"}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
	got, _ = findInvocation(map[string]string{"test": "node --run jest", "jest": "TZ=UTC pn exec jest -i"}, "test", "jest")
	if !reflect.DeepEqual(got, invocation{Env: []string{"TZ=UTC"}, Args: []string{"-i"}}) {
		t.Errorf("got %q through node --run", got)
	}
	if _, ok := findInvocation(map[string]string{"test": "vitest --run unit", "unit": "jest"}, "test", "jest"); ok {
		t.Error("only node's --run names a script")
	}
	if _, ok := findInvocation(map[string]string{"test": "npm test"}, "test", "jest"); ok {
		t.Error("a script that runs itself starts no runner")
	}
}

func TestAScriptsVariablesAreKept(t *testing.T) {
	for script, want := range map[string]string{
		"export TZ=UTC A=b && C=d jest":           "[TZ=UTC A=b C=d] [] []",
		"dotenv -e .env.test -- jest -i":          "[] [dotenv -e .env.test --] [-i]",
		"dotenv -e .env.test jest":                "[] [dotenv -e .env.test --] []",
		"dotenv -c -- cross-env A=b npm run unit": "[A=b] [dotenv -c --] [--ci]",
		"dotenvx run -f a -- jest":                "[] [dotenvx run -f a --] []",
		"export A=${A:-b} B=$(c) && jest":         "[] [] []",
		"dotenvx run --convention x -- jest":      "[] [dotenvx run --convention x --] []",
		"env-cmd -f ${A:-a} jest":                 "[] [env-cmd -f a] []",
	} {
		found, _ := findInvocation(map[string]string{"test": script, "unit": "jest --ci"}, "test", "jest")
		if got := fmt.Sprint(found.Env, found.Wrapper, found.Args); got != want {
			t.Errorf("%s: got %s", script, got)
		}
	}
}

func TestArgumentsAreReadAsTheShellAndTheRunnerDo(t *testing.T) {
	runner := Runner{Lists: []string{"--roots"}, Switches: []string{"--ci"}}
	for args, want := range map[string]string{
		"t/*.test.js":               "[] [t/a.test.js t/b.test.js]",
		"'t/*.test.js' none/*":      "[] [t/*.test.js none/*]",
		"x --roots a b --ci y":      "[--roots a b --ci] [x y]",
		"--roots=a b -c c d":        "[--roots=a b -c c] [d]",
		"--ci false x --ci=true on": "[--ci false --ci=true] [x on]",
	} {
		query := plugintest.Repository(t, map[string]string{
			"package.json": fmt.Sprintf(`{"scripts": {"test": "jest %s"}}`, args), "t/a.test.js": "", "t/b.test.js": "", "t/.c.test.js": "",
		})
		if got := fmt.Sprint(runner.sortArgs(newRepository(query).suites("jest")[0].Args)); got != want {
			t.Errorf("%s: got %s", args, got)
		}
	}
}

func TestEachHungTestGetsItsOwnStack(t *testing.T) {
	dump := "one\n    at spin (/my repo/a.test.js:1:2)\ntwo\n    at x (/my repo/node_modules/x.js:1:1)\n    at Object.wait (file:///my%20repo/lib.js:3:4)\n    at /my repo/b.test.js:5:6\n"
	for test, want := range map[string]string{"a.test.js > t": "spin", "b.test.js > t": "wait", "c.test.js > t": ""} {
		if got, _ := (parseContext{Root: "/my repo"}).blocked(dump, test); got != want {
			t.Errorf("%s: got %q, want %q", test, got, want)
		}
	}
}

func TestNoSuiteIsLostInSilence(t *testing.T) {
	query := plugintest.Repository(t, map[string]string{
		"package.json":          `{"workspaces": ["apps/*", "libs/*"], "scripts": {"test": "run-s test:a test:b", "test:a": "jest", "test:b": "jest -c b.js"}}`,
		"jest.config.js":        `module.exports = {projects: ["libs/one"]}`,
		"apps/web/package.json": `{"scripts": {"test": "jest"}}`,
		"libs/one/package.json": `{"devDependencies": {"jest": "*"}}`,
		"libs/two/package.json": `{"scripts": {"test": "jest"}}`,
		"apps/web/a.test.js":    "",
		"libs/one/a.test.js":    "",
		"libs/two/a.test.js":    "",
	})
	found, err := Driver{Name: "jest"}.Detect(t.Context(), query)
	if err != nil || len(found.Projects) != 1 {
		t.Fatalf("%+v, %v", found, err)
	}
	chosen, _ := plugins.Unpack[map[string]choice](found.Projects[0].Filter)
	got := fmt.Sprint(slices.Sorted(maps.Keys(chosen)), found.Projects[0].Parts, len(found.LeftOut))
	if want := "[. apps/web] map[libs/two:[libs/two/*]] 1"; got != want {
		t.Errorf("got %s with %q, want %s", got, found.LeftOut, want)
	}
}
