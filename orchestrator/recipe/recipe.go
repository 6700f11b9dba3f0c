// Package recipe reads and writes the files that replay a failure elsewhere.
//
// A recipe is outside input. It holds no value of the host's variables and no
// untracked file, and nothing in it is trusted to run on the host.
package recipe

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"repro/lazy"
	"repro/orchestrator/record"
	"repro/profiles"
)

// Format is the version that this repro writes. It reads every earlier one.
const Format = 1

// MaxSize bounds a recipe, nearly all of which is its patch.
const MaxSize = 16 << 20

// A Recipe is a failure, and what brings it about.
type Recipe struct {
	Format    int            `yaml:"recipe"`
	Test      string         `yaml:"test"`
	Signature string         `yaml:"signature"`
	Message   string         `yaml:"message,omitempty"`
	Causes    []record.Cause `yaml:"causes,omitempty"`

	Driver string   `yaml:"driver"`
	Dir    string   `yaml:"dir"` // where Target starts, or Command runs
	Target []string `yaml:"target,omitempty"`
	// Command stands in for Target. With no JUnit patterns, it is a check.
	Command   []string `yaml:"command,omitempty"`
	JUnit     []string `yaml:"junit,omitempty"`
	BuildArgs []string `yaml:"build_args,omitempty"`
	TestArgs  []string `yaml:"test_args,omitempty"`

	// Host is set for a failure that needs the machine on which it was found.
	Host bool `yaml:"host,omitempty"`
	// Image is the one in which it was found, for the reader. Profile holds each factor that is not at its base setting.
	Image   string            `yaml:"image,omitempty"`
	Profile map[string]string `yaml:"profile,omitempty"`
	Env     map[string]string `yaml:"env,omitempty"`
	// MaxStall bounds the profile's pauses, if it has any.
	MaxStall time.Duration `yaml:"max_stall,omitempty"`
	// After lists the tests that run in the target's process, and Seed fixes their order.
	After []string `yaml:"after,omitempty"`
	Seed  int64    `yaml:"seed,omitempty"`
	// Leftover lists what each attempt keeps of a run before it.
	Leftover []string `yaml:"leftover,omitempty"`

	Commit string `yaml:"commit,omitempty"`
	Patch  string `yaml:"patch,omitempty"`
	// The rate comes last, so that a file which was cut short lacks it.
	Failed   int `yaml:"failed"`
	Attempts int `yaml:"attempts"`
}

// SetProfile records how a profile differs from the base.
func (r *Recipe) SetProfile(p profiles.Profile) {
	r.Profile, r.Env = map[string]string{}, p.Env
	for _, f := range p.Diff(profiles.Base()) {
		if !f.Accumulates {
			r.Profile[f.Name] = f.Get(p)
		}
	}
}

// AsProfile returns the recipe's factors.
func (r Recipe) AsProfile() (p profiles.Profile, err error) {
	p = profiles.Base()
	for factor, value := range r.Profile {
		if p, err = p.With(factor, value); err != nil {
			return p, fmt.Errorf("profile: %s: %w", factor, err)
		}
	}
	for name, value := range r.Env {
		if p, err = p.With("env", name+"="+value); err != nil {
			return p, fmt.Errorf("env: %w", err)
		}
	}
	p.Name, p.Optional = "recipe", []string{"cores"}
	return p, nil
}

// Write saves the recipe. As it may hold uncommitted code, only its owner can read it.
func (r Recipe) Write(path string) error {
	r.Format = Format
	text, err := yaml.Dump(r, yaml.WithV3Defaults(), yaml.WithIndent(2), yaml.WithLineWidth(-1))
	if err := errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755)); err != nil {
		return err
	}
	if err := os.Chmod(path, 0o600); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.WriteFile(path, append([]byte("# `repro replay FILE` makes this test fail again.\n"), text...), 0o600)
}

// Replaceable returns an error if writing a recipe to path would destroy something else.
func Replaceable(path string) error {
	if info, absent := os.Stat(path); absent != nil || info.Mode().IsRegular() && info.Size() == 0 {
		return nil //nolint:nilerr // Write reports what it cannot create
	} else if info.Mode().IsRegular() {
		if _, err := Read(path); err == nil {
			return nil
		}
	}
	return fmt.Errorf("%s exists and is not a recipe; name another file", path)
}

// Read loads and checks a recipe.
func Read(path string) (Recipe, error) {
	f, err := os.Open(path)
	if err != nil {
		return Recipe{}, err
	}
	defer func() { _ = f.Close() }()
	data, err := io.ReadAll(io.LimitReader(f, MaxSize+1))
	var r Recipe
	if err == nil {
		r, err = Parse(data)
	}
	if err != nil {
		return r, fmt.Errorf("%s is not a usable recipe: %w", path, err)
	}
	return r, nil
}

// Parse is Read for a recipe's text.
func Parse(data []byte) (r Recipe, err error) {
	if len(data) > MaxSize {
		return r, errors.New("it is larger than 16 MiB")
	}
	var top map[string]yaml.Node
	if err := yaml.Unmarshal(data, &top); err != nil {
		return r, err
	}
	// Keys may have any case, as in repro.yaml.
	keys := map[string]yaml.Node{}
	for key, value := range top {
		keys[strings.ToLower(strings.ReplaceAll(key, "-", "_"))] = value
	}
	if version := keys["recipe"]; version.Decode(&r.Format) == nil && r.Format > Format {
		return r, fmt.Errorf("it has format %d, and this repro reads up to %d", r.Format, Format)
	}
	if data, err = yaml.Marshal(keys); err != nil || len(keys) < len(top) {
		return r, errors.Join(errors.New("it has a key twice"), err)
	}
	dec := yaml.NewDecoder(bytes.NewReader(data))
	dec.KnownFields(true)
	if err := dec.Decode(&r); err != nil {
		return r, errors.New(lineNumber().ReplaceAllString(err.Error(), ""))
	}
	return r, r.check()
}

var (
	lineNumber  = lazy.MustCompile(`line \d+: | in type [\w.]+`)
	hexadecimal = lazy.MustCompile(`^[0-9a-f]+$`)
)

func (r *Recipe) check() error {
	r.Commit, r.Signature = strings.ToLower(r.Commit), strings.ToLower(r.Signature)
	_, err := r.AsProfile()
	switch {
	case r.Format < 1:
		return errors.New("it lacks the line `recipe: 1`")
	case r.Test == "" || r.Driver == "" || !hexadecimal().MatchString(r.Signature):
		return errors.New("it lacks its test, driver or signature")
	case r.Attempts < 1 || r.Failed < 1 || r.Failed > r.Attempts || r.Attempts > math.MaxInt32:
		return errors.New("it lacks a rate, as `failed` and `attempts`; it may have been cut short")
	case r.Commit != "" && !hexadecimal().MatchString(r.Commit) || r.Commit == "" && r.Patch != "":
		return fmt.Errorf("commit: %q is not a commit's hash", r.Commit)
	case !filepath.IsLocal(r.Dir):
		return fmt.Errorf("dir: %q is not a folder within the repository", r.Dir)
	case r.Seed < 0 || r.MaxStall < 0 || slices.Contains(slices.Concat(r.Target, r.After), "") || len(r.Command) > 0 && len(r.Target)+len(r.After) > 0:
		return errors.New("its target, command or seed makes no sense")
	}
	return err
}
