// Package closesend buffers metrics for an exporter.
package closesend

import "sync/atomic"

type Reporter struct {
	closed  atomic.Bool
	Samples chan int
}

func New() *Reporter { return &Reporter{Samples: make(chan int, 16)} }

// Report says whether the sample was accepted.
func (r *Reporter) Report(sample int) bool {
	if r.closed.Load() { // window
		return false
	}
	select { // window
	case r.Samples <- sample:
		return true
	default:
		return false
	}
}

func (r *Reporter) Close() {
	if r.closed.CompareAndSwap(false, true) {
		close(r.Samples)
	}
}
