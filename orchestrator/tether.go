package orchestrator

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"syscall"
)

// guardScript reads the command's process id and then a release. If its input ends first, repro was killed or has given up.
const guardScript = `trap '' HUP INT TERM TSTP TTIN TTOU; echo; read -r own; read -r released || kill -s KILL -- ${own:+"-$own"} 0`

// A tether ends a command on the host if repro is killed. The command is born into the guard's process group, as it may
// have children before the guard can be told of it. It may then start a group of its own, as timeout does.
type tether struct {
	guard, command *exec.Cmd
	line           io.WriteCloser
}

// tie starts the guard of a command that has a context, and has not started.
func tie(command *exec.Cmd) (t *tether, err error) {
	t = &tether{guard: exec.Command("/bin/sh", "-c", guardScript), command: command}
	t.guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	ready, err := t.guard.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if t.line, err = t.guard.StdinPipe(); err != nil {
		return nil, err
	}
	if err := t.guard.Start(); err != nil {
		return nil, err
	}
	_, _ = ready.Read(make([]byte, 1))
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: t.guard.Process.Pid}
	command.Cancel = func() error {
		_, _ = syscall.Kill(-t.guard.Process.Pid, syscall.SIGTERM), syscall.Kill(-command.Process.Pid, syscall.SIGTERM)
		return nil
	}
	return t, nil
}

// run runs the command to its end. Unless that was cancelled, what it leaves behind lives on, such as a build tool's daemon.
func (t *tether) run(ctx context.Context) error {
	defer func() { _, _ = t.line.Close(), t.guard.Wait() }()
	if err := t.command.Start(); err != nil {
		return err
	}
	_, _ = fmt.Fprintln(t.line, t.command.Process.Pid)
	err := t.command.Wait()
	if ctx.Err() == nil {
		_, _ = fmt.Fprintln(t.line)
	}
	return err
}
