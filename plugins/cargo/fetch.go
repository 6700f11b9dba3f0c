package cargo

import (
	"encoding/json"
	"fmt"
	"net/url"
	"path"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"repro/plugins"
)

// fetched is the state of the fetch stage. A failure is not yet a fault: it
// may be a path dependency that the checkout lacks, which the build will show.
type fetched struct {
	Vendored   bool
	Problem    string
	Lock       string                    // the Cargo.lock that resolution made or changed
	Sources    map[string]map[string]any // cargo's own account of what it vendored
	Registries map[string]registry
}

type registry struct {
	Index string `json:"index" toml:"index"`
}

func vendorDir(turn plugins.Turn) string {
	return path.Join(turn.Layout.Deps, "cargo", "vendor-"+url.PathEscape(turn.Project.Dir))
}

func lockFile(turn plugins.Turn) string { return path.Join(workspaceDir(turn), "Cargo.lock") }

// fetch vendors the dependencies. That keeps the user's CARGO_HOME, with its
// mirrors, credentials and downloads, and yields sources that need none of them.
func fetch(turn plugins.Turn, sel selection) (plugins.Step, error) {
	state, err := plugins.Unpack[fetched](turn.State)
	if err != nil {
		return plugins.Step{}, err
	}
	run := &plugins.Command{Dir: workspaceDir(turn), Env: []string{onPath(turn.Toolchain.Settings["sysroot"]), "CARGO_TERM_COLOR=never"}}
	switch last := turn.Last; {
	case last == nil:
		// Told to be quiet, cargo would not print its configuration.
		run.Argv = []string{"cargo", "vendor", "--respect-source-config", "--versioned-dirs", "--no-delete", vendorDir(turn)}
		run.Env, run.Collect = append(run.Env, "CARGO_TERM_QUIET=false"), []string{plugins.Literal(lockFile(turn))}
		return plugins.Step{Run: run}, nil
	case state.Vendored: // without an answer, the build names the registry that it lacks
		_ = json.Unmarshal(last.Stdout, &state.Registries)
	case last.Failed():
		state.Problem = last.StartErr + complaint(string(last.Log))
	default:
		var config struct{ Source map[string]map[string]any }
		if err := toml.Unmarshal(last.Stdout, &config); err != nil {
			return plugins.Step{}, fmt.Errorf("read the configuration that `cargo vendor` printed: %w", err)
		}
		state.Vendored, state.Sources, state.Lock = true, config.Source, string(last.Files[lockFile(turn)])
		if sel.Registries {
			run.Argv = []string{"cargo", "-Zunstable-options", "config", "get", "--format=json-value", "registries"}
			run.Env = append(run.Env, "RUSTC_BOOTSTRAP=1")
			return plugins.Step{Run: run, State: plugins.Pack(state)}, nil
		}
	}
	step := plugins.Step{State: plugins.Pack(state)}
	// All revisions of a crate from git share one folder, which another fetch may fill.
	if state.Vendored && !strings.Contains(string(plugins.Pack(state.Sources)), `"git":`) {
		step.Code.Match = `\.rs$`
	}
	return step, nil
}

// config is a worker's cargo configuration, which takes every source from the vendored folder.
func (f fetched) config(vendor string) (string, error) {
	const ours = "repro-vendored" // a project may use cargo's usual name for a folder of its own
	sources := map[string]map[string]any{}
	for name, source := range f.Sources {
		if source["replace-with"] != nil {
			source["replace-with"] = ours
			sources[name], sources[ours] = source, map[string]any{"directory": vendor}
		}
	}
	text, err := toml.Marshal(map[string]any{"source": sources, "registries": f.Registries})
	return string(text), err
}

// complaint drops the progress lines and warnings before cargo's first error.
func complaint(log string) string {
	if i := strings.Index("\n"+log, "\nerror"); i >= 0 {
		log = log[i:]
	}
	return strings.TrimSpace(log)
}
