package orchestrator

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"

	"repro/workers/agent"
)

// runTethered runs cmd, which has ctx, as the leader of a process group. If repro is killed meanwhile or ctx ends, a guard
// kills the group. Otherwise what the command leaves behind lives on, such as a build tool's daemon.
func runTethered(ctx context.Context, cmd *exec.Cmd) error {
	heard, tether, err1 := os.Pipe()
	refusal, refuse, err2 := os.Pipe()
	self, err3 := os.Executable()
	defer func() { _, _, _, _ = heard.Close(), tether.Close(), refusal.Close(), refuse.Close() }()
	if err := errors.Join(err1, err2, err3); err != nil {
		return err
	}
	guard := exec.Command("/bin/sh", "-c", `read -r group && ! read -r released && kill -s KILL -- "-$group"`)
	guard.Stdin, guard.SysProcAttr = heard, &syscall.SysProcAttr{Setpgid: true}
	if err := guard.Start(); err != nil {
		return err
	}
	defer func() { _, _ = tether.Close(), guard.Wait() }()

	// The new process names itself to the guard before it becomes the command. repro could be killed before it had done so.
	cmd.Path, cmd.Args = self, append([]string{self, agent.TetherArg, cmd.Path}, cmd.Args...)
	cmd.ExtraFiles, cmd.SysProcAttr = []*os.File{tether, refuse}, &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	err := cmd.Run()
	if ctx.Err() == nil {
		_, _ = fmt.Fprintln(tether)
	}
	_ = refuse.Close()
	if why, _ := io.ReadAll(refusal); len(why) > 0 {
		return errors.New(string(why))
	}
	return err
}
