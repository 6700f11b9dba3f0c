package port

import (
	"net"
	"os"
	"testing"
	"time"
)

func TestFixedNames(t *testing.T) {
	l, err := net.Listen("tcp", "localhost:47613")
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	const name = "/tmp/repro-fixture.lock"
	f, err := os.OpenFile(name, os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		t.Fatal(err)
	}
	defer os.Remove(name)
	defer f.Close()
	time.Sleep(200 * time.Millisecond)
}
