package agent

import (
	"testing"

	"repro/workers/wire"
)

func TestLongestRest(t *testing.T) {
	waits := []reading{{100, 90, 0}, {200, 300, 0}, {300, 305, 0}, {400, 400, 0}, {500, 401, 0}, {900, 410, 0}, {1000, 500, 0}}
	if got := longestRest(waits, 520); got != (wire.Span{From: 400, To: 900}) {
		t.Errorf("a wait: %v", got)
	}
	if got := longestRest(waits, 2000); got.Length() != 0 {
		t.Errorf("children did the work: %v", got)
	}
	if got := longestRest([]reading{{100, 50, 0}, {200, 100, 0}, {300, 150, 0}, {400, 0, 0}}, 200); got.Length() != 0 {
		t.Errorf("work under a quota, and a reading after the end: %v", got)
	}
}
