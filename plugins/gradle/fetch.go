package gradle

import (
	"maps"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"repro/lazy"
	"repro/plugins"
)

// fetched is the state of the fetch stage.
type fetched struct {
	Done, Complete bool
	// Distribution is the wrapper's, as NAME/HASH/FOLDER below dists.
	Distribution string
	Mirrors      map[string][]string
	// Borrowed says which dependencies exist only among the user's own files.
	Borrowed string
}

// code is what lies in a source set, other than of build logic.
var code = plugins.Code{Match: `(^|/)src/[^/]+/`, Except: `(?i)\.gradle(\.kts)?$|(^|/)(buildSrc|gradle|[^/]*(build-?logic|convention|plugin)[^/]*)/(.*/)?src/`}

// fetch builds a throwaway copy, since only running its tasks shows what they download.
func (s stage) fetch() (plugins.Step, error) {
	state, err := plugins.Unpack[fetched](s.State)
	switch {
	case err != nil:
		return plugins.Step{}, err
	case s.Last == nil:
		return plugins.Step{Run: s.startFetch()}, nil
	case state.Done && s.Last.Failed():
		return plugins.Step{Fault: "could not keep Gradle's downloads: " + s.Last.StartErr + s.Last.Ending(string(s.Last.Log))}, nil
	case state.Complete:
		return plugins.Step{State: s.State, Code: code}, nil
	case state.Done:
		return plugins.Step{State: s.State}, nil
	}

	r, err := readingOf(*s.Last)
	if err != nil {
		return plugins.Step{}, err
	}
	if !r.Complete {
		// Other failures are the code's, and the build will meet them again.
		if log := string(s.Last.Log); s.isBorrowed(log) {
			state.Borrowed = "not published, and found only among your own files: " + strings.Join(missingIn(log), ", ")
		} else if fault := faultIn(*s.Last, r); fault != "" {
			return plugins.Step{Fault: fault}, nil
		}
	}
	state.Done, state.Complete, state.Mirrors = true, r.Complete, r.Mirrors
	keep := []string{"true"}
	if s.Wrapper != "" {
		parts := strings.Split(r.Distribution, "/")
		state.Distribution = path.Join(parts[max(0, len(parts)-3):]...)
		keep = []string{"keep", r.Distribution, ownDir(s.Layout.Deps, "dists", state.Distribution)}
	}
	return plugins.Step{Run: s.step(nil, keep...), State: plugins.Pack(state)}, nil
}

func (s stage) startFetch() *plugins.Command {
	around := s.step(nil, "fetch", s.Toolchain.Settings[userHomeSetting], ownDir(s.Layout.Deps))
	// What mavenLocal() or a build cache supplied would not be downloaded, and a worker would lack it.
	run := s.read(append(around.Argv, s.usersGradle()...), []string{"GRADLE_USER_HOME=" + ownDir(s.Layout.Out, "home"), "GRADLE_RO_DEP_CACHE="},
		plan{Fetching: true}, "--no-build-cache", "-Dmaven.repo.local="+s.emptyMavenLocal())
	maps.Copy(run.Write, around.Write)
	return run
}

func (s stage) emptyMavenLocal() string { return ownDir(s.Layout.Out, "m2") }

var searched = lazy.MustCompile(`(?m)^\s+(?:- )?file:(/.+)$`)

// isBorrowed reports whether Gradle looked in vain for a file that the user has, in ~/.m2 or untracked.
func (s stage) isBorrowed(log string) bool {
	home, _ := os.UserHomeDir()
	asUser := strings.NewReplacer(s.emptyMavenLocal(), filepath.Join(home, ".m2/repository"), s.Layout.Root, s.Source)
	for _, m := range searched().FindAllStringSubmatch(log, -1) {
		file, _ := url.PathUnescape(m[1])
		if _, err := os.Stat(asUser.Replace(file)); err == nil {
			return true
		}
	}
	return false
}
