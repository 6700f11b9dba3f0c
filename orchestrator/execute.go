package orchestrator

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"repro/plugins"
)

// lingering is how long a command's output is waited for once it has ended, since a daemon may keep it open.
const lingering = 2 * time.Second

// execute runs a command as the user would have, shows what it prints, and keeps that in log.
func (s *session) execute(ctx context.Context, c plugins.Command, log io.Writer) error {
	cmd := exec.CommandContext(ctx, c.Argv[0], c.Argv[1:]...)
	cmd.Dir, cmd.WaitDelay = c.Dir, lingering
	cmd.Env = addVariables(cmd.Environ(), c.Env)
	printed, w := io.Pipe()
	cmd.Stdout = io.MultiWriter(log, w)
	cmd.Stderr = cmd.Stdout
	shown := make(chan struct{})
	go func() {
		defer close(shown)
		for lines := bufio.NewReaderSize(printed, 64<<10); ; {
			line, _, err := lines.ReadLine()
			if err != nil {
				return
			}
			s.Progress.Echo(string(line))
		}
	}()
	line := s.masker.Mask(shellquote.Join(c.Argv...))
	s.Progress.Status("running " + line)
	err := runTethered(ctx, cmd)
	_ = w.Close()
	<-shown
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case exited:
		s.run.Exits = append(s.run.Exits, fmt.Sprintf("`%s` failed (%s)", line, exit))
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return fmt.Errorf("run %s: %w", line, err)
	}
	return nil
}

// addVariables appends variables, in whose values $NAME stands for that variable's own value so far.
func addVariables(env, more []string) []string {
	added := map[string]string{}
	for _, pair := range more {
		name, value, _ := strings.Cut(pair, "=")
		old, ok := added[name]
		if !ok {
			old = os.Getenv(name)
		}
		added[name] = strings.ReplaceAll(value, "$"+name, old)
		env = append(env, name+"="+added[name])
	}
	return env
}
