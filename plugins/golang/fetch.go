package golang

import (
	"net/url"
	"path"

	"repro/plugins"
)

// fetched is the state of the fetch stage. A failed download is not yet a
// fault: a module may list what none of the selected tests imports.
type fetched struct {
	Module   int
	Online   bool
	Problems string
}

// fetch takes each module's dependencies from the user's module cache, for which
// go.sum vouches, and only if some are missing there from the user's proxies.
func fetch(turn plugins.Turn, sel selection) (plugins.Step, error) {
	state, err := plugins.Unpack[fetched](turn.State)
	if err != nil {
		return plugins.Step{}, err
	}
	if last := turn.Last; last != nil {
		if last.Failed() && state.Online {
			state.Problems += last.StartErr + string(last.Log)
		}
		if state.Online = last.Failed() && !state.Online; !state.Online {
			state.Module++
		}
	}
	for state.Module < len(sel.Modules) && !sel.Modules[state.Module].Fetch {
		state.Module++
	}
	step, settings := plugins.Step{State: plugins.Pack(state)}, turn.Toolchain.Settings
	if state.Problems == "" {
		step.Code.Match = `\.go$`
	}
	if state.Module < len(sel.Modules) {
		env := []string{"GOMODCACHE=" + moduleCache(turn.Layout), "GOTOOLCHAIN=local"}
		if !state.Online {
			own := url.URL{Scheme: "file", Path: path.Join(settings["GOMODCACHE"], "cache/download")}
			env = append(env, "GOPROXY="+own.String(), "GONOPROXY=none")
		}
		step.Run = goCommand(path.Join(settings["GOROOT"], "bin/go"), turn.Layout, sel.Modules[state.Module], env, "mod", "download", "-modcacherw")
	}
	return step, nil
}

func moduleCache(layout plugins.Layout) string { return path.Join(layout.Deps, "go") }

// offline is the environment of builds and tests in a worker. The host arm needs none.
func offline(layout plugins.Layout) []string {
	if layout.Deps == "" {
		return nil
	}
	return []string{"GOMODCACHE=" + moduleCache(layout), "GOPROXY=off", "GOSUMDB=off", "GOTOOLCHAIN=local"}
}
