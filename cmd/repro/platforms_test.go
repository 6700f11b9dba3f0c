package main

import (
	"os"
	"testing"

	"golang.org/x/tools/go/packages"
)

// Checking types from source takes a fraction of a cross-compilation. `make build` compiles the agent for both architectures.
func TestItCompilesForMacOS(t *testing.T) {
	config := packages.Config{
		Mode: packages.NeedName | packages.NeedImports | packages.NeedDeps | packages.NeedTypes,
		Env:  append(os.Environ(), "GOOS=darwin", "GOARCH=arm64", "CGO_ENABLED=0"),
	}
	programs, err := packages.Load(&config, "repro/cmd/repro", "repro/cmd/repro-driver-cargo")
	if err != nil || len(programs) != 2 || packages.PrintErrors(programs) > 0 {
		t.Errorf("%d programs: %v", len(programs), err)
	}
}
