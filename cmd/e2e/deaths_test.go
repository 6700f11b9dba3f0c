package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"repro/orchestrator/verdict"
)

// strike signals the processes of one kind while the fourth attempt waits at a gate.
func strike(t *testing.T, victim string, signal syscall.Signal) outcome {
	p := newProject(t, "sandbox", "projects/command")
	port, line, arrived, open := gate(t, 3)
	marker := p.mark(fmt.Sprintf("forward: [%d]", port))
	cmd, wait := p.start(append(strings.Fields("run --format json "+quick+"--count 10 --check -- bash -c"), line)...)
	await(arrived, wait)
	for _, pid := range descendants(cmd.Process.Pid, victim) {
		must(t, syscall.Kill(pid, signal))
	}
	open()
	o := wait().decoded()
	eventually(t, func() bool { return len(marked(marker)) == 0 })
	return o
}

func TestAnAgentOrDriverIsKilledOrFreezes(t *testing.T) {
	t.Parallel() // it mostly waits
	for victim, want := range map[string]verdict.Verdict{"--repro-agent": verdict.Stable, "--repro-driver": verdict.Error} {
		for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGSTOP} {
			t.Run(fmt.Sprint(victim, " ", signal), func(t *testing.T) {
				if t.Parallel(); signal == syscall.SIGSTOP {
					onlyIfThorough(t)
				}
				o := strike(t, victim, signal)
				arm := o.Arms[0]
				o.require(o.Verdict == want && arm.Errors > 0 && arm.Failed == 0 && arm.Attempts == map[verdict.Verdict]int{verdict.Stable: 10, verdict.Error: 3}[want], "want %s", want)
			})
		}
	}
}

func TestATestDoesNotOutliveTheHostsAgent(t *testing.T) {
	sideBySide(t)
	p := newProject(t, "sandbox", "projects/command")
	port, line, arrived, open := gate(t, 0)
	marker := p.mark(fmt.Sprintf("forward: [%d]", port))
	cmd, wait := p.start(append(strings.Fields("run --format json --count 1 --host-count 1 --check -- bash -c"), "sleep 1000 & "+line+"; kill $!")...)
	await(arrived, wait)
	for _, pid := range descendants(cmd.Process.Pid, "--repro-agent") {
		must(t, syscall.Kill(pid, syscall.SIGKILL))
	}
	await(arrived, wait) // the attempt's second try
	must(t, cmd.Process.Signal(syscall.SIGINT))
	wait()
	eventually(t, func() bool { return len(marked(marker)) == 0 })
	open()
}

func TestADriverThatPrintsRubbishOrHangs(t *testing.T) {
	t.Parallel() // it mostly waits
	scripts := []string{"head -c 5000 /dev/urandom; echo", "exit 3", "echo rubbish; sleep 1000; true"}
	if *thorough {
		scripts = append(scripts, "sleep 1000; true")
	}
	for _, script := range scripts {
		p := newProject(t, "sandbox", "projects/go")
		marker, dir := p.mark(""), t.TempDir()
		p.shell(fmt.Sprintf(`cd '%s' && printf '#!/bin/sh\n%%s' '%s' >repro-driver-odd && chmod +x repro-driver-odd`, dir, script))
		p.env = append(p.env, "PATH="+dir+":"+os.Getenv("PATH"))
		o := p.run(verdict.Error, "--driver odd")
		o.contains(o.Error, "repro-driver-odd")
		eventually(t, func() bool { return len(marked(marker)) == 0 })
	}
}

