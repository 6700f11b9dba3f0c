package golang

import (
	"path"

	"repro/plugins"
)

// install readies a module for a user's own command. It leaves a warm compile
// cache in the snapshot, or each attempt would begin with the standard library.
func install(turn plugins.Turn, m module) plugins.Step {
	if turn.Layout.Deps == "" {
		flags := turn.Toolchain.Settings["GOFLAGS"] + " -count=1" // no result may come from the user's cache
		return plugins.Step{Built: plugins.Built{Env: []string{"GOFLAGS=" + flags}}}
	}
	env := append(offline(turn.Layout), "GOCACHE="+path.Join(turn.Layout.Out, "go-cache"))
	if turn.Last == nil {
		return plugins.Step{Run: goCommand("go", turn.Layout, m, env, "list", "-export", "-deps", "-test", "-f", "{{/* compile only */}}", "./...")}
	}
	// Code that does not compile is for the command itself to meet.
	step := plugins.Step{Built: plugins.Built{Env: env}}
	if turn.Last.Failed() {
		step.Fault = faultIn(*turn.Last, turn)
	}
	return step
}
