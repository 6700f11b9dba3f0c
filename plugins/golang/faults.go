package golang

import (
	"fmt"
	"strings"

	"repro/lazy"
	"repro/plugins"
)

// faults are the failures of a go command that say nothing about the code, each with its remedy.
var faults = []struct {
	sign   lazy.Regexp
	remedy string
}{
	{
		lazy.MustCompile(`module lookup disabled by GOPROXY=off|dial tcp|reading https?://|unrecognized import path|checksum mismatch|invalid version: git|read-only file system`),
		"A module could not be downloaded. Check GOPROXY and your credentials with `go mod download`",
	},
	{lazy.MustCompile(`requires go >= |toolchain not available`), "Use a newer Go, or an image that has one"},
	{lazy.MustCompile(`no space left on device|disk quota exceeded`), "Free some disk space; `repro clean` removes repro's caches"},
	{lazy.MustCompile(`signal: killed|cannot allocate memory|out of memory`), "The compiler ran out of memory"},
	{lazy.MustCompile(`-race requires cgo|-race is not supported|runtime/race`), "The race detector needs cgo, a C compiler and a supported C library"},
	{lazy.MustCompile(`C compiler ".*" not found|(?m)^# runtime/cgo$`), "Install a working C compiler, or use an image that has one"},
	{lazy.MustCompile(`flag provided but not defined|invalid value ".*" for flag|(?m)^(go: )?-\S+ (is )?not supported|(?m)^usage: go `), "Check --build-arg; flags for the tests themselves go in --test-arg"},
}

func faultIn(r plugins.Result, turn plugins.Turn) string {
	if r.StartErr != "" {
		return r.StartErr + "\nUse an image that has Go"
	}
	if r.Signal != "" {
		return "the go command was ended by " + r.Signal
	}
	for i, f := range faults {
		if f.sign().Match(r.Log) {
			log := string(r.Log)
			// Offline, go only says that it may not download. The fetch knows why it could not.
			if state, _ := plugins.Unpack[fetched](turn.Fetched); i == 0 && state.Problems != "" {
				log = state.Problems
			}
			return fmt.Sprintf("%s\n%s", strings.TrimSpace(log), f.remedy)
		}
	}
	return ""
}
