package forward

import (
	"bytes"
	"io"
	"net"
	"os"
	"testing"
)

func TestEcho(t *testing.T) {
	c, err := net.Dial("tcp", "localhost:"+os.Getenv("ECHO_PORT"))
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	sent := bytes.Repeat([]byte("0123456789"), 100_000)
	go func() {
		c.Write(sent)
		c.(*net.TCPConn).CloseWrite()
	}()
	if got, err := io.ReadAll(c); !bytes.Equal(got, sent) {
		t.Fatalf("got %d bytes back: %v", len(got), err)
	}
}
