package busidle

import (
	"testing"
	"time"
)

func TestRace(t *testing.T) {
	seen := make(chan string, 2)
	bus := New(func(message string) { seen <- message })
	for _, want := range []string{"created", "updated"} {
		bus.Publish(want)
		select {
		case got := <-seen:
			if got != want {
				t.Fatalf("got %q, want %q", got, want)
			}
		case <-time.After(2 * time.Second):
			t.Fatalf("%q was never delivered", want)
		}
	}
}
