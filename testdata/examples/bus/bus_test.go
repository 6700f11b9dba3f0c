package bus

import (
	"testing"
	"time"
)

// The limit looks generous, at several times what two frames need. But a runner
// with half a CPU stops the whole process for 50 ms whenever its quota runs out.
func TestSend(t *testing.T) {
	b := New()
	defer b.Close()
	start := time.Now()
	b.Send("first")
	b.Send("second")
	for _, want := range []string{"first", "second"} {
		if frame := <-b.Frames; frame.Payload != want {
			t.Fatalf("got frame %q, want %q", frame.Payload, want)
		}
	}
	if took := time.Since(start); took > 40*time.Millisecond {
		t.Errorf("two frames took %v, want at most 40ms", took)
	}
}