func TestSignalsInEachPhase(t *testing.T) {
	sideBySide(t)
	const run = "run --timeout 1h --network host --count 10 --host-count 2 --check"
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL} {
		for _, phase := range []struct {
			name, command string
			passing       int // attempts that end before it
		}{
			{"build", run, 0}, {"host", run, 1}, {"workers", run, 3},
			{"hunt", "hunt --timeout 1h --network host --host-count 0 --check", 1}, {"audit", "audit", 0},
			{"sweep", "sweep --timeout 1h --network host --check", 0},
		} {
			p := newProject(t, "sandbox", "projects/"+map[bool]string{true: "go", false: "command"}[phase.name == "audit"])
			_, line, arrived, _ := gate(t, phase.passing)
			marker := p.mark(map[string]string{"build": fmt.Sprintf("setup: [\"bash -c '%s'\"]", line)}[phase.name])
			t.Log(signal, "in the phase", phase.name)
			p.endsCleanly(signal, marker, arrived, phase.passing, append(strings.Fields(phase.command+" --format json -- bash -c"), line))
		}
	}
}

// endsCleanly signals a command once it has reached a gate, with so many attempts behind it.
func (p *project) endsCleanly(signal syscall.Signal, marker string, arrived <-chan bool, attempts int, args []string) {
	show := func() (shown outcome, stored int) {
		shown = p.repro("show", "--format", "json").decoded()
		for _, arm := range shown.Arms {
			stored += arm.Attempts
		}
		return shown, stored
	}
	cmd, wait := p.start(args...)
	await(arrived, wait)
	if attempts > 0 {
		eventually(p.t, func() bool { _, stored := show(); return stored == attempts })
	}
	helpers := descendants(cmd.Process.Pid, "--repro-") // a sandbox's agent has none of the user's variables
	must(p.t, cmd.Process.Signal(signal))
	o := wait()
	o.require(signal == syscall.SIGKILL || o.code == 130 && o.decoded().Interrupted, "%v: want exit 130", signal)
	eventually(p.t, func() bool {
		return len(marked(marker)) == 0 && !slices.ContainsFunc(helpers, func(pid int) bool { return mentions(pid, "--repro-") })
	})
	shown, stored := show()
	shown.require(shown.Verdict == verdict.Interrupted && len(shown.Findings) == 0 && stored == attempts, "%v: want an interrupted run with its attempts", signal)
}

func TestSignalsDuringAFetch(t *testing.T) {
	sideBySide(t)
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL} {
		for _, command := range []string{"run " + quick, "replay ../recipe.yaml", "verify ../recipe.yaml", "triage ../job.log"} {
			p := newProject(t, "sandbox", "projects/go")
			port, _, arrived, _ := gate(t, 0)
			p.env = append(p.env, fmt.Sprint("GOPROXY=http://127.0.0.1:", port), "GOSUMDB=off", "GONOPROXY=none")
			p.appendLine("go.mod", "require example.com/slow v1.0.0")
			marker := p.mark("")
			p.write("../job.log", "--- FAIL: TestFails (0.00s)\n    specimen_test.go:9: wrong\nFAIL\nFAIL\tspecimen\t0.01s\n")
			p.write("../recipe.yaml", fmt.Sprintf("recipe: 1\ntest: specimen.TestFails\nsignature: 79f0ba97024e\ndriver: go\ndir: .\ntarget: [specimen.TestFails]\n"+
				"commit: %s\nfailed: 5\nattempts: 6\n", p.git("rev-parse", "HEAD")))
			p.endsCleanly(signal, marker, arrived, 0, strings.Fields(command+" --format json"))
		}
	}
}

func TestSignalsWhileAnImageIsBuilt(t *testing.T) {
	sideBySide(t)
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		p := newProject(t, "docker", "projects/command")
		_, line, arrived, _ := gate(t, 0)
		p.write("Dockerfile", fmt.Sprintf("FROM %s\nRUN MARKER='%s' bash -c '%s'\n", image(t, "go"), p.dir, line))
		p.images = "images: {default: {dockerfile: Dockerfile}}\n"
		p.endsCleanly(signal, p.mark("fetch: {network: host}"), arrived, 0, strings.Fields("run --format json "+quick+"--check -- true"))
	}
}
