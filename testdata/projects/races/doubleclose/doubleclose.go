// Package doubleclose is a stream that either end may close.
package doubleclose

type Stream struct {
	closed chan struct{}
}

func New() *Stream { return &Stream{closed: make(chan struct{})} }

func (s *Stream) Closed() <-chan struct{} { return s.closed }

// Close may be called more than once.
func (s *Stream) Close() {
	select {
	case <-s.closed:
	default:
		close(s.closed) // window
	}
}
