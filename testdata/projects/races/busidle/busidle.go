// Package busidle delivers messages in order, from a goroutine that runs only while there are some.
package busidle

import "sync"

type Bus struct {
	mu       sync.Mutex
	pending  []string
	draining bool
	handle   func(string)
}

func New(handle func(string)) *Bus { return &Bus{handle: handle} }

func (b *Bus) Publish(message string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.pending = append(b.pending, message)
	if !b.draining {
		b.draining = true
		go b.drain()
	}
}

func (b *Bus) drain() {
	for {
		b.mu.Lock()
		batch := b.pending
		b.pending = nil
		b.mu.Unlock()        // window
		if len(batch) == 0 { // window
			break // window
		}
		for _, message := range batch {
			b.handle(message)
		}
	}
	b.mu.Lock() // window
	b.draining = false
	b.mu.Unlock()
}
