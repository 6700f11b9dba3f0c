// Package lateadd is a node that sends heartbeats while it holds a lease.
package lateadd

import (
	"sync"
	"sync/atomic"
	"time"
)

type Node struct {
	workers  sync.WaitGroup
	stop     chan struct{}
	Beats    <-chan time.Time
	ticker   *time.Ticker
	Released atomic.Bool
}

func Start(interval time.Duration) *Node {
	ticker := time.NewTicker(interval)
	n := &Node{stop: make(chan struct{}), Beats: ticker.C, ticker: ticker}
	go n.holdLease()
	return n
}

func (n *Node) holdLease() {
	n.workers.Add(1) // window
	defer n.workers.Done()
	<-n.stop
	n.Released.Store(true)
}

// Stop returns once the lease is released.
func (n *Node) Stop() {
	n.ticker.Stop()
	close(n.stop)
	n.workers.Wait()
}
