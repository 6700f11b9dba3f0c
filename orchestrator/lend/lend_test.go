package lend

import (
	"slices"
	"strings"
	"testing"
)

func TestPathsMapToTheHost(t *testing.T) {
	m := Map{Workspace: "/repro/snap/src/app", Root: "/srv/code/app", Home: "/users/dev"}
	for inWorker, want := range map[string][2]string{
		"/repro/snap/src/app/a/b":         {"/srv/code/app/a/b", "a/b"},
		"/repro/snap/src/lib/x":           {"/srv/code/lib/x", "../lib/x"},
		"/repro/snap/node_modules":        {"/srv/node_modules", "../../node_modules"},
		"/home/repro/.npmrc":              {"/users/dev/.npmrc", "~/.npmrc"},
		"/users/dev/data":                 {"/users/dev/data", "~/data"},
		"/opt/data":                       {"/opt/data", "/opt/data"},
		"/repro/snap/src/app/.git/config": {},
		"/repro/deps/go":                  {},
		"/repro/snap/src/../out/x":        {},
		"relative":                        {},
	} {
		var got [2]string
		if host, ok := m.Host(inWorker); ok {
			got[0] = host
			got[1], _ = m.Name(inWorker)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", inWorker, got, want)
		}
	}
}

func TestFilesThatDifferByASerialAreOneKind(t *testing.T) {
	got := OneOfEachKind(strings.Fields("/c/1/9f3a.bin /c/1/e07b.bin /c/1/e07b.txt /c/1/key.bin /c/2/9f3a.bin /c/2/part-1 /c/2/part-22"))
	if want := strings.Fields("/c/1/9f3a.bin /c/1/e07b.txt /c/1/key.bin /c/2/9f3a.bin /c/2/part-1"); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
