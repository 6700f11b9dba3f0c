// Package inflight is a link that carries one frame at a time.
package inflight

import (
	"errors"
	"io"
	"sync/atomic"
)

var ErrBusy = errors.New("a frame is already in flight")

type Link struct {
	busy atomic.Bool
	Wire io.Writer
}

// Send starts a write and returns the channel that gets its outcome.
func (l *Link) Send(frame string) <-chan error {
	outcome := make(chan error, 1)
	if !l.busy.CompareAndSwap(false, true) {
		outcome <- ErrBusy
		return outcome
	}
	go func() {
		_, err := io.WriteString(l.Wire, frame)
		outcome <- err      // window
		l.busy.Store(false) // window
	}()
	return outcome
}
