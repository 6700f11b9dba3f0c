package main

import (
	"context"

	"github.com/spf13/cobra"

	"repro/cmd/internal/config"
	"repro/orchestrator"
	"repro/orchestrator/verdict"
	"repro/plugins"
)

func auditCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "audit [PATH...] [--reports GLOB [--since TIME]] [-- COMMAND...]",
		Short: "Check that every declared test really ran",
		Long: "Compare the tests that the source declares with what one run of them proves, and say why each missing test is missing.\n\n" +
			"The run is that of your own command, of the tool's usual test command, or the one that left the reports.\n" +
			"It happens on this machine, with no container.",
		Example: "  repro audit -- ./gradlew test\n  repro audit --reports '**/surefire-reports/*.xml' --since 20m\n  repro audit services/billing",
		RunE: judges(func(ctx context.Context, a *app, services orchestrator.Services) (verdict.Result, error) {
			plugins.SpareMemory()
			return orchestrator.Audit(ctx, services, a.Options, a.Audit)
		}),
	}
	config.AddNamed(cmd.Flags(), "reports", "since", "driver", "budget")
	return cmd
}
