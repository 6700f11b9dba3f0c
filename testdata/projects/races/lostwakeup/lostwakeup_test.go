package lostwakeup

import (
	"context"
	"testing"
	"time"
)

func TestRace(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
	defer cancel()
	q := New()
	go q.Put("job")
	if item, err := q.Take(ctx); item != "job" {
		t.Fatalf("Take() = %q, %v", item, err)
	}
}
