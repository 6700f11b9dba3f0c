package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"

	"repro/orchestrator/hunt"
	"repro/workers/wire"
)

// A Terminal is where a person talks to a shell. Rows and Columns are 0 for plain streams.
type Terminal struct {
	In            io.Reader
	Out           io.Writer
	Rows, Columns int
	// Enter is called before the shell starts, and what it returns afterwards.
	Enter func() (leave func())
}

// testCommand is the program that runs one attempt, within a shell.
const testCommand = "repro-test"

// shell opens a shell in a slot that is set up as for an attempt.
func (l *lab) shell(ctx context.Context, c hunt.Condition, t Terminal) error {
	a, err := l.armFor(ctx, hunt.Order{Condition: c, Count: 1, Name: c.Profile.Name})
	if err != nil {
		return err
	}
	if a.ready == nil {
		return errors.New("the target does not build, or has no test to run; `repro replay` without --shell says more")
	}
	defer a.release()
	a.ready.spoiled = true
	script := "#!/bin/sh\nstatus=0\n"
	seed := cmp.Or(c.Seed, l.Seed%(1<<31-1)+1)
	commands := a.commands(seed, a.plans(seed, 0), 0)
	if c.Profile.Stall != "" {
		l.Say("the recipe's stalls are not made in a shell")
	}
	for _, command := range commands {
		words := slices.Concat([]string{"env"}, command.Env, command.Argv)
		line := strings.ReplaceAll(shellquote.Join(words...), `\$PATH`, `"$PATH"`)
		script += fmt.Sprintf("(cd %s && %s \"$@\") || status=$?\n", shellquote.Join(command.Dir), line)
	}
	last := commands[len(commands)-1]
	shell := wire.Shell{
		Argv: []string{"sh", "-c", "if command -v bash >/dev/null; then exec bash; else exec sh; fi"}, Dir: last.Dir,
		Env:  slices.Concat(last.Env, []string{"PATH=$PATH:" + wire.ToolsDir, "TERM=xterm"}),
		Rows: t.Rows, Columns: t.Columns,
		Files: append(slices.Clip(c.Left),
			wire.File{Path: wire.ToolsDir + "/" + testCommand, Mode: 0o755, Data: []byte(script + "exit $status\n")},
			wire.File{Path: wire.HomeDir + "/.bash_history", Mode: fs.FileMode(0o600), Data: []byte(testCommand + "\n")}),
	}
	l.Say("you are in the failing environment, which is gone when you exit; " + strconv.Quote(testCommand) + " runs the test")
	defer t.Enter()()
	_, err = a.ready.Shell(ctx, shell, t.In, t.Out)
	l.run.Shell = err == nil
	return err
}
