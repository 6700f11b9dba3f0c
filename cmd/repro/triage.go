package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"repro/cmd/internal/config"
	"repro/orchestrator"
	"repro/orchestrator/cilog"
	"repro/orchestrator/verdict"
)

func triageCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "triage LOG|REPORT|ZIP|-", Short: "Reproduce the failure that a CI job showed", Args: oneFile,
		Long: "Reproduce the failure that a CI job showed.\n\n" +
			"It reads a log of GitHub Actions, GitLab or Jenkins, a tool's plain output, JUnit XML or `go test -json`.\n" +
			"It then hunts for that very failure, on the log's commit.\n" +
			"Exit status: 1 reproduced, 4 infrastructure or not-reproduced, 2 the log shows no failure.",
		Example: "  gh run view 123 --log | repro triage -\n  repro triage logs.zip --out send.yaml",
		RunE: judges(func(ctx context.Context, a *app, services orchestrator.Services) (verdict.Result, error) {
			where, err := a.recipes()
			if err != nil {
				return verdict.Result{}, err
			}
			name := a.Targets[0]
			return orchestrator.Triage(ctx, services, a.Options, func(signs [][]string) (cilog.Log, error) {
				if name == "-" {
					return cilog.Read(ctx, os.Stdin, signs)
				}
				return cilog.ReadFile(ctx, name, signs)
			}, where)
		}),
	}
	cmd.Flags().SortFlags = false
	config.AddNamed(cmd.Flags(), "out")
	config.AddFlags(cmd.Flags(), false, "count", "fail-fast", "junit", "check", "match")
	return cmd
}
