package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"repro/orchestrator/verdict"
	"repro/workers"
	"repro/workers/docker"
	"repro/workers/sandbox"
)

func cleanCommand() *cobra.Command {
	return &cobra.Command{
		Use: "clean", Short: "Remove repro's snapshots, caches and abandoned workers; stored runs stay", Args: cobra.NoArgs,
		RunE: does(func(cmd *cobra.Command, _ []string) error {
			a, err := load(cmd, nil)
			if err != nil {
				return err
			}
			parts := []workers.Tidied{a.tidyHost(false)}
			if workers.InUse(a.cached(scratchDir)) {
				return fmt.Errorf("another repro command is using %s; clean up once it has ended", a.cache)
			}
			archives, err := a.cleanCluster(cmd.Context())
			parts = append(parts, a.tidyHost(true), archives)
			if a.Backend != "docker" && !a.onKubernetes() {
				parts = append(parts, sandbox.Tidy(a.cached(sandboxDir), true))
			}
			if options := a.dockerOptions(""); a.Backend != "sandbox" && !a.onKubernetes() {
				tidied := make([]workers.Tidied, a.engineCount())
				engines, errs := a.eachEngine(cmd.Context(), "", func(i int, engine *docker.Backend) (err error) {
					tidied[i], err = engine.Tidy(cmd.Context(), true)
					return err
				})
				if parts = append(parts, tidied...); engines[0] != nil || options.Named() || a.Backend == "docker" {
					err = errors.Join(errs...)
				}
			}
			var sum workers.Tidied
			for _, p := range parts {
				sum = workers.Tidied{Slots: sum.Slots + p.Slots, Snapshots: sum.Snapshots + p.Snapshots, Caches: sum.Caches + p.Caches}
			}
			fmt.Printf("Removed %s, %s and %s.\n",
				verdict.Plural(sum.Snapshots, "snapshot"), verdict.Plural(sum.Caches, "cache"), verdict.Plural(sum.Slots, "abandoned worker"))
			return err
		}),
	}
}
