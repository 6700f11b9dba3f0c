package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"repro/orchestrator"
	"repro/orchestrator/record"
	"repro/orchestrator/store"
	"repro/orchestrator/verdict"
	"repro/workers"
	"repro/workers/host"
)

// A policy is the work of a command that ends with a verdict.
type policy func(context.Context, *app, orchestrator.Services) (verdict.Result, error)

// judges adapts a policy to cobra: it prints the result, and exits as the verdict says.
func judges(do policy) func(*cobra.Command, []string) error {
	return does(func(cmd *cobra.Command, args []string) error {
		started := time.Now()
		a, err := load(cmd, args)
		if err == nil && len(a.Audit.Reports) == 0 { // reports can be counted anywhere
			err = a.repoErr
		}
		var result verdict.Result
		if err == nil {
			result, err = a.work(cmd.Context(), do)
		}
		if orchestrator.IsUsage(err) || result.Shell {
			return err
		}
		if err != nil { // too early for a stored run, and still owed a result
			run := record.Run{Command: cmd.Name(), Started: started, Invocation: a.MaskedInvocation(), Interrupted: cmd.Context().Err() != nil}
			if !run.Interrupted {
				run.Error = a.Masker().Mask(err.Error())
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
	})
}

// work wires up the services that the orchestrator works with.
func (a *app) work(ctx context.Context, do policy) (verdict.Result, error) {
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
	defer a.aside.Wait()
	deps := filepath.Join(a.cached(depsDir), cmp.Or(a.repo.Key, noRepo))
	agent, err := a.agents().Local(ctx)
	if err = errors.Join(err, workers.Use(deps)); err != nil {
		return verdict.Result{}, err
	}
	self, _ := os.Executable()
	return do(ctx, a, orchestrator.Services{
		Repo: a.repo, Drivers: a.withMissing(drivers), Store: runs, Deps: deps, Helpers: a.cached(helpersDir), Scratch: scratch.Dir, Progress: a.progress, Version: fileStamp(self),
		Host: host.Backend{Agent: agent, Root: a.repo.Root, Scratch: scratch.Dir}, Backends: a.backends(scratch.Dir),
		HostSystem: func(ctx context.Context) (workers.Backend, error) { return a.openSandbox(ctx, scratch.Dir) },
	})
}

// withStore adapts to cobra a command that needs only the store, and so no repository under --store.
func withStore(work func(*cobra.Command, *app, *store.Store, []string) error) func(*cobra.Command, []string) error {
	return does(func(cmd *cobra.Command, args []string) error {
		a, err := load(cmd, nil)
		if err == nil && a.Store == "" {
			err = a.repoErr
		}
		if err != nil {
			return err
		}
		runs, err := a.openStore()
		if err != nil {
			return err
		}
		defer func() { _ = runs.Close() }()
		return work(cmd, a, runs, args)
	})
}
