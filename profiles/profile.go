// Package profiles defines the factors that repro varies, and profiles: values
// that hold one setting for each factor.
//
// Flags, repro.yaml, the built-in profiles, reports and comparisons all go
// through the Factors table, so a factor is spelled and validated in one place.
package profiles

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Settings of the factors that take one of a few words.
const (
	UserRoot    = "root"
	UserNonRoot = "non-root"

	NetworkLoopback = "loopback"
	NetworkHost     = "host"

	ScopeTest    = "test"
	ScopePackage = "package"

	OrderDeclared = "declared"
	OrderShuffle  = "shuffle"

	LibcDefault  = "default"
	LibcMusl     = "musl"
	LibcOldGlibc = "old-glibc"
	LibcNewGlibc = "new-glibc"
)

// Libcs lists the values of the factor libc.
var Libcs = []string{LibcDefault, LibcMusl, LibcOldGlibc, LibcNewGlibc}

// HostName names the arm that runs on the developer's machine as it is.
const HostName = "host"

// A Profile is one setting for each factor. A zero limit means no limit.
type Profile struct {
	Name     string            `json:"name"`
	CPUs     float64           `json:"cpus,omitempty"`
	Cores    int               `json:"cores,omitempty"`
	Memory   int64             `json:"memory,omitempty"`
	Image    string            `json:"image,omitempty"`
	Libc     string            `json:"libc"`
	Timezone string            `json:"timezone"`
	Locale   string            `json:"locale"`
	Umask    int               `json:"umask"`
	User     string            `json:"user"`
	Network  string            `json:"network"`
	Env      map[string]string `json:"env,omitempty"`
	Scope    string            `json:"scope"`
	Order    string            `json:"order"`
	Repeat   int               `json:"repeat"`
	Race     bool              `json:"race,omitempty"`
	Threads  int               `json:"threads,omitempty"`
	Stall    string            `json:"stall,omitempty"`
	Delay    string            `json:"delay,omitempty"`

	// Optional lists the factors whose value repro chose. Where one cannot be
	// applied it is reported as not varied; any other is an error.
	Optional []string `json:"-"`
}

// Base returns the settings that every profile starts from.
func Base() Profile {
	return Profile{
		Libc: LibcDefault, Timezone: "UTC", Locale: "C.UTF-8", Umask: 0o022,
		User: UserNonRoot, Network: NetworkLoopback, Scope: ScopeTest, Order: OrderDeclared, Repeat: 1,
	}
}

// With returns p with one factor set from its written form.
func (p Profile) With(factor, value string) (Profile, error) {
	f, ok := Lookup(factor)
	if !ok {
		return p, fmt.Errorf("unknown factor; the factors are %s", strings.Join(Names(), ", "))
	}
	p.Env = maps.Clone(p.Env)
	p.Optional = slices.DeleteFunc(slices.Clone(p.Optional), func(name string) bool { return name == f.Name })
	err := f.set(&p, strings.TrimSpace(value))
	return p, err
}

// Without returns p with the named factors back at their base settings.
func (p Profile) Without(factors ...string) Profile {
	for _, name := range factors {
		if f, ok := Lookup(name); ok {
			f.copy(&p, Base())
		}
	}
	return p
}

// Diff returns the factors in which p and q differ.
func (p Profile) Diff(q Profile) []Factor {
	return slices.DeleteFunc(slices.Clone(Factors), func(f Factor) bool { return f.Get(p) == f.Get(q) })
}

// Requires reports whether the user asked for p's setting of the factor.
func (p Profile) Requires(factor string) bool {
	f, _ := Lookup(factor)
	return f.Get(p) != f.Get(Base()) && !slices.Contains(p.Optional, factor)
}

// Settings lists how p differs from Base, as factor=value.
func (p Profile) Settings() []string {
	var settings []string
	for _, f := range p.Diff(Base()) {
		settings = append(settings, f.Name+"="+f.Get(p))
	}
	return settings
}

// Environ returns the variables that p gives a test, as NAME=value. Later ones
// win: what the user passes from the host outranks repro's defaults, and a
// factor that the user set outranks both.
func (p Profile) Environ(passed []string) []string {
	env := append([]string{"CI=true", "TZ=" + p.Timezone, "LANG=" + p.Locale}, passed...)
	if p.Timezone != Base().Timezone {
		env = append(env, "TZ="+p.Timezone)
	}
	if p.Locale != Base().Locale {
		env = append(env, "LANG="+p.Locale, "LC_ALL="+p.Locale)
	}
	return append(env, p.envPairs()...)
}

func (p Profile) envPairs() []string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(p.Env)) {
		pairs = append(pairs, name+"="+p.Env[name])
	}
	return pairs
}
