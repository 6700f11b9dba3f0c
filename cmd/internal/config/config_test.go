package config

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/spf13/pflag"
	"pgregory.net/rapid"

	"repro/orchestrator/checkout"
	_ "repro/testdata/seeded"
)

func load(root, yaml string, args ...string) (Settings, error) {
	if err := os.WriteFile(filepath.Join(root, FileName), []byte(yaml), 0o644); err != nil {
		return Settings{}, err
	}
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	AddFlags(flags, true)
	AddFlags(flags, false)
	if err := flags.Parse(args); err != nil {
		return Settings{}, err
	}
	return Load(flags, checkout.Repo{Root: root, Dir: "sub"}, flags.Args())
}

const full = `seed: 1
target: ./bus TestSend
host_count: 0
timeout: 90s
images: {default: "ci:latest", musl: {dockerfile: ci/Dockerfile}}
setup: [make generate]
include: [testdata/big.bin]
pass_env: [DATABASE_URL]
forward: [5432]
before_each: ./reset-db
fetch: {network: host, pass_env: [NPM_TOKEN], files: [/etc/npmrc]}
profile: [Tiny]
profiles:
  Tiny: {cpus: 0.25, memory: 512m, umask: 077, env: {MixedCase: 010}}
`

func TestTheFileIsAsGoodAsFlags(t *testing.T) {
	root := t.TempDir()
	s, err := load(root, "out: send.yaml\ndelay: off\ndriver: go\n")
	if err != nil || s.Out != filepath.Join(root, "send.yaml") || !slices.Equal(s.Given, []string{"delay"}) || s.Driver != "go" {
		t.Errorf("got %q, %q, %q and %v", s.Out, s.Given, s.Driver, err)
	}
}

func TestFile(t *testing.T) {
	s, err := load(t.TempDir(), full)
	if err != nil {
		t.Fatal(err)
	}
	got := []any{
		s.Targets, s.TargetDir, s.HostCount, s.Timeout, s.Images["default"].Name, s.Images["musl"].Dockerfile, s.Setup, s.Include,
		s.PassEnv, s.Forward, s.BeforeEach, s.Fetch, s.Profiles[0].Name, s.Profiles[0].Settings(),
	}
	want := []any{
		[]string{"./bus", "TestSend"}, ".", 0, 90 * time.Second, "ci:latest", "ci/Dockerfile", []string{"make generate"}, []string{"testdata/big.bin"},
		[]string{"DATABASE_URL"}, []int{5432}, []string{"./reset-db"}, Fetch{"host", []string{"NPM_TOKEN"}, []string{"/etc/npmrc"}},
		"Tiny", []string{"cpus=0.25", "memory=512m", "umask=077", "env=MixedCase=010"},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func TestFileAsUsersSaveIt(t *testing.T) {
	root := t.TempDir()
	want, _ := load(root, full)
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(full)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for name, text := range map[string]string{
		"CRLF": strings.ReplaceAll(full, "\n", "\r\n"), "BOM": "\ufeff" + full, "UTF-16": string(wide), "markers": "---\n" + full + "\n---\n",
		"case": strings.NewReplacer("host_count", "Host-Count", "cpus", "CPUs", "512m", "512MB", "default", "Default", "90s", "90 S").Replace(full),
	} {
		if got, err := load(root, text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}

func TestPrecedence(t *testing.T) {
	t.Setenv("REPRO_COUNT", "2")
	t.Setenv("REPRO_JOBS", "2")
	t.Setenv("REPRO_CPUS", "0.5, 2")
	t.Setenv("REPRO_BUILD_ARG", "-tags=a,b '-ldflags=-X a=b'")
	s, err := load(t.TempDir(), "count: 3\njobs: 3\nhost_count: 3\ncpus: 3", "--count", "1", "--test-arg", `a,"b"`, "--test-arg", "c")
	if err != nil || s.Count != 1 || s.Jobs != 2 || s.HostCount != 3 || len(s.Profiles) != 2 ||
		!slices.Equal(s.BuildArgs, []string{"-tags=a,b", "-ldflags=-X a=b"}) || !slices.Equal(s.TestArgs, []string{`a,"b"`, "c"}) {
		t.Errorf("%+v, %v", s, err)
	}
	t.Setenv("REPRO_HOST_COUNT", "many")
	if _, err := load(t.TempDir(), ""); err == nil || !strings.HasPrefix(err.Error(), "REPRO_HOST_COUNT:") {
		t.Errorf("got %v", err)
	}
}

func TestEngines(t *testing.T) {
	check := func(yaml string, args ...string) {
		t.Helper()
		if s, err := load(t.TempDir(), yaml, args...); err != nil || !slices.Equal(s.Engines, []string{"ssh://me@a", "b"}) {
			t.Errorf("%q with %q gave %q, %v", yaml, args, s.Engines, err)
		}
	}
	check("engine: [ssh://me@a, b]")
	check("engine: c", "--engine", "ssh://me@a, b,")
	check("", "--engine", "ssh://me@a", "--engine", "b")
	t.Setenv("REPRO_ENGINE", "ssh://me@a,b")
	check("engine: c")
}

func TestErrorsNameTheKey(t *testing.T) {
	for yaml, want := range map[string]string{
		"cuont: 3":                         "cuont: unknown key; did you mean count?",
		"fetch:\n\tnetwork: host":          "line 2 is indented with a tab",
		"count: many":                      "count:",
		"count: [1, 2]":                    "count: give one value",
		"count: 1\nCount: 2":               "given twice",
		"count:3":                          "space after each colon",
		"count: 1\n---\ncount: 2":          "more than one",
		"forward: [70000]":                 "forward:",
		"pass_env: [A=secret]":             `pass_env: list names only, without values, and check "A"`,
		"include: [../x]":                  "include:",
		"setup: [{make: all}]":             "setup: line 1",
		"fetch: {networks: host}":          "fetch: networks",
		"images: {default: {}}":            "images: default:",
		"profiles: {a: {cpus: [1, 2]}}":    "profiles: a: cpus:",
		"profiles: {a: {cpu: 1}}":          "profiles: a: cpu: unknown key; did you mean cpus?",
		"profiles: {host: {cpus: 1}}":      "profiles: host:",
		strings.Repeat("#", maxFileSize+1): "1 MiB",
		"a: " + strings.Repeat("[", 20000): "depth",
	} {
		if _, err := load(t.TempDir(), yaml); err == nil || !strings.HasPrefix(err.Error(), FileName) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gave %.200v, want %q", yaml, err, want)
		}
	}
}

func TestAnyFileLoadsOrIsRefused(t *testing.T) {
	root := t.TempDir()
	words := rapid.SampledFrom([]string{
		"\n", "  ", ": ", "- ", "[", "]", "{", "}", ",", "~", "''", "&a ", "*a", "<<", "---", "0", "x",
		"target", "env", "profiles", "images", "fetch", "cpus", "race", "include", "dockerfile", "store",
	})
	rapid.Check(t, func(t *rapid.T) {
		s, err := load(root, strings.Join(rapid.SliceOf(words).Draw(t, "file"), ""))
		if err == nil && len(s.Profiles) == 0 || err != nil && !strings.HasPrefix(err.Error(), FileName) {
			t.Fatalf("%+v, %v", s, err)
		}
	})
}
