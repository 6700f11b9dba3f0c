// Package recursiverlock picks a backend for a request.
package recursiverlock

import "sync"

type Balancer struct {
	mu       sync.RWMutex
	backends []string
}

func (b *Balancer) Add(backend string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.backends = append(b.backends, backend)
}

func (b *Balancer) Len() int {
	b.mu.RLock() // window
	defer b.mu.RUnlock()
	return len(b.backends)
}

func (b *Balancer) Pick(hash int) string {
	b.mu.RLock()         // window
	defer b.mu.RUnlock() // window
	count := b.Len()     // window
	if count == 0 {
		return ""
	}
	return b.backends[hash%count]
}
