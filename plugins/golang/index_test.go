package golang

import (
	"slices"
	"testing"

	"repro/plugins/plugintest"
)

func TestAPatternLeavesOutWhatGoModIgnores(t *testing.T) {
	files := map[string]string{"m/go.mod": "module m\ngo 1.27\nignore (\n./top\nany/where\n)\n"}
	for _, dir := range []string{"top", "top/below", "topic", "a/top", "any/where", "a/any/where/below", "any"} {
		files["m/"+dir+"/a_test.go"] = "package a"
	}
	query := plugintest.Repository(t, files)
	if got := newIndex(query.Root, query.Files).below("."); !slices.Equal(got, []string{"m/a/top", "m/any", "m/topic"}) {
		t.Errorf("got %q", got)
	}
	if got := newIndex(query.Root, query.Files).below("m/top"); len(got) != 2 {
		t.Errorf("from within an ignored folder, got %q", got)
	}
}
