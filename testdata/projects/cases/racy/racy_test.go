package racy

import (
	"testing"
	"time"
)

var shared int

func write() { shared++ }

func TestRace(t *testing.T) {
	done := make(chan bool)
	go func() {
		write()
		close(done)
	}()
	time.Sleep(time.Millisecond)
	write()
	<-done
}
