package main

import (
	"context"

	"github.com/spf13/cobra"

	"repro/cmd/internal/config"
	"repro/orchestrator"
	"repro/orchestrator/verdict"
)

func sweepCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "sweep [TARGET...]", Short: "Search whole suites for flaky tests, night after night",
		Long: "Search whole suites for flaky tests, night after night.\n\n" +
			"After one clean pass with the audit, it replays known findings, and spends the rest of its budget (30 minutes) on other profiles\n" +
			"and on the tests that changed or have run least. Keep its --store between nights.",
		Example: "  repro sweep --budget 30m --store .repro --fail-on new --format markdown\n  repro sweep --shard 2/4",
		RunE: judges(func(ctx context.Context, a *app, services orchestrator.Services) (_ verdict.Result, err error) {
			if a.Sweep.HuntOptions, err = a.recipes(); err != nil {
				return verdict.Result{}, err
			}
			return orchestrator.Sweep(ctx, services, a.Options, a.Sweep)
		}),
	}
	cmd.Flags().SortFlags = false
	config.AddNamed(cmd.Flags(), "shard", "fail-on")
	config.AddFlags(cmd.Flags(), false, "count", "fail-fast")
	return cmd
}
