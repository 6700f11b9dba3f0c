package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"repro/orchestrator"
	"repro/orchestrator/checkout"
	"repro/orchestrator/record"
	"repro/orchestrator/sweep"
	"repro/plugins"
	"repro/profiles"
)

// Limits on counts, far above any use, that keep a slip of the finger from hanging the machine.
const (
	maxCount = 100_000_000
	maxJobs  = 4096
)

// Settings are everything that the user configured.
type Settings struct {
	orchestrator.Options
	Format, Store, Backend, Out string
	Engines                     []string
	Catalog                     profiles.Catalog
	Fetch                       Fetch
	Audit                       orchestrator.AuditOptions
	Sweep                       orchestrator.SweepOptions
	Kubernetes                  Kubernetes
	File                        string // the repro.yaml in use, if any
}

// Fetch is what a container that downloads may use.
type Fetch struct {
	Network string
	PassEnv []string
	Files   []string
}

// Load reads the settings for a command in repo, or outside any if repo is the zero value.
func Load(flags *pflag.FlagSet, repo checkout.Repo, args []string) (Settings, error) {
	targets, argv := args, []string(nil)
	if dash := flags.ArgsLenAtDash(); dash >= 0 && dash <= len(args) {
		targets, argv = args[:dash], args[dash:]
	}
	f := &file{dir: "."}
	if repo.Root != "" {
		var err error
		if f, err = findFile(repo.Root, repo.Dir); err != nil {
			return Settings{}, err
		}
	}
	r, err := newReader(flags, f)
	if err != nil {
		return Settings{}, err
	}
	s := Settings{
		Format: r.choice("format"), Backend: r.choice("backend"), Store: r.text("store"), Driver: r.text("driver"),
		Out: r.text("out"), Catalog: profiles.Builtin(), Fetch: r.fetch(repo.Root),
		Targets: targets, TargetDir: repo.Dir, Rev: r.text("rev"),
		Count: r.number("count", 0, 1, maxCount), HostCount: r.number("host-count", -1, 0, maxCount), Jobs: r.number("jobs", 0, 1, maxJobs),
		Timeout: r.duration("timeout"), Budget: r.duration("budget"), MaxStall: r.duration("max-stall"), FailFast: r.toggle("fail-fast"),
		Seed:      int64(r.number("seed", 1+rand.IntN(math.MaxInt32), 0, math.MaxInt)),
		BuildArgs: r.list("build-arg"), TestArgs: r.list("test-arg"),
		Images: f.images, ScriptDir: f.dir, Setup: r.raw("setup"), BeforeEach: r.raw("before-each"),
		PassEnv: r.variables("pass-env", r.raw("pass-env")), Excuses: f.excuses,
	}
	if len(f.values)+len(f.images)+len(f.profiles)+len(f.fetch)+len(f.excuses) > 0 || !reflect.ValueOf(f.kubernetes).IsZero() {
		s.File = f.name
	}
	for key, name := range map[string]*string{"store": &s.Store, "out": &s.Out} {
		if r.fromFile(key) {
			*name = expand(*name, filepath.Join(repo.Root, f.dir))
		}
	}
	if s.MaxStall > time.Hour {
		r.fail("max-stall", errors.New("it may be at most 1h"))
	}
	s.Engines = slices.DeleteFunc(r.list("engine"), func(name string) bool { return name == "" })
	if len(s.Engines) > 0 && s.Backend == "sandbox" {
		r.fail("engine", errors.New("it has no use with the sandbox backend"))
	}
	if pattern := r.text("match"); pattern != "" {
		s.Match, err = regexp.Compile(pattern)
		r.fail("match", err)
	}
	if flags.Lookup("reports") != nil {
		s.Audit = r.audit(argv, repo.Root)
	} else if s.Command = r.command(targets, argv); len(args) == 0 && len(r.raw("target")) > 0 {
		s.Targets, s.TargetDir = r.targets(), f.dir
	}
	for _, pattern := range r.raw("include") {
		joined, err := f.repoPath(pattern)
		r.fail("include", err)
		s.Include = append(s.Include, path.Clean(joined))
	}
	for _, port := range splitCommas(r.raw("forward")) {
		s.Forward = append(s.Forward, r.parseNumber("forward", port, 1, 65535))
	}
	s.Forward = slices.Compact(slices.Sorted(slices.Values(s.Forward)))
	for _, entry := range f.profiles {
		s.Catalog = s.Catalog.Add(entry)
	}
	s.Kubernetes = r.kubernetes(s.Backend, repo.Root)
	s.Profiles, s.Given = r.profiles(s.Catalog)
	s.Sweep = orchestrator.SweepOptions{Shard: r.shard(), FailOnNew: r.choice("fail-on") == "new"}
	s.Sweep.OwnProfiles = len(r.list("profile")) > 0 || !slices.EqualFunc(s.Profiles, profiles.Defaults, func(p profiles.Profile, name string) bool { return p.Name == name })
	s.Invocation = invocation(flags, targets, s.Count)
	s.Invocation.Command = argv
	return s, r.err
}

