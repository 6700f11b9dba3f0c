package profiles

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"repro/lazy"

	"github.com/docker/go-units"
)

// A Factor is one thing that a profile sets.
type Factor struct {
	Name string
	Help string
	// Timing marks factors that change only when and in what order code runs.
	// A test that fails through one is flaky: it has borrowed nothing.
	Timing bool
	// Accumulates marks a factor whose values add up in one profile, where the
	// values of any other make one profile each.
	Accumulates bool
	// Choices lists the values of a factor that takes one of a few words.
	Choices []string
	// Get returns the factor's setting in its written form.
	Get func(Profile) string

	set  func(*Profile, string) error
	copy func(dst *Profile, src Profile)
}

// The kernel's smallest quota is 1 ms of a 100 ms period; Docker's smallest memory limit is 6 MiB.
const (
	minCPUs   = 0.01
	maxCPUs   = 1024
	minMemory = 6 << 20
	maxRepeat = 1_000_000
)

var (
	imagePattern    = lazy.MustCompile(`^\w[\w./:@-]*$`)
	timezonePattern = lazy.MustCompile(`^[\w+-]+(/[\w+-]+)*$`)
	localePattern   = lazy.MustCompile(`^\w[\w.@-]*$`)
	variablePattern = lazy.MustCompile(`^[A-Za-z_]\w*$`)
)

// Factors lists every factor, in the order that reports use.
var Factors = []Factor{
	timing(field("cpus", "CPU quota, as Docker's --cpus", func(p *Profile) *float64 { return &p.CPUs }, parseCPUs,
		func(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) })),
	field("cores", "number of visible cores", func(p *Profile) *int { return &p.Cores }, between(1, maxCPUs), strconv.Itoa),
	field("memory", "memory limit, such as 512m", func(p *Profile) *int64 { return &p.Memory }, parseMemory, FormatMemory),
	text("image", "container image, or a name under images in repro.yaml", func(p *Profile) *string { return &p.Image }, imagePattern(), "ci:latest"),
	choice("libc", "C library of the default image", func(p *Profile) *string { return &p.Libc }, Libcs...),
	text("timezone", "time zone", func(p *Profile) *string { return &p.Timezone }, timezonePattern(), "Asia/Tokyo"),
	text("locale", "locale", func(p *Profile) *string { return &p.Locale }, localePattern(), "de_DE.UTF-8"),
	field("umask", "file mode mask, in octal", func(p *Profile) *int { return &p.Umask }, parseUmask, FormatUmask),
	choice("user", "who runs the test", func(p *Profile) *string { return &p.User }, UserNonRoot, UserRoot),
	choice("network", "what the test can reach", func(p *Profile) *string { return &p.Network }, NetworkLoopback, NetworkHost),
	{
		Name: "env", Help: "a variable for the test, as NAME=value (repeatable)", Accumulates: true,
		Get:  func(p Profile) string { return strings.Join(p.envPairs(), " ") },
		set:  setVariable,
		copy: func(dst *Profile, src Profile) { dst.Env = src.Env },
	},
	choice("scope", "run the test alone or with its package", func(p *Profile) *string { return &p.Scope }, ScopeTest, ScopePackage),
	timing(choice("order", "order of the tests", func(p *Profile) *string { return &p.Order }, OrderDeclared, OrderShuffle)),
	timing(field("repeat", "runs of the test within one process", func(p *Profile) *int { return &p.Repeat }, between(1, maxRepeat), strconv.Itoa)),
	timing(field("race", "use the tool's race detector", func(p *Profile) *bool { return &p.Race }, ParseSwitch, strconv.FormatBool)),
	timing(field("threads", "threads that the runtime runs at once, as Go's GOMAXPROCS", func(p *Profile) *int { return &p.Threads }, between(1, maxCPUs), strconv.Itoa)),
	pausing(Stall, "pauses at system calls", func(p *Profile) *string { return &p.Stall }),
	pausing(Delay, "pauses at source lines", func(p *Profile) *string { return &p.Delay }),
}

// Lookup finds a factor by name, in any letter case.
func Lookup(name string) (Factor, bool) {
	i := slices.IndexFunc(Factors, func(f Factor) bool { return strings.EqualFold(f.Name, name) })
	if i < 0 {
		return Factor{}, false
	}
	return Factors[i], true
}

