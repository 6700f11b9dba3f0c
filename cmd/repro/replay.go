package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"repro/cmd/internal/config"
	"repro/orchestrator"
	"repro/orchestrator/recipe"
	"repro/orchestrator/verdict"
)

// fromRecipe lists the flags whose work a recipe does.
var fromRecipe = []string{"profile", "rev", "driver", "junit", "check", "match", "fail-fast"}

func replayCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "replay RECIPE", Short: "Make a failure happen again, from the recipe that hunt saved", Args: oneFile,
		Long: "Make a failure happen again, from the recipe that hunt saved.\n\n" +
			"It runs the recipe's own commit and patch, in any clone that has the commit, and leaves your working tree alone.",
		Example: "  repro replay send.yaml --count 50\n  repro replay send.yaml --shell",
	}
	shell := cmd.Flags().Bool("shell", false, "open a shell in the failing environment, with the test's command ready")
	cmd.RunE = judges(func(ctx context.Context, a *app, services orchestrator.Services) (verdict.Result, error) {
		r, err := recipe.Read(a.Targets[0])
		if err != nil {
			return verdict.Result{}, orchestrator.Usage(err)
		}
		if !*shell {
			return orchestrator.Replay(ctx, services, a.Options, r, nil)
		}
		return orchestrator.Replay(ctx, services, a.Options, r, terminal())
	})
	cmd.Flags().SortFlags = false
	config.AddFlags(cmd.Flags(), false, fromRecipe...)
	return cmd
}

func terminal() *orchestrator.Terminal {
	t, in := &orchestrator.Terminal{In: os.Stdin, Out: os.Stdout, Enter: func() func() { return func() {} }}, int(os.Stdin.Fd())
	if columns, rows, err := term.GetSize(in); err == nil {
		t.Rows, t.Columns = max(rows, 1), columns
		t.Enter = func() func() {
			before, _ := term.MakeRaw(in)
			return func() { _ = term.Restore(in, before) }
		}
	}
	return t
}
