package main

import (
	"context"

	"github.com/spf13/cobra"

	"repro/cmd/internal/config"
	"repro/orchestrator"
	"repro/orchestrator/recipe"
	"repro/orchestrator/verdict"
)

func verifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "verify RECIPE", Short: "Tell whether the working tree fixes a recipe's failure", Args: oneFile,
		Long: "Tell whether the working tree fixes a recipe's failure.\n\n" +
			"It first makes the recipe's own code fail, and then needs enough passes on the working tree to exclude that rate.\n" +
			"Exit status: 0 fixed, 1 not-fixed, 3 hollow, 4 inconclusive.",
		Example: "  repro verify send.yaml",
		RunE: judges(func(ctx context.Context, a *app, services orchestrator.Services) (verdict.Result, error) {
			r, err := recipe.Read(a.Targets[0])
			if err != nil {
				return verdict.Result{}, orchestrator.Usage(err)
			}
			return orchestrator.Verify(ctx, services, a.Options, r)
		}),
	}
	cmd.Flags().SortFlags = false
	config.AddFlags(cmd.Flags(), false, append([]string{"host-count"}, fromRecipe...)...)
	return cmd
}
