package lateadd

import "testing"

func TestRace(t *testing.T) {
	var service Service
	if got := <-service.Handle("ping"); got != "PING" {
		t.Fatalf("the reply is %q", got)
	}
	if got := service.Flush(); got != 1 {
		t.Fatalf("%d requests were audited, want 1", got)
	}
}
