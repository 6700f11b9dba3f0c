package plugins

import (
	"slices"
	"testing"
)

func TestArgumentsAreSplit(t *testing.T) {
	if got := Words(`-Da="b c"  'd e' C:\f it's`); !slices.Equal(got, []string{"-Da=b c", "d e", `C:\f`, "it's"}) {
		t.Errorf("got %q", got)
	}
	got := SplitFlags("-m not slow", "-k 'a or b'", `--config a="b"`, "--x=y z", "a b")
	if !slices.Equal(got, []string{"-m", "not slow", "-k", "a or b", "--config", `a="b"`, "--x=y z", "a b"}) {
		t.Errorf("got %q", got)
	}
}
