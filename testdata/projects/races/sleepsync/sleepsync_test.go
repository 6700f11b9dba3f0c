package sleepsync

import (
	"sync/atomic"
	"testing"
	"time"
)

func TestRace(t *testing.T) {
	var loaded atomic.Int32
	warmUp := func(keys []string) {
		loaded.Store(int32(len(keys))) // window
	}
	go warmUp([]string{"users", "orders"})
	time.Sleep(20 * time.Millisecond)
	if got := loaded.Load(); got != 2 {
		t.Fatalf("%d keys are loaded, want 2", got)
	}
}