// Names lists the factors' names.
func Names() []string {
	names := make([]string, len(Factors))
	for i, f := range Factors {
		names[i] = f.Name
	}
	return names
}

// IsVariableName reports whether name can name an environment variable.
func IsVariableName(name string) bool { return variablePattern().MatchString(name) }

// FormatUmask writes a mask as a shell does.
func FormatUmask(mask int) string { return fmt.Sprintf("%03o", mask) }

// FormatMemory writes a size in the largest unit that divides it.
func FormatMemory(bytes int64) string {
	unit := ""
	for _, next := range []string{"k", "m", "g"} {
		if bytes == 0 || bytes%1024 != 0 {
			break
		}
		bytes, unit = bytes/1024, next
	}
	return strconv.FormatInt(bytes, 10) + unit
}

func field[T any](name, help string, at func(*Profile) *T, parse func(string) (T, error), format func(T) string) Factor {
	return Factor{
		Name: name, Help: help,
		Get:  func(p Profile) string { return format(*at(&p)) },
		copy: func(dst *Profile, src Profile) { *at(dst) = *at(&src) },
		set: func(p *Profile, value string) (err error) {
			*at(p), err = parse(value)
			return err
		},
	}
}

func timing(f Factor) Factor {
	f.Timing = true
	return f
}

func text(name, help string, at func(*Profile) *string, valid *regexp.Regexp, example string) Factor {
	return field(name, help, at, func(value string) (string, error) {
		if !valid.MatchString(value) {
			return "", fmt.Errorf("%q is not a name like %s", value, example)
		}
		return value, nil
	}, strings.Clone)
}

func choice(name, help string, at func(*Profile) *string, choices ...string) Factor {
	list := strings.Join(choices, ", ")
	f := field(name, help+": "+list, at, func(value string) (string, error) {
		if !slices.Contains(choices, strings.ToLower(value)) {
			return "", fmt.Errorf("%q is not one of %s", value, list)
		}
		return strings.ToLower(value), nil
	}, strings.Clone)
	f.Choices = choices
	return f
}

func between(low, high int) func(string) (int, error) {
	return func(value string) (int, error) { return ParseWhole(value, low, high) }
}

// ParseWhole reads a whole number within bounds.
func ParseWhole(value string, low, high int) (int, error) {
	n, err := strconv.Atoi(value)
	if err != nil || n < low || n > high {
		return 0, fmt.Errorf("%q is not a whole number from %d to %d", value, low, high)
	}
	return n, nil
}

func parseCPUs(value string) (float64, error) {
	cpus, err := strconv.ParseFloat(value, 64)
	if err == nil && cpus >= minCPUs && cpus <= maxCPUs {
		return cpus, nil
	}
	return 0, fmt.Errorf("%q is not a number from %v to %v, written with a decimal point", value, minCPUs, maxCPUs)
}

func parseMemory(value string) (int64, error) {
	bytes, err := units.RAMInBytes(value)
	if err != nil || bytes < minMemory {
		return 0, fmt.Errorf("%q is not a size of at least %s, such as 512m or 2g", value, FormatMemory(minMemory))
	}
	return bytes, nil
}

func parseUmask(value string) (int, error) {
	mask, err := strconv.ParseUint(strings.TrimPrefix(value, "0o"), 8, 9)
	if err != nil {
		return 0, fmt.Errorf("%q is not an octal mask such as 022", value)
	}
	return int(mask), nil
}

// ParseSwitch reads true or false, also in YAML's older spellings.
func ParseSwitch(value string) (bool, error) {
	switch strings.ToLower(value) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, fmt.Errorf("%q is neither true nor false", value)
}

func setVariable(p *Profile, pair string) error {
	name, value, ok := strings.Cut(pair, "=")
	if !ok || !IsVariableName(name) {
		return fmt.Errorf("%q is not NAME=value; to pass one of the host's variables, list it under pass_env in repro.yaml", name)
	}
	if p.Env == nil {
		p.Env = map[string]string{}
	}
	p.Env[name] = value
	return nil
}
