package report

import (
	"strings"
	"testing"
)

func TestProgressMasksEveryLine(t *testing.T) {
	var out strings.Builder
	p := NewProgress(&out, false, strings.NewReplacer("hunter2", "***").Replace)
	p.Status("the proxy http://me:hunter2@proxy refused")
	p.Echo("token=hunter2")
	if want := "repro: the proxy http://me:***@proxy refused\ntoken=***\n"; out.String() != want {
		t.Errorf("got %q", out.String())
	}
}
