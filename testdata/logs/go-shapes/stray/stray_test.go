package stray

import (
	"testing"
	"time"
)

func TestStray(t *testing.T) {
	go func() { panic("stray") }()
	time.Sleep(time.Hour)
}
