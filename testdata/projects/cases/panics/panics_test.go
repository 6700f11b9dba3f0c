package panics

import (
	"os"
	"testing"
	"time"
)

func explode() { panic("boom") }

func TestSubtestPanics(t *testing.T) {
	t.Run("inner", func(t *testing.T) { explode() })
}

func TestGoroutinePanics(t *testing.T) {
	go explode()
	time.Sleep(time.Hour)
}

func TestExits(t *testing.T) { os.Exit(0) }
