package node

import (
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"pgregory.net/rapid"

	"repro/plugins"
	"repro/plugins/plugintest"
)

func TestPlainGlobsMatchAsDoublestarDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pattern := rapid.StringMatching(`((\*\*|[ab]|\*a|\{a,b\})/){0,2}(a|\?|\*b|\[ab\])\.js`).Draw(t, "pattern")
		name := rapid.StringMatching(`([ab]{1,2}/){0,3}[ab]{1,2}\.js`).Draw(t, "name")
		if want, _ := doublestar.Match(pattern, name); matchGlob(pattern, name) != want {
			t.Fatalf("want %v", want)
		}
	})
}

func TestGlobsWithGroups(t *testing.T) {
	for name, want := range map[string]bool{"/a/test.js": true, "b.spec.mtsx": true, "a/b.tests.js": false, "latest.js": false} {
		if matchGlob("**/?(*.)+(spec|test).?([mc])[jt]s?(x)", name) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
}

func TestOnlySilentlyMissedFilesAreBlamed(t *testing.T) {
	const one = "test('t', f)"
	files := map[string]string{
		"package.json":            `{"scripts": {"test": "jest", "e2e": "jest --config ./test/jest-e2e.json"}}`,
		"test/jest-e2e.json":      `{"testRegex": ".e2e-spec.ts$"}`,
		"test/app.e2e-spec.ts":    one,
		"src/a.test.js":           "require('./shared.tests');" + one,
		"src/a2.test.js":          "makeTests(); test.only('t', f)",
		"src/shared.tests.js":     one,
		"src/helper.tests.js":     "exports.make = () => { " + one + " }",
		"src/lost.tests.js":       one,
		"src/old/b.test.js":       one,
		"src/fixtures/c.tests.js": one,
		"lib/outside.test.js":     one,
		"ui/page.spec.js":         "import {test} from './base';" + one,
		"ui/page.cy.js":           one,
	}
	query := plugintest.Repository(t, files)
	settings := fileSettings{Root: "/r", Dirs: []string{"/r/src"}, Include: []string{"**/*.test.js"}, ExcludeRegex: []string{"/old/"}}
	var inventory plugins.Inventory
	auditor{
		Driver: Driver{Runner{Name: "jest"}}, repository: newRepository(query), suite: suite{Dir: "."},
		starts: []start{{Repository: "/r", Root: "/r", Projects: []fileSettings{settings}}},
	}.addTo(&inventory)
	var got []string
	for _, test := range inventory.Tests {
		got = append(got, test.Where+" "+test.Why.Name)
	}
	want := "lib/outside.test.js:1 not included, src/a.test.js:1 , src/a2.test.js:1 , src/a2.test.js test.only, src/lost.tests.js:1 not included, src/old/b.test.js:1 excluded, test/app.e2e-spec.ts:1 jest-e2e.json"
	if strings.Join(got, ", ") != want {
		t.Errorf("got %q", got)
	}
}
