package workers

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"repro/workers/agent"
)

// Local returns the command that starts the agent at path on this machine. In a
// session of its own, it hears of Ctrl-C from repro and not from the terminal.
func Local(path string) *exec.Cmd {
	cmd := exec.Command(path, agent.ServeArg)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd
}

// Spawn starts a command made by Local. Closing the agent calls cleanup, if
// there is one, once the process is gone.
func Spawn(cmd *exec.Cmd, cleanup func()) (*Agent, error) {
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	stderr := &Tail{}
	cmd.Stderr, cmd.WaitDelay = stderr, time.Second
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return Connect(stdout, stdin, stderr, func() {
		_ = stdin.Close()
		defer time.AfterFunc(10*time.Second, func() { _ = cmd.Process.Kill() }).Stop()
		if cmd.Wait() != nil {
			killSession(cmd.Process.Pid)
		}
		if cleanup != nil {
			cleanup()
		}
	}), nil
}

// killSession ends what an agent on the host had no chance to. It finds nothing where there is no /proc.
func killSession(id int) {
	killed := map[int]bool{}
	for before := -1; len(killed) > before; { // one may fork meanwhile
		before = len(killed)
		entries, _ := os.ReadDir("/proc")
		for _, entry := range entries {
			pid, _ := strconv.Atoi(entry.Name())
			if session, err := unix.Getsid(pid); pid > 0 && err == nil && session == id {
				killed[pid] = true
				_ = syscall.Kill(pid, syscall.SIGKILL)
			}
		}
	}
}
