package jvm

import (
	"fmt"
	"strings"
	"testing"

	"repro/plugins"
)

func TestTestClassesComeFirstWhereRoomIsShort(t *testing.T) {
	forks := []Fork{{TestDirs: []string{"/my tests"}, ClassPath: []string{"/main", "/a.jar"}}}
	collected := func(tests, main int) string {
		run := CollectClasses(plugins.Layout{}, forks, plugins.Result{Stdout: fmt.Appendf(nil, "%d /main\n%d /my tests\n", main, tests)})
		if run == nil {
			return ""
		}
		return strings.Join(run.Collect, " ")
	}
	if got := collected(1, 1); !strings.Contains(got, "/main/") || strings.Contains(got, ".jar") {
		t.Errorf("with room for all, got %s", got)
	}
	if got := collected(1, collectable); strings.Contains(got, "/main/") || !strings.Contains(got, "/my tests/") {
		t.Errorf("with room for the tests, got %s", got)
	}
	if got := collected(collectable+1, 1); got != "" {
		t.Errorf("with no room, got %s", got)
	}
}
