package workers

import (
	"os/exec"
	"syscall"
	"time"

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
		_ = cmd.Wait()
		if cleanup != nil {
			cleanup()
		}
	}), nil
}
