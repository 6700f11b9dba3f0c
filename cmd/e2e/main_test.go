// Package e2e tests the built program, as a user would run it, on real tools and a real engine.
package e2e

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// engineDir outlives a test run, so that its images do.
const engineDir = "/var/tmp/repro-test"

// toolsDir holds what .ci/install could not take from Debian.
const toolsDir = "/var/tmp/repro-test-tools/bin"

var (
	top     string // the repository
	program string
	scratch string // holds repro's cache, which the tests share to compile the standard library once
)

var thorough = flag.Bool("thorough", false, "also run the slow tests whose kind a faster one covers")

func onlyIfThorough(t *testing.T) {
	t.Helper()
	if !*thorough {
		t.Skip("`make test-all` runs this")
	}
}

// lanes bounds the tests that run side by side. One alone leaves the cores idle while it waits for downloads and containers.
var lanes = make(chan bool, 3)

// homes holds a lock for each tool whose folder the tests share.
var homes sync.Map

// sideBySide is for a test that needs neither free cores nor the engine and repro's cache to itself. It may name tools whose home it uses.
func sideBySide(t *testing.T, tools ...string) {
	t.Parallel()
	for _, tool := range tools {
		lock, _ := homes.LoadOrStore(tool, &sync.Mutex{})
		lock.(*sync.Mutex).Lock()
		t.Cleanup(lock.(*sync.Mutex).Unlock)
	}
	lanes <- true
	t.Cleanup(func() { <-lanes })
}

func TestMain(m *testing.M) {
	code, err := runAll(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

func runAll(m *testing.M) (code int, err error) {
	if top, err = filepath.Abs("../.."); err != nil {
		return 0, err
	}
	if scratch, err = os.MkdirTemp("", "repro-e2e"); err != nil {
		return 0, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	if _, err := output(nil, "make", "-C", top, "build"); err != nil {
		return 0, err
	}
	program = filepath.Join(top, "bin", "repro")
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "REPRO_") {
			_ = os.Unsetenv(name)
		}
	}
	// The go command must keep its own cache when repro's moves.
	goCache, err := output(nil, "go", "env", "GOCACHE")
	if err != nil {
		return 0, err
	}
	// A driver that is installed would outrank the one that was just built.
	path := filepath.Dir(program) + ":" + os.Getenv("PATH") + ":/usr/sbin:" + toolsDir
	for name, value := range map[string]string{"GOCACHE": goCache, "XDG_CACHE_HOME": scratch, "PATH": path} {
		_ = os.Setenv(name, value)
	}
	defer stopEngine()
	if err := flag.Set("test.parallel", "100"); err != nil { // a test that waits for a home must not hold a place
		return 0, err
	}
	defer stopCluster()
	return m.Run(), nil
}

func output(env []string, argv ...string) (string, error) {
	cmd := exec.Command(argv[0], argv[1:]...)
	var stderr strings.Builder
	cmd.Env, cmd.Stderr = append(os.Environ(), env...), &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s%s", strings.Join(argv, " "), err, out, &stderr)
	}
	return strings.TrimSpace(string(out)), err
}

// need skips a test on a developer's machine that lacks something, and fails it in CI.
func need(t testing.TB, err error) {
	t.Helper()
	if err != nil && os.Getenv("CI") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// ownEngine is set if the tests started the engine, and so may do as they like with it.
var ownEngine bool

// engine returns the variables that choose an engine. It starts one where none answers, and always in CI.
var engine = sync.OnceValues(func() ([]string, error) {
	if _, err := output(nil, "docker", "version"); err == nil && os.Getenv("CI") == "" {
		return nil, nil
	}
	address, err := output(nil, top+"/.ci/engine", "up", engineDir)
	ownEngine = err == nil
	return []string{"DOCKER_HOST=" + address}, err
})

func stopEngine() {
	if ownEngine {
		env, _ := engine()
		if os.Getenv("CI") == "" {
			_, _ = output(env, program, "clean", "--backend", "docker")
		}
		_, _ = output(nil, top+"/.ci/engine", "down", engineDir)
	}
}

func needOwnEngine(t testing.TB) {
	t.Helper()
	_, err := engine()
	if err == nil && !ownEngine {
		err = fmt.Errorf("this test changes the engine, so it needs one of its own: set CI=true")
	}
	need(t, err)
}

func docker(t testing.TB, args ...string) string {
	t.Helper()
	env, err := engine()
	need(t, err)
	out, err := output(env, append([]string{"docker"}, args...)...)
	must(t, err)
	return out
}

var imaging sync.Mutex

// image returns the tag of one of the images that .ci/images makes.
func image(t testing.TB, name string) string {
	t.Helper()
	imaging.Lock()
	defer imaging.Unlock()
	env, err := engine()
	need(t, err)
	tag, err := output(env, top+"/.ci/images", name)
	need(t, err)
	return tag
}
