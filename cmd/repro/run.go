package main

import (
	"context"

	"github.com/spf13/cobra"

	"repro/cmd/internal/config"
	"repro/orchestrator"
	"repro/orchestrator/verdict"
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
		RunE: judges(func(ctx context.Context, a *app, services orchestrator.Services) (verdict.Result, error) {
			return orchestrator.Run(ctx, services, a.Options)
		}),
	}
	cmd.Flags().SortFlags = false
	config.AddFlags(cmd.Flags(), false)
	return cmd
}
