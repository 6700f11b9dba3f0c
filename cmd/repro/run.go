package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"repro/cmd/internal/config"
	"repro/orchestrator"
	"repro/orchestrator/record"
	"repro/orchestrator/verdict"
	"repro/workers"
	"repro/workers/host"
)

func runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [TARGET...] [--junit GLOB | --check -- COMMAND...]",
		Short: "Run tests many times in clean workers, and compare with this machine",
		Long: "Run tests many times in clean workers, and compare with this machine.\n\n" +
			"A target is a path, a test name, or both. None means the target in repro.yaml, or else every suite below this folder.\n" +
			"Each value of a factor's flag makes a profile: --cpus 0.5,2 --image a,b is four.\n" +
			"Each flag is also a key in repro.yaml and a REPRO_* variable.",
		Example: "  repro run ./bus TestSend --cpus 0.5,2 --count 300\n  repro run --profile clean,foreign,shuffled\n" +
			"  repro run --junit 'reports/*.xml' -- make test\n  repro run --check -- npx tsc --noEmit",
		RunE: does(func(cmd *cobra.Command, targets []string) error {
			started := time.Now()
			a, err := load(cmd, targets, true)
			var result verdict.Result
			if err == nil {
				result, err = a.run(cmd.Context())
			}
			if orchestrator.IsUsage(err) {
				return err
			}
			if err != nil { // too early for a stored run, and still owed a result
				run := record.Run{Command: "run", Started: started, Invocation: a.Invocation, Interrupted: cmd.Context().Err() != nil}
				if !run.Interrupted {
					run.Error = err.Error()
				}
				result = verdict.Judge(&run)
			}
			if err := a.print(result); err != nil {
				return err
			}
			if a.Format != "table" && result.Error != "" {
				a.progress.Status(result.Error)
			}
			return exitCode(result.ExitCode())
		}),
	}
	cmd.Flags().SortFlags = false
	config.AddFlags(cmd.Flags(), false)
	return cmd
}

// run wires up the services that the orchestrator works with.
func (a *app) run(ctx context.Context) (verdict.Result, error) {
	drivers, err := a.driverSources(ctx)
	if err != nil {
		return verdict.Result{}, err
	}
	runs, err := a.openStore()
	if err != nil {
		return verdict.Result{}, err
	}
	defer func() { _ = runs.Close() }()
	a.tidyHost(false)
	scratch, err := a.newScratch()
	if err != nil {
		return verdict.Result{}, err
	}
	defer scratch.Remove()
	deps := filepath.Join(a.cached(depsDir), a.repo.Key)
	agent, err := a.agents().Local(ctx)
	if err = errors.Join(err, workers.Use(deps)); err != nil {
		return verdict.Result{}, err
	}
	self, _ := os.Executable()
	return orchestrator.Run(ctx, orchestrator.Services{
		Repo: a.repo, Drivers: drivers, Store: runs, Deps: deps, Scratch: scratch.Dir, Progress: a.progress, Version: fileStamp(self),
		Host: host.Backend{Agent: agent, Root: a.repo.Root, Scratch: scratch.Dir}, Backends: a.backends(scratch.Dir),
	}, a.Options)
}
