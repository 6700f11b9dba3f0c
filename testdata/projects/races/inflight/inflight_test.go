package inflight

import (
	"strings"
	"testing"
)

func TestRace(t *testing.T) {
	var wire strings.Builder
	link := &Link{Wire: &wire}
	for _, frame := range []string{"head", "body"} {
		if err := <-link.Send(frame); err != nil {
			t.Fatalf("Send(%q): %v", frame, err)
		}
	}
	if wire.String() != "headbody" {
		t.Fatalf("the wire has %q", wire.String())
	}
}
