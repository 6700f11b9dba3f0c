package maven

import (
	"testing"

	"repro/plugins/jvm"
)

func TestTheTruestCauseWins(t *testing.T) {
	surefire := func(e execution) reach { return reach{e, true} }
	failsafe := func(e execution, reached bool) reach { e.Failsafe = true; return reach{e, reached} }
	const picked, excluded, unmatched = "picked", "excluded", "unmatched"
	excluding := execution{ID: excluded, Excludes: []string{"**/Slow*"}}
	for want, executions := range map[string][]reach{
		"":                  {surefire(execution{ID: picked, Skip: true}), surefire(execution{ID: picked})},
		"class name":        {surefire(execution{ID: unmatched}), failsafe(execution{ID: unmatched}, true)},
		"Surefire excludes": {surefire(excluding), failsafe(execution{ID: picked}, false)},
		"skipITs":           {surefire(excluding), failsafe(execution{ID: picked, SkipITs: true}, true)},
		"phase not reached": {surefire(execution{ID: unmatched}), failsafe(execution{ID: picked}, false)},
		"skipTests":         {surefire(execution{ID: picked, SkipTests: true}), failsafe(execution{ID: unmatched, Test: "OtherIT"}, true)},
		"Surefire 2.21.0":   {surefire(execution{ID: picked, Version: "2.21.0"})},
	} {
		tests := judge(executions, situation{}, func(e execution) []jvm.Test {
			return []jvm.Test{{Kind: jvm.KindJupiter, Root: "a.Slow", Included: e.ID != unmatched, Excluded: e.ID == excluded}}
		})
		if len(tests) != 1 || tests[0].Why.Name != want {
			t.Errorf("want the cause %q, got %+v", want, tests)
		}
	}
}
