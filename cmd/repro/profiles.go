package main

import (
	"strings"

	"github.com/spf13/cobra"

	"repro/profiles"
)

func profilesCommand() *cobra.Command {
	return &cobra.Command{
		Use: "profiles", Short: "List the built-in profiles and those of repro.yaml", Args: cobra.NoArgs,
		RunE: does(func(cmd *cobra.Command, _ []string) error {
			a, err := load(cmd, nil)
			if err != nil {
				return err
			}
			var rows [][]string
			var listed []map[string]any
			for _, e := range a.Catalog {
				factors := map[string]string{}
				for _, f := range e.Diff(profiles.Base()) {
					factors[f.Name] = f.Get(e.Profile)
				}
				rows = append(rows, []string{e.Name, strings.Join(e.Settings(), " "), e.About})
				listed = append(listed, map[string]any{"name": e.Name, "about": e.About, "factors": factors})
			}
			return a.list([]string{"PROFILE", "SETS", "ABOUT"}, rows, map[string]any{"schema": 1, "profiles": listed})
		}),
	}
}
