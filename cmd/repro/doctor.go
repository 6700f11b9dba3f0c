package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"repro/orchestrator"
	"repro/workers"
	"repro/workers/docker"
	"repro/workers/fleet"
	"repro/workers/host"
)

// A check is one line of the doctor's report.
type check struct {
	Name   string `json:"name"`
	Status string `json:"status"`
	Detail string `json:"detail"`
}

const (
	statusOK = "ok"
	// statusAbsent is for something that repro can do without.
	statusAbsent = "absent"
	statusFailed = "failed"
)

func checked(name, detail string, err error, needed bool) check {
	switch {
	case err == nil:
		return check{name, statusOK, detail}
	case needed:
		return check{name, statusFailed, err.Error()}
	}
	return check{name, statusAbsent, err.Error()}
}

func doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use: "doctor", Short: "Check that repro can work here, and say how to mend what it cannot", Args: cobra.NoArgs,
		RunE: does(func(cmd *cobra.Command, _ []string) error {
			a, err := load(cmd, nil)
			if err != nil {
				return err
			}
			scratch, err := a.newScratch()
			if err != nil {
				return err
			}
			defer scratch.Remove()
			checks := append(a.checkProject(cmd, scratch.Dir), a.checkBackends(cmd.Context(), scratch.Dir)...)
			var rows [][]string
			code := 0
			for _, c := range checks {
				rows = append(rows, []string{c.Name, c.Status, c.Detail})
				if c.Status == statusFailed {
					code = exitError
				}
			}
			if err := a.list([]string{"CHECK", "STATUS", "DETAIL"}, rows, map[string]any{"schema": 1, "ok": code == 0, "checks": checks}); err != nil {
				return err
			}
			return exitCode(code)
		}),
	}
}

func (a *app) checkProject(cmd *cobra.Command, scratch string) []check {
	err := a.repoErr
	checks := []check{checked("repository", a.repo.Root, err, !orchestrator.IsUsage(err))}
	if err != nil {
		return checks
	}
	checks = append(checks, checked("configuration", cmp.Or(a.File, "none, and none is needed"), nil, true))
	dir, _ := a.storeDir()
	runs, err := a.openStore()
	if err == nil {
		err = runs.Close()
	}
	checks = append(checks, checked("store", dir, err, true), checked("cache", a.cache, nil, true))

	drivers, err := a.driverSources(cmd.Context())
	agent, agentErr := a.agents().Local(cmd.Context())
	if err = errors.Join(err, agentErr); err != nil {
		return append(checks, checked("drivers", "", err, true))
	}
	services := orchestrator.Services{Repo: a.repo, Drivers: a.withMissing(drivers), Scratch: scratch, Host: host.Backend{Agent: agent}}
	// Only a pod shows whether the cluster has room, a node and the image for one.
	var backend workers.Backend
	if a.onKubernetes() {
		if cluster, _, err := a.openCluster(cmd.Context(), scratch); err == nil {
			backend = cluster
		}
	}
	found, err := orchestrator.Inspect(cmd.Context(), services, a.Options, backend)
	if err != nil {
		return append(checks, checked("tests", "", err, true))
	}
	if len(found) == 0 {
		checks = append(checks, checked("tests", "", errors.New("no driver found tests here; `repro drivers` lists what repro can run"), false))
	}
	for _, p := range found {
		detail := fmt.Sprintf("tests in %s, with %s", p.Dir, p.Toolchain)
		if p.Image != "" {
			detail += "; a pod of " + p.Image + " starts"
		}
		checks = append(checks, checked(p.Driver+" driver", detail, p.Err, true))
	}
	return checks
}

func (a *app) checkBackends(ctx context.Context, scratch string) []check {
	if a.onKubernetes() {
		return a.checkCluster(ctx, scratch)
	}
	options := a.dockerOptions(scratch)
	var mode string
	about := make([]string, a.engineCount())
	engines, errs := a.eachEngine(ctx, scratch, func(i int, engine *docker.Backend) (err error) {
		about[i], err = engine.Describe(ctx)
		return err
	})
	engineErr := errors.Join(errs...)
	box, boxErr := a.openSandbox(ctx, scratch)
	if boxErr == nil {
		mode = box.Mode()
	}
	neither := engineErr != nil && boxErr != nil
	var checks []check
	for i, err := range errs {
		checks = append(checks, checked("docker", about[i], err, neither || a.Backend == "docker" || a.Backend == "auto" && options.Named()))
	}
	if len(engines) > 1 && engineErr == nil {
		checks = append(checks, checked("engines", fmt.Sprintf("all %d can run one build", len(engines)), fleet.Check(ctx, engines), true))
	}
	return append(checks, checked("sandbox", mode, boxErr, neither || a.Backend == "sandbox"))
}
