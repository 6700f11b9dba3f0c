package lostupdate

import (
	"sync"
	"testing"
)

func TestRace(t *testing.T) {
	inventory := New()
	var deliveries sync.WaitGroup
	for range 2 {
		deliveries.Add(1)
		go func() {
			defer deliveries.Done()
			inventory.Restock("bolt", 5)
		}()
	}
	deliveries.Wait()
	if got := inventory.Count("bolt"); got != 10 {
		t.Fatalf("Count() = %d, want 10", got)
	}
}
