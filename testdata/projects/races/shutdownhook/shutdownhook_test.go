package shutdownhook

import (
	"sync/atomic"
	"testing"
)

func TestRace(t *testing.T) {
	var reported atomic.Bool
	server := &Server{OnFinish: func(err error) {
		reported.Store(err == nil) // window
	}}
	server.Run(func() error { return nil })
	server.Shutdown()
	if !reported.Load() {
		t.Fatal("the hook was not told of the success")
	}
}
