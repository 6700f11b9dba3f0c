package computing

import (
	"syscall"
	"testing"
	"time"
)

// TestComputes uses 50 ms of CPU time, however long that takes.
func TestComputes(t *testing.T) {
	var usage syscall.Rusage
	for time.Duration(usage.Utime.Nano()+usage.Stime.Nano()) < 50*time.Millisecond {
		for i := 0; i < 200_000; i++ {
		}
		if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
			t.Fatal(err)
		}
	}
}
