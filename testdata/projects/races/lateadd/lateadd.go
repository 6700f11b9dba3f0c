// Package lateadd answers requests and audits them in the background.
package lateadd

import (
	"strings"
	"sync"
	"sync/atomic"
)

type Service struct {
	audits  sync.WaitGroup
	audited atomic.Int32
}

func (s *Service) Handle(request string) <-chan string {
	reply := make(chan string, 1)
	go func() { reply <- strings.ToUpper(request) }()
	go s.audit()
	return reply
}

func (s *Service) audit() {
	s.audits.Add(1) // window
	defer s.audits.Done()
	s.audited.Add(1)
}

// Flush waits for the audits and returns their number.
func (s *Service) Flush() int {
	s.audits.Wait()
	return int(s.audited.Load())
}
