package main

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"time"

	"repro/orchestrator"
	"repro/workers"
	"repro/workers/agentbin"
	"repro/workers/docker"
	"repro/workers/fleet"
	"repro/workers/sandbox"
)

func (a *app) agents() agentbin.Store { return agentbin.Store{Dir: a.cached(agentsDir)} }

// dockerOptions returns those of the first engine.
func (a *app) dockerOptions(scratch string) docker.Options {
	return docker.Options{
		Engine: cmp.Or(a.Engines...), OneOfSeveral: len(a.Engines) > 1, Agents: a.agents(), Scratch: scratch, Reporter: a.progress, Aside: a.aside.Go,
		Fetch: docker.Fetch{Network: a.Fetch.Network, Env: workers.HostVariables(a.Fetch.PassEnv), Files: a.Fetch.Files},
	}
}

// eachEngine connects to the engines side by side, and calls use with each that answers.
// Both results have an entry for each engine, and so has any list that use fills by its index.
func (a *app) eachEngine(ctx context.Context, scratch string, use func(int, *docker.Backend) error) ([]fleet.Engine, []error) {
	engines, errs := make([]fleet.Engine, a.engineCount()), make([]error, a.engineCount())
	var group sync.WaitGroup
	for i := range engines {
		options := a.dockerOptions(scratch)
		if i > 0 {
			options.Engine = a.Engines[i]
		}
		group.Go(func() {
			engine, err := docker.New(ctx, options)
			if err == nil {
				engines[i], err = engine, use(i, engine)
			}
			errs[i] = err
		})
	}
	group.Wait()
	return engines, errs
}

func (a *app) engineCount() int { return max(1, len(a.Engines)) }

func (a *app) openDocker(ctx context.Context, scratch string) (workers.Backend, error) {
	engines, errs := a.eachEngine(ctx, scratch, func(_ int, engine *docker.Backend) error {
		// Before this command looks for an image, so that it removes none that it has found.
		tidy, cancel := context.WithTimeout(ctx, time.Minute)
		defer cancel()
		// An engine lists its images slowly, the more so the more it has.
		if workers.Due(filepath.Join(a.cached(helpersDir), "tidied-"+url.QueryEscape(engine.Info().Machine))) {
			_, _ = engine.Tidy(tidy, false)
		} else {
			_, _ = engine.Reap(tidy, false)
		}
		return nil
	})
	if err := errors.Join(errs...); err != nil || len(engines) == 1 {
		return engines[0], err
	}
	if err := fleet.Check(ctx, engines); err != nil {
		return nil, err
	}
	// The watch outlasts an interrupt, after which workers on a frozen engine still have to be closed.
	return fleet.New(context.WithoutCancel(ctx), engines, fleet.Options{Repeat: len(a.Setup) > 0, Reporter: a.progress}), nil
}

func (a *app) openSandbox(ctx context.Context, scratch string) (*sandbox.Backend, error) {
	agent, err := a.agents().Local(ctx)
	if err != nil {
		return nil, err
	}
	home, _ := os.UserHomeDir()
	home, _ = filepath.EvalSymlinks(home)
	return sandbox.New(ctx, sandbox.Options{Agent: agent, Dir: a.cached(sandboxDir), Scratch: scratch, Hidden: []string{a.repo.Root, home}})
}

// backends returns the backends to try. Each reaps what has expired as it opens.
func (a *app) backends(scratch string) (choices []orchestrator.BackendChoice) {
	if a.onKubernetes() {
		return a.clusterChoice(scratch)
	}
	if options := a.dockerOptions(scratch); a.Backend != "sandbox" {
		choices = append(choices, orchestrator.BackendChoice{Early: true, Required: options.Named(), Open: func(ctx context.Context) (workers.Backend, error) {
			return a.openDocker(ctx, scratch)
		}})
	}
	if a.Backend != "docker" {
		choices = append(choices, orchestrator.BackendChoice{Early: true, Open: func(ctx context.Context) (workers.Backend, error) {
			sandbox.Tidy(a.cached(sandboxDir), false)
			return a.openSandbox(ctx, scratch)
		}})
	}
	return choices
}

// tidyHost removes the scratch folders of dead commands, and the dependencies, helpers and agents that have expired.
func (a *app) tidyHost(everything bool) workers.Tidied {
	tidied := workers.Tidied{Slots: workers.ReapScratch(a.cached(scratchDir))}
	for _, dir := range []string{depsDir, helpersDir, agentsDir} {
		tidied.Caches += workers.EvictDirs(a.cached(dir), everything, nil)
	}
	return tidied
}
