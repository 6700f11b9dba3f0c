package lateadd

import (
	"testing"
	"time"
)

func TestRace(t *testing.T) {
	node := Start(5 * time.Millisecond)
	for range 2 {
		<-node.Beats
	}
	node.Stop()
	if !node.Released.Load() {
		t.Fatal("the lease is still held")
	}
}
