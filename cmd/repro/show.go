package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"repro/orchestrator"
	"repro/orchestrator/report"
	"repro/orchestrator/store"
)

func showCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "show [ID]", Short: "Print a stored run, by default the latest", Args: cobra.MaximumNArgs(1)}
	attempt := cmd.Flags().Int("attempt", 0, "print the log of the attempt with this `number`")
	cmd.RunE = withStore(func(cmd *cobra.Command, a *app, runs *store.Store, args []string) (err error) {
		id := strings.Join(args, "")
		if cmd.Flags().Changed("attempt") {
			err = a.showAttempt(cmd.Context(), runs, id, *attempt)
		} else {
			err = a.showRun(cmd.Context(), runs, id)
		}
		if _, missing := errors.AsType[store.NotFoundError](err); missing {
			return orchestrator.Usage(err)
		}
		return err
	})
	return cmd
}

func (a *app) showRun(ctx context.Context, runs *store.Store, id string) error {
	result, err := runs.Result(ctx, id)
	if err != nil {
		return err
	}
	return a.print(result)
}

func (a *app) showAttempt(ctx context.Context, runs *store.Store, id string, number int) error {
	run, attempt, err := runs.Attempt(ctx, id, number)
	if err != nil {
		return err
	}
	profile := run.Arms[attempt.Arm].Profile.Name
	outcome := "passed"
	if failed, _ := attempt.Failures(); failed {
		outcome = "failed"
	} else if attempt.Hollow() {
		outcome = "hollow"
	}
	if a.Format == "json" {
		return report.JSON(os.Stdout, map[string]any{
			"schema": 1, "id": run.ID, "attempt": number, "profile": profile, "seed": attempt.Seed, "outcome": outcome, "packed": attempt.Packed,
			"wall_ms": attempt.Wall.Seconds() * 1000, "throttled_periods": attempt.Throttled, "pauses": attempt.Pauses, "cases": attempt.Cases, "log": attempt.Log,
		})
	}
	if outcome == "passed" {
		attempt.Log = "Logs are kept only for attempts that did not pass."
	}
	if attempt.Pauses != "" {
		attempt.Log = "Its pauses: " + attempt.Pauses + "\n\n" + attempt.Log
	}
	_, err = fmt.Println(report.Plain(fmt.Sprintf("Attempt %d of run %s %s under %s, in %s, with seed %d.\n\n%s",
		number, run.ID, outcome, profile, attempt.Wall.Round(100*time.Microsecond), attempt.Seed, strings.TrimRight(attempt.Log, "\n"))))
	return err
}
