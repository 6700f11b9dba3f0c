package races

import "testing"

var n int

func bump(done chan bool) {
	n = 1
	done <- true
}

func TestBump(t *testing.T) {
	done := make(chan bool)
	go bump(done)
	n = 2
	<-done
}
