package cilog

import (
	"cmp"
	"strconv"
	"strings"

	"repro/lazy"
)

const (
	github  = "GitHub Actions"
	gitlab  = "GitLab"
	jenkins = "Jenkins"
)

// facts gathers what a job's lines say of its commit, toolchains and machine.
type facts struct {
	Facts
	head         string // from "HEAD is now at", which is short, and which any use of git may print
	image, label string // of a GitHub runner
	library      bool   // Jenkins' next checkout is of a shared library
	// next reads the coming line, where only this one says what that means. reset is set while it follows `git reset`.
	next  *factRule
	reset bool
}

// A factRule sets a fact to its pattern's first group. key is fixed text of the pattern: only lines that hold it are tried.
type factRule struct {
	key     string
	pattern lazy.Regexp
	set     func(f *facts, value string)
}

func rule(key, pattern string, set func(*facts, string)) factRule {
	return factRule{key, lazy.MustCompile(`(?i)` + pattern), set}
}

const (
	sha     = `([0-9a-f]{7,64})`
	version = `(\d+(?:\.\d+)*)`
)

var (
	loggedCommit = rule("", `^'?([0-9a-f]{40}|[0-9a-f]{64})'?\s*$`, (*facts).commit)
	gitlabRunner = rule("", `^\s+on (.+?)(?: \S+)?(?:, system ID.*)?$`, (*facts).runner)
	anyLine      = rule("", `^()`, func(f *facts, _ string) { f.reset = true })
)

var factRules = []factRule{
	rule("log -1 --format=", `git(?:\.exe)?"? log -1 --format=['"]?%H()['"]?\s*$`, func(f *facts, _ string) { f.next = &loggedCommit }),
	rule(" reset --hard", `git(?:\.exe)?"? reset --hard() HEAD\s*$`, func(f *facts, _ string) { f.next = &anyLine }),
	rule("head is now at ", `^HEAD is now at `+sha+`\b`, func(f *facts, id string) {
		if !f.reset { // a reused workspace is first cleaned at its old commit
			f.head = cmp.Or(f.head, strings.ToLower(id))
		}
	}),
	rule("checking out ", `^Checking out `+sha+` as `, (*facts).commit),
	rule("loading library ", `^Loading library (\S+@\S+)`, func(f *facts, _ string) { f.library = true }),
	rule("checking out revision ", `^Checking out Revision `+sha+`\b`, func(f *facts, id string) {
		if f.system(jenkins); !f.library {
			f.commit(id)
		}
		f.library = false
	}),

	rule("go version go", `^go version go`+version, toolchain("go")),
	rule("go: downloading go1", `^go: downloading go`+version, toolchain("go")),
	rule("jdk version \"", `^openjdk version "`+version, toolchain("java")),
	rule("java version", `^(?:\[INFO\] )?java version:? "?`+version, toolchain("java")),
	rule("resolved java ", `^Resolved Java `+version, toolchain("java")),
	rule("downloading java ", `^Downloading Java `+version, toolchain("java")),
	rule("node: v", `^node: v`+version, toolchain("node")),
	rule("node.js v", `^Node\.js v`+version+`\s*$`, toolchain("node")),
	rule("found in cache @ ", `^Found in cache @ .*[/\\]node[/\\]`+version, toolchain("node")),
	rule("python 3.", `^(?:platform \w+ -- )?Python `+version+`(?:, pytest|\s*$)`, toolchain("python")),
	rule("set up cpython", `^Successfully set up CPython \(`+version, toolchain("python")),
	rule("rustc 1.", `^(?:\s*\S+ (?:installed|updated|unchanged) - )?rustc `+version+`\S* \(`, toolchain("rustc")),
	rule(" executor with image ", `^Using \w+ executor with image (?:\S*/)?(\w+:\d+(?:\.\d+)*)`, func(f *facts, image string) {
		name, tag, _ := strings.Cut(image, ":")
		if program := imagePrograms[name]; program != "" {
			toolchain(program)(f, tag)
		}
	}),

	rule("image: ", `^Image: ((?:ubuntu|windows|macos)-\S+)\s*$`, func(f *facts, name string) { f.image = cmp.Or(f.image, name) }),
	rule("requested labels: ", `^Requested labels: (.*\S)`, func(f *facts, name string) { f.label = cmp.Or(f.label, name) }),
	rule("runner name: '", `^Runner name: '(.+)'`, func(f *facts, name string) {
		if !strings.HasPrefix(name, "GitHub Actions") && name != "Hosted Agent" {
			f.runner(name)
		}
	}),
	rule("running with gitlab-runner", `^Running with gitlab-runner()`, func(f *facts, _ string) { f.system(gitlab); f.next = &gitlabRunner }),
	rule("running on ", `^Running on (\S+) in (?:/|\w:\\)`, (*facts).jenkinsAgent),
	rule("building remotely on ", `^Building remotely on (\S+) .*in workspace `, (*facts).jenkinsAgent),
	rule("building in workspace ", `^Building in workspace ()`, (*facts).jenkinsAgent),
	rule("cpu(s):", `^CPU\(s\):\s+(\d{1,4})\s*$`, func(f *facts, n string) { f.CPUs, _ = strconv.Atoi(n) }),
	rule("memtotal:", `^MemTotal:\s+(\d{1,12}) kB`, func(f *facts, n string) {
		kib, _ := strconv.ParseInt(n, 10, 64)
		f.Memory = kib << 10
	}),
}

