package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"repro/orchestrator"
	"repro/orchestrator/report"
	"repro/orchestrator/store"
	"repro/orchestrator/verdict"
)

func mergeCommand() *cobra.Command {
	return &cobra.Command{
		Use: "merge STORE...", Short: "Add the runs of other stores, such as those of a sweep's shards", Args: cobra.MinimumNArgs(1),
		Long: "Add the runs of other stores, such as those of a sweep's shards.\n\n" +
			"Each STORE is a folder that --store named, and is left as it is. Runs that are already here are skipped.",
		Example: "  repro merge shard-1 shard-2 --store .repro",
		RunE: withStore(func(cmd *cobra.Command, a *app, runs *store.Store, dirs []string) error {
			type source struct {
				Store string `json:"store"`
				store.Merged
			}
			var sources []source
			for _, dir := range dirs {
				merged, err := runs.Merge(cmd.Context(), dir)
				if _, bad := errors.AsType[store.SourceError](err); bad {
					return orchestrator.Usage(err)
				} else if err != nil {
					return err
				}
				if sources = append(sources, source{dir, merged}); a.Format != "json" {
					fmt.Println(report.Plain(dir + ": " + mergedText(merged)))
				}
			}
			if a.Format == "json" {
				return report.JSON(os.Stdout, map[string]any{"schema": 1, "stores": sources})
			}
			return nil
		}),
	}
}

func mergedText(m store.Merged) string {
	text := verdict.Plural(m.Added, "run") + " added"
	if m.Replaced > 0 {
		text += fmt.Sprintf(", %d brought up to date", m.Replaced)
	}
	if m.Skipped > 0 {
		text += fmt.Sprintf(", %d already here", m.Skipped)
	}
	for _, id := range slices.Sorted(maps.Keys(m.Renamed)) {
		text += fmt.Sprintf("; its run %s is %s here", id, m.Renamed[id])
	}
	return text
}
