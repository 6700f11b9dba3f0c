// Package lostwakeup is a queue with one blocking consumer.
package lostwakeup

import (
	"context"
	"sync"
)

type Queue struct {
	mu    sync.Mutex
	items []string
	wake  chan struct{}
}

func New() *Queue {
	return &Queue{wake: make(chan struct{})}
}

func (q *Queue) Put(item string) {
	q.mu.Lock()
	q.items = append(q.items, item)
	q.mu.Unlock()
	select {
	case q.wake <- struct{}{}:
	default:
	}
}

func (q *Queue) Take(ctx context.Context) (string, error) {
	for {
		q.mu.Lock()
		if len(q.items) > 0 {
			item := q.items[0]
			q.items = q.items[1:]
			q.mu.Unlock()
			return item, nil
		}
		q.mu.Unlock() // window
		select {      // window
		case <-q.wake:
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
}
