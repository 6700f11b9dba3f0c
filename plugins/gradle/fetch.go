package gradle

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"repro/plugins"
)

// fetched is the state of the fetch stage.
type fetched struct {
	Stamp string // the file that will record this fetch
	Done  bool
	// Distribution is the wrapper's, as NAME/HASH/FOLDER below dists.
	Distribution string
	Mirrors      map[string][]string
	// Borrowed says which dependencies exist only among the user's own files.
	Borrowed string
}

// fresh is as long as Gradle itself trusts a changing version.
const fresh = 24 * time.Hour

// fetch builds a throwaway copy, since only running its tasks shows what they
// download. That doubles a build, so it is skipped when only code has changed.
func (s stage) fetch() (plugins.Step, error) {
	state, err := plugins.Unpack[fetched](s.State)
	switch {
	case err != nil:
		return plugins.Step{}, err
	case s.Last == nil:
		return s.startFetch()
	case state.Done && s.Last.Failed():
		return plugins.Step{Fault: "could not keep Gradle's downloads: " + s.Last.StartErr + s.Last.Ending(string(s.Last.Log))}, nil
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
	state.Done, state.Mirrors = true, r.Mirrors
	keep := []string{"true"}
	if s.Wrapper != "" {
		parts := strings.Split(r.Distribution, "/")
		state.Distribution = path.Join(parts[max(0, len(parts)-3):]...)
		keep = []string{"keep", r.Distribution, ownDir(s.Layout.Deps, "dists", state.Distribution)}
	}
	if r.Complete {
		keep = append([]string{"stamp", state.Stamp, string(plugins.Pack(state))}, keep...)
	}
	return plugins.Step{Run: s.step(nil, keep...), State: plugins.Pack(state)}, nil
}

func (s stage) startFetch() (plugins.Step, error) {
	key, err := s.dependencyKey()
	if err != nil {
		return plugins.Step{}, err
	}
	stamp := ownDir(s.Layout.Deps, "fetched", key)
	if info, err := os.Stat(stamp); err == nil && time.Since(info.ModTime()) < fresh {
		state, err := os.ReadFile(stamp)
		return plugins.Step{State: state}, err
	}
	around := s.step(nil, "fetch", s.Toolchain.Settings[userHomeSetting], ownDir(s.Layout.Deps))
	// What mavenLocal() or a build cache supplied would not be downloaded, and a worker would lack it.
	run := s.read(append(around.Argv, s.usersGradle()...), []string{"GRADLE_USER_HOME=" + ownDir(s.Layout.Out, "home"), "GRADLE_RO_DEP_CACHE="},
		plan{Fetching: true}, "--no-build-cache", "-Dmaven.repo.local="+s.emptyMavenLocal())
	maps.Copy(run.Write, around.Write)
	return plugins.Step{Run: run, State: plugins.Pack(fetched{Stamp: stamp})}, nil
}

func (s stage) emptyMavenLocal() string { return ownDir(s.Layout.Out, "m2") }

// code matches the files that cannot declare a dependency: those in a source set, other than of build logic.
var (
	code       = regexp.MustCompile(`(^|/)src/[^/]+/`)
	buildLogic = regexp.MustCompile(`(?i)\.gradle(\.kts)?$|(^|/)(buildSrc|gradle|[^/]*(build-?logic|convention|plugin)[^/]*)/(.*/)?src/`)
)

// dependencyKey changes with whatever decides the downloads. A new kind of file in a
// source set counts too, since it wakes a task that had no source.
func (s stage) dependencyKey() (string, error) {
	sum := sha256.New()
	_, _ = sum.Write(plugins.Pack([]any{s.Project.Dir, s.selection, s.Toolchain.Version, s.BuildArgs, script("read.gradle")}))
	add := func(name, file string) {
		text, _ := os.ReadFile(file)
		_, _ = fmt.Fprintf(sum, "%s %x\n", name, sha256.Sum256(text))
	}
	for _, file := range s.usersInitScripts() {
		add(file, file)
	}
	kinds := map[string]bool{}
	err := fs.WalkDir(os.DirFS(s.Layout.Root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch at := code.FindStringIndex(name); {
		case err != nil:
			return err
		case name == ".git":
			return fs.SkipDir
		case entry.IsDir():
		case at == nil || buildLogic.MatchString(name):
			add(name, filepath.Join(s.Layout.Root, name))
		default:
			kinds[name[:at[1]]+path.Ext(name)] = true
		}
		return nil
	})
	_, _ = sum.Write(plugins.Pack(kinds))
	return fmt.Sprintf("%.16x", sum.Sum(nil)), err
}

var searched = regexp.MustCompile(`(?m)^\s+(?:- )?file:(/.+)$`)

// isBorrowed reports whether Gradle looked in vain for a file that the user has, in ~/.m2 or untracked.
func (s stage) isBorrowed(log string) bool {
	home, _ := os.UserHomeDir()
	asUser := strings.NewReplacer(s.emptyMavenLocal(), filepath.Join(home, ".m2/repository"), s.Layout.Root, s.Source)
	for _, m := range searched.FindAllStringSubmatch(log, -1) {
		file, _ := url.PathUnescape(m[1])
		if _, err := os.Stat(asUser.Replace(file)); err == nil {
			return true
		}
	}
	return false
}
