package e2e

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"repro/orchestrator/verdict"
)

func TestBadUsageNamesTheKey(t *testing.T) {
	p := newProject(t, "sandbox", "projects/cases")
	rejects := func(key string, args ...string) {
		t.Helper()
		o := p.repro(args...)
		o.require(o.code == 2 && o.stdout == "", "%q: want exit 2 and no result", args)
		o.contains(o.stderr, key)
	}
	for args, key := range map[string]string{
		"run --cpus fast": "--cpus", "run --count 0": "--count", "run --cuont 3": "--cuont", "run --profile tiny": "--profile",
		"run --timeout 5": "--timeout", "run --match (": "--match", "run --backend vm": "--backend", "run --format pdf": "--format",
		"run --driver ant": "driver", "run --rev nowhere": "rev", "run ./absent": "./absent", "run -C absent": "-C",
		"run TestTrivial --test-arg -nonsense": "-nonsense", "run TestTrivial --test-arg -timeout=banana": "banana", "show ffff": "ffff", "frobnicate": "frobnicate",
		"replay -- a.yaml": "nothing after --",
	} {
		rejects(key, strings.Fields(args)...)
	}
	for yaml, key := range map[string]string{"cuont: 3": "cuont", "profiles: {tiny: {memory: lots}}": "memory", "include: [absent]": "include", "count: [": "repro.yaml"} {
		p.configure(yaml)
		rejects(key, "run", "TestTrivial")
	}
	p.dir = t.TempDir()
	rejects("git", "run")
}

func TestOtherCommands(t *testing.T) {
	p := newProject(t, "sandbox", "projects/cases")
	p.configure("profiles: {tiny: {cpus: 0.25, memory: 512m}}")
	for args, want := range map[string]string{
		"profiles": "cpus=0.25 memory=512m", "profiles --format json": `"starved"`, "drivers": "go test", "doctor": "sandbox",
		"version": "repro ", "completion bash": "complete", "completion zsh": "compdef", "__complete run --profile t": "tiny", "--help": "Exit status",
		"__complete hunt --profile t": "tiny", "__complete sweep --fail-on n": "new",
	} {
		o := p.repro(strings.Fields(args)...)
		o.require(o.code == 0, "repro %s: exit %d", args, o.code)
		o.contains(o.stdout, want)
	}
}

func TestFormats(t *testing.T) {
	p := newProject(t, "sandbox", "projects/cases")
	table := p.repro("run", "TestMiddle", "--count", "5")
	table.require(table.code == 1 && !strings.Contains(table.stdout+table.stderr, "\x1b"), "without a terminal there are no escapes")
	lines := strings.Split(strings.TrimSpace(table.stdout), "\n")
	table.contains(lines[0], "PROFILE", "RATE (95%)")
	table.contains(lines[len(lines)-1], "Next:  repro hunt TestMiddle")
	next, err := shellquote.Split(regexp.MustCompile(`log: repro (.*)`).FindStringSubmatch(table.stdout)[1])
	must(t, err)
	log := p.repro(next...)
	log.require(log.code == 0 && strings.Contains(log.stdout, "bytes left out") && len(log.stdout) < 129<<10, "the finding's command should print both ends of the log")

	junit := p.repro("show", "--format", "junit")
	must(t, xml.Unmarshal([]byte(junit.stdout), new(struct{})))
	junit.contains(junit.stdout, `type="broken"`)
	table.contains(p.repro("show", "--format", "html").stdout, "&lt;b&gt;")
	table.contains(p.repro("show", "--format", "markdown").stdout, "| clean |")
}

func TestLiveProgressOnATerminal(t *testing.T) {
	p := newProject(t, "sandbox", "projects/cases")
	line := shellquote.Join(program, "run", "-C", p.dir, "TestSleep", "--count", "5", "--host-count", "0", "--jobs", "1")
	screen, err := output(append(p.env, "TERM=xterm", "NO_COLOR="), "script", "--quiet", "--return", "--command", "stty cols 100 rows 30; "+line, os.DevNull)
	need(t, err)
	outcome{t: t}.contains(screen, "of 5, 0 failed", "projected time", "mSTABLE")
}

func TestLongRunSuggestsABudget(t *testing.T) {
	p := newProject(t, "sandbox", "projects/cases")
	o := p.run(verdict.Broken, "TestOneFails --count 100000000 --fail-fast")
	o.contains(o.stderr, "projected time", "--budget")
}

func TestPlainGoBuildWorks(t *testing.T) {
	plain := filepath.Join(t.TempDir(), "repro")
	var env []string
	if !*thorough { // as make does, so that no library is compiled again
		env = []string{"CGO_ENABLED=0", "GOFLAGS=-trimpath -gcflags=all=-dwarf=false"}
	}
	_, err := output(env, "go", "-C", top, "build", "-o", plain, "./cmd/repro")
	must(t, err)
	onBoth(t, func(t *testing.T, p *project) {
		must(t, os.RemoveAll(filepath.Join(scratch, "repro", "agents")))
		p.program, p.env = plain, append(p.env, pathWithoutCargoDriver())
		p.write("native/Cargo.toml", "")
		p.commit()
		const missing = "native/Cargo.toml needs repro-driver-cargo"
		o := p.run(verdict.Stable, "TestTrivial --count 2")
		o.contains(o.stdout, missing)
		o = p.run(verdict.Error, "-C native")
		o.contains(o.Error, missing)
	})
}