var imagePrograms = map[string]string{"golang": "go", "node": "node", "python": "python", "rust": "rustc", "openjdk": "java"}

func (f *facts) observe(line []byte, hits []hit) {
	f.reset = false
	if next := f.next; next != nil {
		f.next = nil
		f.apply(next, line)
	}
	for _, h := range hits {
		if h.kind == aFact {
			f.apply(&factRules[h.index], line)
		}
	}
}

func (f *facts) apply(r *factRule, line []byte) {
	const longest = 512 // of a line that states a fact
	if m := r.pattern().FindSubmatch(shortened(line, longest)); m != nil {
		r.set(f, strings.ToValidUTF8(string(m[1]), "?"))
	}
}

func (f *facts) system(name string) {
	if f.System == "" {
		f.System = name
	}
}

// commit keeps the first: later checkouts are of other repositories.
func (f *facts) commit(id string) { f.Commit = cmp.Or(f.Commit, strings.ToLower(id)) }

func (f *facts) runner(name string) { f.Runner = cmp.Or(f.Runner, name) }

// jenkinsAgent keeps the last: a pipeline often starts on the controller.
func (f *facts) jenkinsAgent(name string) {
	if f.system(jenkins); f.System == jenkins {
		f.Runner = name
	}
}

// toolchain keeps the last: a job replaces the one that its machine came with.
func toolchain(program string) func(*facts, string) {
	return func(f *facts, version string) {
		if f.Toolchains == nil {
			f.Toolchains = map[string]string{}
		}
		f.Toolchains[program] = version
	}
}

func (f *facts) result() Facts {
	out := f.Facts
	out.Commit, out.Runner = cmp.Or(f.Commit, f.head), cmp.Or(f.Runner, f.image, f.label)
	cpus, gib := sizeOf(out.Runner)
	if c, g := sizeOf(f.label); f.label != "" && f.Runner == "" && (c > 0 || cpus == 0) { // runners of several sizes share an image
		cpus, gib = c, g
	}
	if out.CPUs == 0 || out.CPUs == cpus { // else it is not the machine that the name implies
		out.CPUs, out.Memory = cpus, cmp.Or(out.Memory, gib<<30)
	}
	return out
}

// standardRunners has the documented sizes. A log does not say whether its repository is public, so GitHub's are the private ones.
var standardRunners = []struct {
	name lazy.Regexp
	cpus int
	gib  int64
}{
	{lazy.MustCompile(`^ubuntu-slim$`), 1, 5},
	{lazy.MustCompile(`^(?:ubuntu|windows)-(?:latest|[\d.]+)(?:-arm(?:64)?)?$`), 2, 8},
	{lazy.MustCompile(`^macos-(?:latest|\d+-arm64)$`), 3, 7},
	{lazy.MustCompile(`saas-linux-small-`), 2, 8},
	{lazy.MustCompile(`saas-linux-medium-`), 4, 16},
	{lazy.MustCompile(`saas-linux-large-`), 8, 32},
	{lazy.MustCompile(`saas-linux-xlarge-`), 16, 64},
}

var coresInName = lazy.MustCompile(`(?:^|[-_ ])(\d{1,3})[-_]?(?:cores?|v?cpus?)(?:$|[-_ ,])`)

func sizeOf(runner string) (cpus int, gib int64) {
	runner = strings.ToLower(runner)
	for _, r := range standardRunners {
		if r.name().MatchString(runner) {
			return r.cpus, r.gib
		}
	}
	if m := coresInName().FindStringSubmatch(runner); m != nil {
		cpus, _ = strconv.Atoi(m[1])
	}
	return cpus, 0
}
