package hang

import (
	"testing"
	"time"
)

// A pending timer keeps the runtime from calling it a deadlock.
func waitForever() { <-time.After(time.Hour) }

func TestHang(t *testing.T) { waitForever() }
