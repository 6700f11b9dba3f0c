package specimen

import (
	"os"
	"regexp"
	"syscall"
	"testing"
	"time"
)

func TestPasses(t *testing.T) {}

func TestSkips(t *testing.T) { t.Skip("not today") }

func TestFails(t *testing.T) { t.Error("got 1, want 2") }

func waitForever() { <-time.After(time.Hour) }

func TestHangs(t *testing.T) {
	if os.Getenv("CONFORMANCE_HANG") != "" {
		waitForever()
	}
}

var polluted, ranBefore bool

func TestVictim(t *testing.T) {
	if polluted {
		t.Error("the state is polluted")
	}
}

func TestPolluter(t *testing.T) { polluted = true }

func TestOnce(t *testing.T) {
	if ranBefore {
		t.Error("it ran before")
	}
	ranBefore = true
}

func TestThrottled(t *testing.T) {
	if os.Getenv("CONFORMANCE_QUOTA") == "" {
		return
	}
	throttles := func() string {
		v1, _ := os.ReadFile("/sys/fs/cgroup/cpu/cpu.stat")
		v2, _ := os.ReadFile("/sys/fs/cgroup/cpu.stat")
		return regexp.MustCompile(`nr_throttled \d+`).FindString(string(v1) + string(v2))
	}
	used := func() time.Duration {
		var usage syscall.Rusage
		_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	before := throttles()
	for start := used(); used()-start < 200*time.Millisecond; {
	}
	if throttles() != before {
		t.Error("the work was throttled")
	}
}
