package orchestrator

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"
	"sync"
	"time"

	"repro/plugins"
	"repro/workers"
	"repro/workers/wire"
)

// maxSteps ends a driver that never finishes a stage. A step for each package of a huge repository fits.
const maxSteps = 20_000

// stage runs the commands that a driver asks for, until it ends the stage.
func (s *session) stage(ctx context.Context, p *project, agent *workers.Agent, turn plugins.Turn) (plugins.Step, error) {
	turn.Project, turn.Source, turn.Toolchain, turn.BuildArgs = p.Project, s.readable, p.toolchain, s.BuildArgs
	if f := s.foreign; f != nil && turn.Stage != plugins.Build {
		if turn.BuildArgs = f.fetchArgs; p.vetted != nil {
			turn.Project, turn.Source = *p.vetted, f.readable
		}
		if turn.Stage == plugins.Probe {
			turn.Layout.Root = turn.Source
		}
	}
	if turn.Helpers = s.Helpers; turn.Layout.Cache != "" {
		turn.Helpers = path.Join(turn.Layout.Cache, "helpers")
	} else if turn.InImage {
		turn.Helpers = ""
	}
	if turn.Delay {
		turn.Files = s.tree.Files()
	}
	defer s.remind(fmt.Sprintf("the %s stage of %s", turn.Stage, p.label()))()
	for range maxSteps {
		step, err := p.driver.Next(ctx, turn)
		switch {
		case err != nil:
			return step, err
		case step.Fault != "":
			return step, errors.New(step.Fault)
		case step.Run == nil:
			return step, nil
		}
		c := step.Run
		r, err := agent.Run(ctx, wire.Command{Argv: c.Argv, Dir: c.Dir, Env: c.Env, Write: c.Write, Collect: c.Collect, Stdout: true})
		if err == nil {
			err = harnessFault(r)
		}
		if err != nil {
			return step, fmt.Errorf("the %s stage of %s: %w", turn.Stage, p.label(), err)
		}
		turn.State, turn.Last = step.State, new(resultOf(r))
	}
	return plugins.Step{}, fmt.Errorf("the %s driver did not end its %s stage", p.info.Name, turn.Stage)
}

// remind says at doubling intervals that work with no time limit of its own goes on, until the function that it returns is called.
func (s *session) remind(work string) (stop func()) {
	done := make(chan struct{})
	var speaking sync.WaitGroup
	speaking.Go(func() {
		for began, age := time.Now(), time.Minute; ; age *= 2 {
			select {
			case <-done:
				return
			case <-time.After(time.Until(began.Add(age))):
				s.Progress.Status(fmt.Sprintf("%s has run for %s; only --budget limits it", work, age))
			}
		}
	})
	return func() {
		close(done)
		speaking.Wait()
	}
}

func resultOf(r wire.Result) plugins.Result {
	result := plugins.Result{StartErr: r.StartErr, ExitCode: r.ExitCode, Signal: r.Signal, Stdout: r.Stdout, Log: r.Log, Files: r.Files, Started: r.Started}
	if len(r.Digest) > 0 {
		result.Log = r.Digest
	}
	return result
}

// harnessFault returns an error if a result says nothing of the code that ran.
func harnessFault(r wire.Result) error {
	switch {
	case r.DiskFull:
		return errors.New("the worker's disk is full\nFree some space; `repro clean` removes repro's caches")
	case r.Overflow:
		return errors.New("one process gave more than 64 MiB of results\nChoose a smaller target, or a lower --repeat")
	}
	return nil
}

// script is one of the user's setup or before_each lines.
func (s *session) script(line string, layout workers.Layout) wire.Command {
	return wire.Command{Argv: []string{"sh", "-c", line}, Dir: layout.Root + "/" + s.ScriptDir, Required: true, Prepares: true}
}

// scriptError explains a script that failed, which is never a test's result.
func scriptError(key, line string, r wire.Result) error {
	how := fmt.Sprint("exit status ", r.ExitCode)
	if r.StartErr != "" || r.Signal != "" {
		how = r.StartErr + r.Signal
	}
	log := strings.TrimSpace(string(r.Log))
	return fmt.Errorf("%s: `%s` failed (%s)\n%s", key, line, how, log[max(0, len(log)-4096):])
}
