package e2e

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"repro/orchestrator/verdict"
)

// marked returns the processes that have marker among their variables.
func marked(marker string) (pids []string) {
	paths, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, path := range paths {
		if env, _ := os.ReadFile(path); bytes.Contains(env, []byte(marker)) {
			pids = append(pids, path)
		}
	}
	return pids
}

// startEndless starts a run that outlasts the test, and returns once workers have stored attempts.
// Every process of the run, in a worker or not, carries the marker or is its agent's child.
func (p *project) startEndless(stdout *bytes.Buffer) (cmd *exec.Cmd, marker string) {
	marker = "MARKER=" + p.dir
	p.configure("pass_env: [MARKER]")
	cmd = p.command("run", "TestSleep", "--count", "1000000", "--host-count", "1", "--format", "json")
	cmd.Env, cmd.Stdout = append(cmd.Env, marker), stdout
	must(p.t, cmd.Start())
	eventually(func() bool {
		o := p.repro("show", "--format", "json")
		return o.code == 0 && len(o.decoded().Arms) == 3 && o.decoded().arm("starved").Attempts >= 3
	})
	return cmd, marker
}

func (p *project) containers() string {
	if p.backend != "docker" || !ownEngine {
		return ""
	}
	return docker(p.t, "ps", "--all", "--quiet", "--filter", "label=repro.owner")
}

func TestInterrupt(t *testing.T) {
	onBoth(t, func(t *testing.T, p *project) {
		var stdout bytes.Buffer
		cmd, marker := p.startEndless(&stdout)
		must(t, syscall.Kill(-cmd.Process.Pid, syscall.SIGINT)) // as a terminal sends it
		_ = cmd.Wait()
		o := outcome{t: t, code: cmd.ProcessState.ExitCode(), stdout: stdout.String()}.decoded()
		o.require(o.code == 130 && o.Interrupted && o.Verdict == verdict.Interrupted && o.arm("starved").Attempts >= 3, "want the attempts so far, and exit 130")
		o.require(p.repro("show", o.ID, "--format", "json").stdout == o.stdout, "the stored run differs")
		left, _ := filepath.Glob(filepath.Join(scratch, "repro/scratch/*"))
		o.require(len(marked(marker)) == 0 && p.containers() == "" && len(left) == 0, "left behind: %v %s %v", marked(marker), p.containers(), left)
		o.require(p.git("status", "--porcelain", "--ignored") == "", "the tree changed")
	})
}

func TestKill(t *testing.T) {
	onBoth(t, func(t *testing.T, p *project) {
		cmd, marker := p.startEndless(&bytes.Buffer{})
		must(t, cmd.Process.Kill())
		_ = cmd.Wait()
		eventually(func() bool { return len(marked(marker)) == 0 })
		o := p.repro("show", "--format", "json").decoded()
		o.require(o.Verdict == verdict.Interrupted && o.arm("starved").Attempts >= 3, "the stored attempts should show as an interrupted run")
		// Only a container that was made and not yet started has to wait for a clean-up.
		if p.backend == "docker" && ownEngine {
			eventually(func() bool { return docker(t, "ps", "--quiet", "--filter", "label=repro.owner") == "" })
			for id := range strings.FieldsSeq(p.containers()) {
				_, _ = output(p.env, "docker", "rm", "--force", id)
			}
		}
		p.run(verdict.Stable, "TestSleep --count 1 --host-count 0")
		left, _ := filepath.Glob(filepath.Join(scratch, "repro/scratch/*"))
		o.require(len(left) == 0, "the next command should reap %v", left)
	})
}
