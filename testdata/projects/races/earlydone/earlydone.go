// Package earlydone computes a value in the background.
package earlydone

import "sync/atomic"

type Future struct {
	done  chan struct{}
	value atomic.Int64
}

func Start(compute func() int64) *Future {
	f := &Future{done: make(chan struct{})}
	go func() {
		value := compute()
		close(f.done)        // window
		f.value.Store(value) // window
	}()
	return f
}

func (f *Future) Wait() int64 {
	<-f.done
	return f.value.Load()
}
