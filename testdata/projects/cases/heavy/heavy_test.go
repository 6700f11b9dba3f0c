package heavy

import (
	"syscall"
	"testing"
	"time"
)

// It uses more CPU time than half a CPU gives in one period, on any machine.
func TestHeavy(t *testing.T) {
	for used := time.Duration(0); used < 70*time.Millisecond; {
		var usage syscall.Rusage
		if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
			t.Fatal(err)
		}
		used = time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
}
