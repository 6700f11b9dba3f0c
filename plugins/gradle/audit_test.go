package gradle

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"repro/plugins"
	"repro/plugins/jvm"
)

func TestInvocationSurvivesEverySpelling(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var want invocation
		var args []string
		word := rapid.StringMatching(`[a-z:*][a-zA-Z.:*= ]{0,8}`)
		option := func(short, long string) (name, value string) {
			value = word.Draw(t, "value")
			forms := [][]string{{long, value}, {long + "=" + value}}
			if short != "" {
				forms = append(forms, []string{short, value}, []string{short + value})
			}
			form := rapid.IntRange(0, len(forms)-1).Draw(t, "form")
			args = append(args, forms[form]...)
			return []string{long, short}[form/2], value
		}
		for _, kind := range rapid.SliceOf(rapid.IntRange(0, 4)).Draw(t, "kinds") {
			switch kind {
			case 0:
				r := request{Name: word.Draw(t, "task")}
				args = append(args, r.Name)
				for range rapid.IntRange(0, 2).Draw(t, "patterns") {
					_, pattern := option("", "--tests")
					r.Tests = append(r.Tests, pattern)
				}
				want.Tasks = append(want.Tasks, r)
			case 1:
				_, name := option("-x", "--exclude-task")
				want.Excluded = append(want.Excluded, name)
			case 2:
				name, value := option("-P", "--project-prop")
				want.Settings = append(want.Settings, name, value)
			case 3:
				option("", "--console")
			case 4:
				args = append(args, "-q")
			}
		}
		if got := parseInvocation(args); !reflect.DeepEqual(got, want) {
			t.Fatalf("%q: got %+v, want %+v", args, got, want)
		}
	})
}

func TestOutcomesAreThoseOfTheRootBuild(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.MapOf(rapid.StringMatching(`(:[a-z]{1,3}){1,2}`), rapid.SampledFrom([]string{executed, "UP-TO-DATE", "FROM-CACHE"})).Draw(t, "outcomes")
		const start = `{"id":%d,"detailsClassName":"` + taskOperation + `Details","details":{"buildPath":%q,"taskPath":%q}}`
		var starts, ends []string
		for i, task := range slices.Sorted(maps.Keys(want)) {
			message := strings.Replace(`"`+want[task]+`"`, `"`+executed+`"`, "null", 1)
			starts = append(starts, fmt.Sprintf(start, 2*i, ":", task), fmt.Sprintf(start, 2*i+1, ":buildSrc", task), rapid.String().Draw(t, "noise"))
			ends = append(ends, fmt.Sprintf(`{"id":%d,"result":{"skipMessage":%s}}`, 2*i, message), fmt.Sprintf(`{"id":%d,"result":{"skipMessage":"SKIPPED"}}`, 2*i+1))
		}
		if got := outcomesIn(strings.Join(append(starts, rapid.Permutation(ends).Draw(t, "ends")...), "\n")); !maps.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestSelects(t *testing.T) {
	for typed, want := range map[string]bool{
		"integrationTest": true, "iT": true, "app:integrationTest": true, ":shop:app:intTest": true,
		"test": false, ":integrationTest": false, "shop:app:integrationTest": false, "lib:integrationTest": false,
	} {
		if selects(typed, ":shop", ":shop:app:integrationTest") != want {
			t.Errorf("%s: want %v", typed, want)
		}
	}
}

// The test has a tag that :app:test excludes, unless the case says that both tasks select it.
func TestTheBestTaskExplainsATest(t *testing.T) {
	for _, c := range []struct {
		command, usual, slow string
		both                 bool
		want                 string
		onPurpose            bool
	}{
		{command: "test", usual: executed, want: "tag filter", onPurpose: true},
		{command: "test", usual: executed, slow: "SKIPPED", want: "tag filter", onPurpose: true},
		{command: "check", usual: executed, slow: "UP-TO-DATE", want: ":app:slow UP-TO-DATE"},
		{command: "check", usual: "UP-TO-DATE", slow: executed, both: true},
		{command: "test", usual: "SKIPPED", both: true, want: ":app:test SKIPPED"},
		{command: "test", usual: "NO-SOURCE", both: true, want: ":app:test NO-SOURCE"},
		{command: "build -x test", both: true, want: ":app:test excluded"},
		{command: "build", both: true, want: ":app:test not requested"},
		{command: "test -m", both: true, want: "-m"},
		{command: "clean :lib:test", both: true, want: "other tasks", onPurpose: true},
		{command: "test --tests Other", usual: executed, both: true, want: "--tests", onPurpose: true},
	} {
		s := session{invocation: parseInvocation(strings.Fields(c.command)), Outcomes: map[string]string{":app:test": c.usual, ":app:slow": c.slow}}
		all := census{}
		for _, name := range []string{"slow", "test"} {
			test := jvm.Test{Test: "shop.CartTest#adds", Unit: ":app:" + name}
			if name == "test" && !c.both {
				test.Why = plugins.Reason{Name: "tag filter", OnPurpose: true}
			}
			fork := jvm.Fork{Unit: test.Unit, Home: "app"}
			s.enter(suite{task{Fork: fork, Reports: "/app/results/" + name}, fork, []jvm.Test{test}}, jvm.Filter{Folders: []string{"."}}, all)
		}
		if got := all.list(); len(got) != 1 || got[0].Why.Name != c.want || got[0].Why.OnPurpose != c.onPurpose || got[0].Within != "/app/results" {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}
