package sleepy

import (
	"testing"
	"time"
)

func TestSleep(t *testing.T) { time.Sleep(200 * time.Millisecond) }