// profiles also names the factors that were set one by one.
func (r *reader) profiles(catalog profiles.Catalog) ([]profiles.Profile, []string) {
	values := map[string][]string{}
	for _, key := range Keys {
		if _, isFactor := profiles.Lookup(key.Name); !isFactor {
			continue
		}
		if key.shape != toggle {
			values[key.Name] = r.list(key.Name)
		} else if r.toggle(key.Name) {
			values[key.Name] = []string{"true"}
		}
		if len(values[key.Name]) == 0 {
			delete(values, key.Name)
		}
	}
	list, err := catalog.Expand(r.list("profile"), values)
	if bad, ok := errors.AsType[*profiles.SettingError](err); ok {
		r.fail(bad.Key, bad.Err)
	}
	return list, slices.Sorted(maps.Keys(values))
}

func (r *reader) shard() (s sweep.Shard) {
	if text := r.text("shard"); text != "" {
		index, of, _ := strings.Cut(text, "/")
		s.Index, _ = strconv.Atoi(strings.TrimSpace(index))
		if s.Of, _ = strconv.Atoi(strings.TrimSpace(of)); s.Index < 1 || s.Index > s.Of {
			r.fail("shard", fmt.Errorf("%q is not like 2/4, where parts count from 1", text))
		}
	}
	return s
}

// command returns the user's own command, if there is one.
func (r *reader) command(targets, argv []string) *plugins.UserCommand {
	reports, check := r.list("junit"), r.toggle("check")
	if len(reports) > 0 && check && r.flags.Changed("junit") != r.flags.Changed("check") { // a flag overrules the file
		if check = r.flags.Changed("check"); check {
			reports = nil
		}
	}
	switch {
	case len(argv) == 0:
		for _, key := range []string{"junit", "check"} {
			if r.flags.Changed(key) {
				r.fail(key, errors.New("it needs a command after --"))
			}
		}
		return nil
	case len(targets) > 0:
		r.err = cmp.Or(r.err, errors.New("give a target or a command after --, not both; the tests' own arguments go in --test-arg"))
	case (len(reports) > 0) == check:
		r.err = cmp.Or(r.err, errors.New("a command after -- needs either --junit GLOB, for its reports, or --check, for its exit status alone"))
	}
	return &plugins.UserCommand{Argv: argv, Reports: reports}
}

// targets reads `target`. One string may hold a path and then a test, as on the command line.
func (r *reader) targets() []string {
	targets := r.raw("target")
	if first, rest, both := strings.Cut(targets[0], " "); both && len(targets) == 1 && strings.HasPrefix(first, ".") {
		return []string{first, strings.TrimSpace(rest)}
	}
	return targets
}

func (r *reader) fetch(root string) Fetch {
	given := r.file.fetch
	fetch := Fetch{Network: strings.Join(given["network"], ","), PassEnv: r.variables("fetch: pass-env", given["pass-env"])}
	for _, name := range given["files"] {
		fetch.Files = append(fetch.Files, expand(name, filepath.Join(root, r.file.dir)))
	}
	return fetch
}

// expand resolves a path from the file, where no shell has expanded ~.
func expand(name, dir string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		home, _ := os.UserHomeDir()
		return filepath.Join(home, rest)
	}
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

// invocation takes the command line apart, so that a result can suggest another like it.
func invocation(flags *pflag.FlagSet, targets []string, count int) record.Invocation {
	in := record.Invocation{Targets: targets}
	if flags.Changed("count") {
		in.Count = count
	}
	if dir := flags.Lookup(DirFlag); dir != nil && dir.Changed {
		in.Where = []string{"-C", dir.Value.String()}
	}
	parts := map[role]*[]string{how: &in.How, where: &in.Where, factor: &in.Factors}
	for _, key := range Keys {
		words := parts[key.role]
		if words == nil || !flags.Changed(key.Name) {
			continue
		}
		for value := range strings.SplitSeq(flags.Lookup(key.Name).Value.String(), separator) {
			if on, _ := strconv.ParseBool(value); key.shape != toggle {
				*words = append(*words, "--"+key.Name, value)
			} else if on {
				*words = append(*words, "--"+key.Name)
			}
		}
	}
	return in
}
