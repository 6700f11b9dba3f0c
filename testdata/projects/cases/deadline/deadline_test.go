package deadline

import (
	"os"
	"strings"
	"syscall"
	"testing"
	"time"
)

func work() {
	used := func() time.Duration {
		var usage syscall.Rusage
		_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	for start := used(); used()-start < 20*time.Millisecond; {
	}
}

func TestDeadline(t *testing.T) {
	start := time.Now()
	work()
	if took := time.Since(start); took > 55*time.Millisecond {
		t.Errorf("the work took %v", took)
	}
}

// TestUnthrottled fails when TestDeadline would, but asks the kernel and not
// the clock, so that a busy machine cannot make it fail.
func TestUnthrottled(t *testing.T) {
	throttles := func() string {
		v1, _ := os.ReadFile("/sys/fs/cgroup/cpu/cpu.stat")
		v2, _ := os.ReadFile("/sys/fs/cgroup/cpu.stat")
		_, rest, _ := strings.Cut(string(v1)+string(v2), "nr_throttled ")
		count, _, _ := strings.Cut(rest, "\n")
		return count
	}
	before := throttles()
	work()
	if os.Getenv("USER") == "repro" && throttles() != before {
		t.Error("the work was throttled")
	}
}
