package earlydone

import "testing"

func TestRace(t *testing.T) {
	if got := Start(func() int64 { return 6 * 7 }).Wait(); got != 42 {
		t.Fatalf("Wait() = %d, want 42", got)
	}
}
