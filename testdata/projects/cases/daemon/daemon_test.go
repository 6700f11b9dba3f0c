package daemon

import (
	"net"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"
)

func init() {
	if os.Getenv("BE_DAEMON") != "" {
		time.Sleep(time.Hour)
	}
}

// TestDaemon leaves a process that holds a port and the output's pipe.
func TestDaemon(t *testing.T) {
	l, err := net.Listen("tcp", "127.0.0.1:47614")
	if err != nil {
		t.Fatal(err)
	}
	socket, _ := l.(*net.TCPListener).File()
	cmd := exec.Command(os.Args[0])
	cmd.Env, cmd.ExtraFiles, cmd.Stdout = []string{"BE_DAEMON=1"}, []*os.File{socket}, os.Stdout
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
}
