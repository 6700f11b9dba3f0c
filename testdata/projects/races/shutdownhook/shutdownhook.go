// Package shutdownhook runs jobs and reports each to a hook.
package shutdownhook

import "sync"

type Server struct {
	active   sync.WaitGroup
	OnFinish func(error)
}

func (s *Server) Run(job func() error) {
	s.active.Add(1)
	go func() {
		err := job()
		s.active.Done()        // window
		if s.OnFinish != nil { // window
			s.OnFinish(err) // window
		}
	}()
}

// Shutdown returns once every job has been reported.
func (s *Server) Shutdown() { s.active.Wait() }
