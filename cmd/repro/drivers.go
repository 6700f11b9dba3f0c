package main

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"repro/orchestrator"
	"repro/plugins"
	"repro/plugins/command"
	"repro/plugins/golang"
	"repro/plugins/gradle"
	"repro/plugins/jest"
	"repro/plugins/maven"
	"repro/plugins/pytest"
	"repro/plugins/vitest"
)

// driverArg starts repro as the plugin process of one built-in driver.
const driverArg = "--repro-driver"

const commandDriver = "command"

var builtinDrivers = map[string]plugins.Driver{
	commandDriver: command.Driver{},
	"go":          golang.Driver{},
	"pytest":      pytest.Driver{},
	"gradle":      gradle.Driver{},
	"maven":       maven.Driver{},
	"jest":        jest.Driver(),
	"vitest":      vitest.Driver(),
}

func serveDriver() {
	if len(os.Args) == 3 && os.Args[1] == driverArg && builtinDrivers[os.Args[2]] != nil {
		plugins.Serve(builtinDrivers[os.Args[2]])
		os.Exit(0)
	}
}

// externalPrefix starts the name of a driver that is a program of its own.
const externalPrefix = "repro-driver-"

// externalDrivers finds drivers on PATH, and then beside repro. It maps each name to its program.
var externalDrivers = sync.OnceValue(func() map[string]string {
	self, _ := os.Executable()
	found := map[string]string{}
	for _, dir := range append(filepath.SplitList(os.Getenv("PATH")), filepath.Dir(self)) {
		names, _ := fs.Glob(os.DirFS(dir), externalPrefix+"*")
		for _, name := range names {
			// A relative folder on PATH would let any repository supply a program.
			path, err := exec.LookPath(filepath.Join(dir, name))
			if name = strings.TrimPrefix(name, externalPrefix); err == nil && filepath.IsAbs(dir) && found[name] == "" {
				found[name] = path
			}
		}
	}
	return found
})

// driverSources lists every driver, or the one that the user named.
func (a *app) driverSources(ctx context.Context) (sources []orchestrator.DriverSource, err error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	start := func(argv ...string) func() (plugins.Driver, func(), error) {
		return func() (plugins.Driver, func(), error) {
			client, err := plugins.Start(argv...)
			if err != nil {
				return nil, nil, err
			}
			return client, client.Close, nil
		}
	}
	all := map[string]orchestrator.DriverSource{}
	for name, path := range externalDrivers() {
		all[name] = orchestrator.DriverSource{Version: fileStamp(path), Start: start(path)}
	}
	for name, driver := range builtinDrivers {
		info, _ := driver.Describe(ctx)
		all[name] = orchestrator.DriverSource{Known: info, RunsCommands: name == commandDriver, Start: start(self, driverArg, name)}
	}
	names, named := slices.Sorted(maps.Keys(all)), strings.ToLower(a.Driver)
	if named != "" && !slices.Contains(names, named) {
		return nil, orchestrator.Usage(fmt.Errorf("driver: %q is not one of %s", a.Driver, strings.Join(names, ", ")))
	}
	for _, name := range names {
		if named == "" || name == named || name == commandDriver && a.Command != nil {
			sources = append(sources, all[name])
		}
	}
	return sources, nil
}

// fileStamp changes whenever a program is replaced.
func fileStamp(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return time.Now().String()
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

func (a *app) describeDrivers(ctx context.Context) (infos []plugins.Info, err error) {
	sources, err := a.driverSources(ctx)
	for _, source := range sources {
		driver, stop, err := source.Start()
		if err != nil {
			return nil, err
		}
		info, err := driver.Describe(ctx)
		if stop(); err != nil {
			return nil, err
		}
		infos = append(infos, info)
	}
	return infos, err
}

func driversCommand() *cobra.Command {
	return &cobra.Command{
		Use: "drivers", Short: "List the build drivers", Args: cobra.NoArgs,
		RunE: does(func(cmd *cobra.Command, _ []string) error {
			a, err := load(cmd, nil)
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
