package agent

import (
	"io"
	"os"
	"syscall"
	"time"
)

// A tap is a pipe whose output flows into a sink.
type tap struct {
	r, w *os.File
	sink io.Writer
	done chan struct{}
}

func newTap(sink io.Writer) (*tap, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	_ = w.Chmod(0o666) // so that a test that runs as another user can open /dev/stderr
	t := &tap{r: r, w: w, sink: sink, done: make(chan struct{})}
	go func() {
		defer close(t.done)
		_, _ = io.Copy(sink, r)
	}()
	return t, nil
}

// finish takes what has been written so far. It does not wait for the end of
// the pipe, which a daemon may hold open.
func (t *tap) finish() {
	_ = t.w.Close()
	_ = t.r.SetReadDeadline(time.Now())
	<-t.done
	_ = t.r.SetReadDeadline(time.Time{})
	if raw, err := t.r.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			var buf [4096]byte
			// A pipe holds at most 1 MiB; anything further was written after the exit.
			for range (1 << 20) / len(buf) {
				n, _ := syscall.Read(int(fd), buf[:])
				if n <= 0 {
					return
				}
				_, _ = t.sink.Write(buf[:n])
			}
		})
	}
	go func() {
		_, _ = io.Copy(io.Discard, t.r)
		_ = t.r.Close()
	}()
}
