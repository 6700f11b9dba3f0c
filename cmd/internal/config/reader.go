package config

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/pflag"
	"github.com/spf13/viper"

	"repro/profiles"
)

const envPrefix = "REPRO"

// A reader turns viper's text into values. It keeps the first error.
type reader struct {
	v     *viper.Viper
	flags *pflag.FlagSet
	file  *file
	err   error
}

func newReader(flags *pflag.FlagSet, f *file) (*reader, error) {
	v := viper.New()
	v.SetEnvPrefix(envPrefix)
	v.SetEnvKeyReplacer(strings.NewReplacer("-", "_"))
	err := errors.Join(v.MergeConfigMap(f.values), v.BindPFlags(flags))
	for _, key := range Keys {
		err = errors.Join(err, v.BindEnv(key.Name))
	}
	return &reader{v: v, flags: flags, file: f}, err
}

func variable(key string) string {
	return envPrefix + "_" + strings.ToUpper(strings.ReplaceAll(key, "-", "_"))
}

func keyOf(name string) (Key, bool) {
	i := slices.IndexFunc(Keys, func(k Key) bool { return k.Name == name })
	if i < 0 {
		return Key{}, false
	}
	return Keys[i], true
}

func (r *reader) fromEnv(key string) bool {
	_, bound := keyOf(key)
	return bound && !r.flags.Changed(key) && os.Getenv(variable(key)) != ""
}

func (r *reader) fromFile(key string) bool {
	return r.v.InConfig(key) && !r.flags.Changed(key) && !r.fromEnv(key)
}

// fail records an error under the key, spelled as the user gave it.
func (r *reader) fail(key string, err error) {
	switch {
	case err == nil || r.err != nil:
	case r.flags.Changed(key):
		r.err = fmt.Errorf("--%s: %w", key, err)
	case r.fromEnv(key):
		r.err = fmt.Errorf("%s: %w", variable(key), err)
	default:
		r.err = fmt.Errorf("%s: %s: %w", r.file.name, strings.ReplaceAll(key, "-", "_"), err)
	}
}

// raw returns a key's values as they were written.
func (r *reader) raw(key string) []string {
	if !r.v.IsSet(key) {
		return nil
	}
	if values, ok := r.v.Get(key).([]string); ok {
		return values
	}
	return strings.Split(r.v.GetString(key), separator)
}

func (r *reader) list(name string) []string {
	values := r.raw(name)
	if key, _ := keyOf(name); key.shape == commas {
		return splitCommas(values)
	}
	if r.fromEnv(name) {
		words, err := shellquote.Split(values[0])
		r.fail(name, err)
		return words
	}
	return values
}

func splitCommas(values []string) (parts []string) {
	for _, value := range values {
		for part := range strings.SplitSeq(value, ",") {
			parts = append(parts, strings.TrimSpace(part))
		}
	}
	return parts
}

func (r *reader) text(key string) string {
	values := r.raw(key)
	if len(values) > 1 {
		r.fail(key, errors.New("give one value"))
	}
	return strings.Join(values, "")
}

// choice returns one of a key's choices, by default the first.
func (r *reader) choice(name string) string {
	key, _ := keyOf(name)
	if !r.v.IsSet(name) {
		return key.Choices[0]
	}
	value := strings.ToLower(strings.TrimSpace(r.text(name)))
	if !slices.Contains(key.Choices, value) {
		r.fail(name, fmt.Errorf("%q is not one of %s", value, strings.Join(key.Choices, ", ")))
	}
	return value
}

func (r *reader) number(key string, unset, low, high int) int {
	if !r.v.IsSet(key) {
		return unset
	}
	return r.parseNumber(key, r.text(key), low, high)
}

func (r *reader) parseNumber(key, text string, low, high int) int {
	n, err := profiles.ParseWhole(strings.TrimSpace(text), low, high)
	r.fail(key, err)
	return n
}

func (r *reader) duration(key string) time.Duration {
	if !r.v.IsSet(key) {
		return 0
	}
	d, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(r.text(key), " ", "")))
	if err != nil || d <= 0 {
		r.fail(key, fmt.Errorf("%q is not a time with a unit, such as 90s or 5m", r.text(key)))
	}
	return d
}

func (r *reader) toggle(key string) bool {
	if !r.v.IsSet(key) {
		return false
	}
	on, err := profiles.ParseSwitch(strings.TrimSpace(r.text(key)))
	r.fail(key, err)
	return on
}

func (r *reader) variables(key string, values []string) []string {
	names := splitCommas(values)
	for _, name := range names {
		if !profiles.IsVariableName(name) {
			name, _, _ = strings.Cut(name, "=")
			r.fail(key, fmt.Errorf("list names only, without values, and check %q", name))
		}
	}
	return names
}
