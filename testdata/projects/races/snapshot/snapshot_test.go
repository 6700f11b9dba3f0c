package snapshot

import (
	"testing"
	"time"
)

func TestRace(t *testing.T) {
	var level Setting
	seen := make(chan string, 1)
	go func() {
		value, changes := level.Watch()
		if value == "" {
			value = <-changes
		}
		seen <- value
	}()
	level.Set("debug")
	select {
	case got := <-seen:
		if got != "debug" {
			t.Fatalf("the watcher saw %q", got)
		}
	case <-time.After(2 * time.Second):
		t.Fatal("the watcher never saw the change")
	}
}
