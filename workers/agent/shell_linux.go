package agent

import (
	"errors"
	"fmt"
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"repro/workers/wire"
)

// shell runs a command whose input and output are a person's.
func (s *server) shell(sh wire.Shell) (r wire.Result, err error) {
	if err := s.slot.place(sh.Files); err != nil {
		return r, err
	}
	output, err := newTap(screen{s.conn})
	if err != nil {
		return r, err
	}
	defer output.finish()
	stdin, keys, err := os.Pipe()
	sys, files := &syscall.SysProcAttr{Setpgid: true}, []*os.File{stdin, output.w, output.w}
	if sh.Rows > 0 {
		keys, stdin, err = openTerminal(sh.Rows, sh.Columns)
		sys, files = &syscall.SysProcAttr{Setsid: true, Setctty: true}, []*os.File{stdin, stdin, stdin}
	}
	if err != nil {
		return r, err
	}
	shown := make(chan struct{})
	go func() {
		defer close(shown)
		if sh.Rows > 0 {
			_, _ = keys.WriteTo(screen{s.conn})
		}
	}()
	go func() {
		for text := range s.keys {
			if _, _ = keys.Write(text.Data); text.EOF && sh.Rows == 0 {
				_ = keys.Close()
			}
		}
	}()
	pid, err := s.start(sh.Command, 0, files, sys, nil)
	if _ = stdin.Close(); err == nil {
		await(pid, &r)
		sweep()
		<-shown
	}
	return r, err
}

type screen struct{ conn *wire.Conn }

func (s screen) Write(p []byte) (int, error) {
	return len(p), s.conn.Send(wire.Frame{Screen: &wire.Text{Data: p}})
}

func openTerminal(rows, columns int) (ours, theirs *os.File, err error) {
	if ours, err = os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0); err != nil {
		return nil, nil, err
	}
	fd := int(ours.Fd())
	number, err := unix.IoctlGetInt(fd, unix.TIOCGPTN)
	size := unix.Winsize{Row: uint16(rows), Col: uint16(columns)}
	if err = errors.Join(err, unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0), unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &size)); err != nil {
		return nil, nil, err
	}
	if theirs, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0); err == nil {
		_ = theirs.Chmod(0o666) // the test's user may open it again
	}
	return ours, theirs, err
}
