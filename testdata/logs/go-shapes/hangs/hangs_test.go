package hangs

import (
	"testing"
	"time"
)

func wait() { <-time.After(time.Hour) }

func TestWait(t *testing.T) {
	t.Run("quick", func(t *testing.T) {})
	t.Run("slow", func(t *testing.T) { wait() })
}
