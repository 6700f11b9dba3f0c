package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// release is set by make.
var release string

func version() string {
	built := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		built = info.Main.Version
	}
	return cmp.Or(release, built)
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print repro's version", Args: cobra.NoArgs,
		RunE: does(func(*cobra.Command, []string) error {
			_, err := fmt.Printf("repro %s %s %s/%s\n", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
			return err
		}),
	}
}
