package main

import (
	"context"

	"github.com/spf13/cobra"

	"repro/cmd/internal/config"
	"repro/orchestrator"
	"repro/orchestrator/verdict"
)

func huntCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "hunt [TARGET...] [--junit GLOB | --check -- COMMAND...]",
		Short: "Make a test fail, name the cause, and save a recipe",
		Long: "Make a test fail, name the cause, and save a recipe.\n\n" +
			"It finds the file, variable, program, service, setting or other test on which the result depends, and confirms it with and without.\n" +
			"It ends when it has an answer or has tried everything, within 5 minutes of the build. With --budget, it searches for that long.",
		Example: "  repro hunt ./bus TestSend\n  repro hunt TestSend --budget 20m --out send.yaml\n  repro hunt --check -- npx tsc --noEmit",
		RunE: judges(func(ctx context.Context, a *app, services orchestrator.Services) (verdict.Result, error) {
			where, err := a.recipes()
			if err != nil {
				return verdict.Result{}, err
			}
			return orchestrator.Hunt(ctx, services, a.Options, where)
		}),
	}
	cmd.Flags().SortFlags = false
	config.AddNamed(cmd.Flags(), "out")
	config.AddFlags(cmd.Flags(), false, "count", "fail-fast")
	return cmd
}
