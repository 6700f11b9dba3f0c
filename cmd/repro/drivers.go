package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"repro/orchestrator"
	"repro/plugins"
	"repro/plugins/golang"
)

// driverArg starts repro as the plugin process of one built-in driver.
const driverArg = "--repro-driver"

var builtinDrivers = map[string]plugins.Driver{"go": golang.Driver{}}

func serveDriver() {
	if len(os.Args) == 3 && os.Args[1] == driverArg && builtinDrivers[os.Args[2]] != nil {
		plugins.Serve(builtinDrivers[os.Args[2]])
		os.Exit(0)
	}
}

// startDrivers starts every driver, or the one that the user named. The caller must call stop.
func (a *app) startDrivers() (drivers []plugins.Driver, stop func(), err error) {
	names := slices.Sorted(maps.Keys(builtinDrivers))
	if a.Driver != "" {
		if !slices.Contains(names, strings.ToLower(a.Driver)) {
			return nil, func() {}, orchestrator.Usage(fmt.Errorf("driver: %q is not one of %s", a.Driver, strings.Join(names, ", ")))
		}
		names = []string{strings.ToLower(a.Driver)}
	}
	self, err := os.Executable()
	if err != nil {
		return nil, func() {}, err
	}
	clients := make([]*plugins.Client, len(names))
	var starting errgroup.Group
	for i, name := range names {
		starting.Go(func() (err error) {
			clients[i], err = plugins.Start(self, driverArg, name)
			return err
		})
	}
	err = starting.Wait()
	clients = slices.DeleteFunc(clients, func(c *plugins.Client) bool { return c == nil })
	for _, c := range clients {
		drivers = append(drivers, c)
	}
	return drivers, func() {
		for _, c := range clients {
			c.Close()
		}
	}, err
}

func (a *app) describeDrivers(ctx context.Context) (infos []plugins.Info, err error) {
	drivers, stop, err := a.startDrivers()
	defer stop()
	if err != nil {
		return nil, err
	}
	for _, d := range drivers {
		info, err := d.Describe(ctx)
		if err != nil {
			return nil, err
		}
		infos = append(infos, info)
	}
	return infos, nil
}

func driversCommand() *cobra.Command {
	return &cobra.Command{
		Use: "drivers", Short: "List the build drivers", Args: cobra.NoArgs,
		RunE: does(func(cmd *cobra.Command, _ []string) error {
			a, err := load(cmd, nil, false)
			if err != nil {
				return err
			}
			infos, err := a.describeDrivers(cmd.Context())
			if err != nil {
				return err
			}
			var rows [][]string
			for _, info := range infos {
				rows = append(rows, []string{info.Name, strings.Join(info.Factors, ", "), info.Summary})
			}
			return a.list([]string{"DRIVER", "FACTORS", "RUNS"}, rows, map[string]any{"schema": 1, "drivers": infos})
		}),
	}
}
