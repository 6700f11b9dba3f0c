package orchestrator

import (
	"testing"

	"repro/plugins"
)

func TestAPlaceMustBeTheFailuresOwn(t *testing.T) {
	const logged, other = "at a.BusTest.sends(BusTest.java:51)", "at b.BusTest.sends(BusTest.java:31)"
	f := plugins.Sighting{Test: "BusTest#sends", Place: "BusTest.java:51"}
	for stack, want := range map[string]bool{logged: true, other: false, "at a.Deep.call(Deep.java:9)": false, "": true} {
		c := plugins.Case{Test: "BusTest#sends", Stack: stack}
		if got := same(f, nil, c, []byte(other+logged)); got != want {
			t.Errorf("%s: %v", stack, got)
		}
	}
}
