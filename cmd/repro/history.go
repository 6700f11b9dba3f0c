package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"repro/orchestrator"
	"repro/orchestrator/record"
	"repro/orchestrator/report"
	"repro/orchestrator/store"
	"repro/orchestrator/verdict"
)

func historyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "history [TARGET...]", Short: "Show a test's failure rate by night and profile",
		Long: "Show a test's failure rate by night and profile, when it first failed, and how its findings stand.\n\n" +
			"A target is any part of a test's name. With none, it lists the tests that ever failed, the latest first.",
		Example: "  repro history\n  repro history TestSend --nights 60",
	}
	nights := cmd.Flags().Uint16("nights", 14, "`number` of each test's latest nights to show; 0 is all")
	limit := cmd.Flags().Uint16("limit", 20, "`number` of tests to show; 0 is all")
	cmd.RunE = withStore(func(cmd *cobra.Command, a *app, runs *store.Store, words []string) error {
		if a.Format == "junit" || a.Format == "html" {
			return orchestrator.Usage(fmt.Errorf("history has no %s format; use --format table, markdown or json", a.Format))
		}
		h, err := runs.History(cmd.Context(), words, false, int(*limit))
		empty, emptyErr := runs.Empty(cmd.Context())
		if err := errors.Join(err, emptyErr); err != nil {
			return err
		}
		cut := false
		for i, t := range h.Tests {
			h.Tests[i].Nights = lastNights(t.Nights, int(*nights))
			cut = cut || len(h.Tests[i].Nights) < len(t.Nights)
		}
		var closing []string
		switch {
		case empty:
			closing = []string{"No run is stored for this repository yet; start with `repro run` or `repro sweep`."}
		case len(h.Tests) == 0 && len(words) == 0:
			closing = []string{"No stored test has failed; `repro history TEST` gives a test's counts."}
		case len(h.Tests) == 0:
			closing = []string{"No stored test has \"" + strings.Join(words, `" or "`) + "\" in its name; `repro history` lists those that have failed."}
		}
		if a.Format == "json" {
			_ = report.History(os.Stderr, record.History{}, false, false, closing...)
			return report.JSON(os.Stdout, struct {
				Schema int `json:"schema"`
				record.History
			}{1, h})
		}
		if cut {
			closing = append(closing, fmt.Sprintf("Counts are of each test's last %s; --nights 0 takes in all.", verdict.Plural(int(*nights), "night")))
		}
		if h.More > 0 {
			closing = append(closing, fmt.Sprintf("--limit 0 shows %s.", verdict.Plural(h.More, "more test")))
		}
		return report.History(os.Stdout, h, len(words) > 0, a.Format == "markdown", closing...)
	})
	return cmd
}

// lastNights keeps the rows of the last n dates, or all if n is 0.
func lastNights(rows []record.Night, n int) []record.Night {
	for i := len(rows) - 1; i > 0 && n > 0; i-- {
		if rows[i].Date != rows[i-1].Date {
			if n--; n == 0 {
				return rows[i:]
			}
		}
	}
	return rows
}
