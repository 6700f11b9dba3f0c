package orchestrator

import (
	"testing"
	"time"

	"repro/orchestrator/record"
	"repro/profiles"
)

func TestDefaultTimeout(t *testing.T) {
	p := &project{durations: &durations{}}
	newArm := func(host bool, factor, value string) *arm {
		profile, _ := profiles.Base().With(factor, value)
		return &arm{Arm: &record.Arm{Host: host}, session: &session{}, project: p, profile: profile}
	}
	host, clean, starved, repeated := newArm(true, "repeat", "1"), newArm(false, "cpus", "2"), newArm(false, "cpus", "0.5"), newArm(false, "repeat", "9")
	want := func(when string, a *arm, limit time.Duration) {
		t.Helper()
		if got, _ := a.timeout("u"); got != limit {
			t.Errorf("%s: %v, want %v", when, got, limit)
		}
	}
	want("at first", starved, 20*time.Minute)
	host.passed("u", time.Millisecond, true)
	want("after a skip on the host", clean, 10*time.Minute)
	want("on the host itself", host, 30*time.Second)
	host.passed("u", time.Millisecond, false)
	want("after a pass on the host", starved, 4*time.Minute)
	clean.passed("u", 4*time.Second, false)
	want("after a pass in a worker", starved, 80*time.Second)
	want("for other work", repeated, 10*time.Minute)
}
