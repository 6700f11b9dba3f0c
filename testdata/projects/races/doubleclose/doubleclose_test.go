package doubleclose

import "testing"

func TestRace(t *testing.T) {
	stream := New()
	peerGone := make(chan struct{})
	go func() {
		stream.Close()
		close(peerGone)
	}()
	stream.Close()
	<-peerGone
	select {
	case <-stream.Closed():
	default:
		t.Fatal("the stream is still open")
	}
}
