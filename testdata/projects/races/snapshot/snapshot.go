// Package snapshot is a setting that can be watched.
package snapshot

import "sync"

type Setting struct {
	mu       sync.Mutex
	value    string
	watchers []chan string
}

func (s *Setting) Set(value string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.value = value
	for _, watcher := range s.watchers {
		select {
		case <-watcher: // Only the latest value matters.
		default:
		}
		watcher <- value
	}
}

// Watch returns the current value and a channel of later ones.
func (s *Setting) Watch() (string, <-chan string) {
	s.mu.Lock()
	current := s.value
	s.mu.Unlock()                   // window
	changes := make(chan string, 1) // window
	s.mu.Lock()                     // window
	s.watchers = append(s.watchers, changes)
	s.mu.Unlock()
	return current, changes
}
