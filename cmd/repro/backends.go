package main

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"repro/orchestrator"
	"repro/workers"
	"repro/workers/agentbin"
	"repro/workers/docker"
	"repro/workers/sandbox"
)

func (a *app) agents() agentbin.Store { return agentbin.Store{Dir: a.cached(agentsDir)} }

func (a *app) dockerOptions(scratch string) docker.Options {
	return docker.Options{
		Engine: a.Engine, Agents: a.agents(), Scratch: scratch, Reporter: a.progress,
		Fetch: docker.Fetch{Network: a.Fetch.Network, Env: workers.HostVariables(a.Fetch.PassEnv), Files: a.Fetch.Files},
	}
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
		choices = append(choices, orchestrator.BackendChoice{Required: options.Named(), Open: func(ctx context.Context) (workers.Backend, error) {
			engine, err := docker.New(ctx, options)
			if err != nil {
				return nil, err
			}
			// Before any image is looked for, so that none is found and then removed.
			tidy, cancel := context.WithTimeout(ctx, time.Minute)
			defer cancel()
			_, _ = engine.Tidy(tidy, false)
			return engine, nil
		}})
	}
	if a.Backend != "docker" {
		choices = append(choices, orchestrator.BackendChoice{Open: func(ctx context.Context) (workers.Backend, error) {
			sandbox.Tidy(a.cached(sandboxDir), false)
			return a.openSandbox(ctx, scratch)
		}})
	}
	return choices
}

// tidyHost removes the scratch folders of dead commands, and fetched dependencies that have expired.
func (a *app) tidyHost(everything bool) workers.Tidied {
	return workers.Tidied{
		Slots:  workers.ReapScratch(a.cached(scratchDir)),
		Caches: workers.EvictDirs(a.cached(depsDir), everything, nil),
	}
}
