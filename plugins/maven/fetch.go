package maven

import "repro/plugins"

// settleScript forgets which mirror gave each artifact in $1, since a worker has no settings.xml
// that names it, and forgets failed downloads. It then copies the Maven in $2, if any, to $3.
const settleScript = `[ ! -d "$1" ] || find "$1" \( -name _remote.repositories -o -name '*.lastUpdated' \) -exec rm -f {} +
[ -z "$2" ] || [ -d "$3" ] || { rm -rf "$3.part" && mkdir -p "$3.part" && cp -RL "$2/." "$3.part" && mv "$3.part" "$3"; }`

// fetch builds once with a network, as only a build shows what its plugins download.
// It starts from an empty repository, so nothing that was installed by hand can reach a worker.
func fetch(turn plugins.Turn, sel selection) plugins.Step {
	switch {
	case turn.Last == nil:
		run := record(turn, sel)
		run.Env = append(run.Env, "REPRO_MAVEN_FETCH=1")
		return plugins.Step{Run: run}
	case len(turn.State) == 0 || string(turn.State) == "null":
		home := ""
		if sel.Wrapper {
			home = turn.Toolchain.Settings[homeSetting]
		}
		run := &plugins.Command{Argv: []string{"sh", "-c", settleScript, "sh", repository(turn.Layout), home, distribution(turn)}, Dir: turn.Layout.Root}
		return plugins.Step{Run: run, State: plugins.Pack(!turn.Last.Failed()), Fault: faultIn(*turn.Last)}
	case turn.Last.Failed():
		return plugins.Step{Fault: "could not store Maven's downloads: " + turn.Last.Ending(string(turn.Last.Log))}
	}
	if whole, _ := plugins.Unpack[bool](turn.State); whole {
		return plugins.Step{Code: plugins.Code{Match: `(^|/)src/[^/]+/`, Except: `(^|/)pom\.xml$`}}
	}
	return plugins.Step{}
}
