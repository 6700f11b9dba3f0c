package e2e

import (
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"repro/orchestrator/verdict"
)

// startEndless starts a run that outlasts the test, and returns once workers have stored attempts.
func (p *project) startEndless() (cmd *exec.Cmd, wait func() outcome, marker string) {
	marker = p.mark("")
	cmd, wait = p.start("run", "TestSleep", "--count", "1000000", "--host-count", "1", "--format", "json")
	eventually(p.t, func() bool {
		o := p.repro("show", "--format", "json")
		return o.code == 0 && len(o.decoded().Arms) == 3 && o.decoded().arm("starved").Attempts >= 3
	})
	return cmd, wait, marker
}

func (p *project) containers() string {
	if p.backend != "docker" || !ownEngine {
		return ""
	}
	return docker(p.t, "ps", "--all", "--quiet", "--filter", "label=repro.owner")
}

func TestInterrupt(t *testing.T) {
	onBoth(t, func(t *testing.T, p *project) {
		cmd, wait, marker := p.startEndless()
		must(t, syscall.Kill(-cmd.Process.Pid, syscall.SIGINT)) // as a terminal sends it
		o := wait().decoded()
		o.require(o.code == 130 && o.Interrupted && o.Verdict == verdict.Interrupted && o.arm("starved").Attempts >= 3, "want the attempts so far, and exit 130")
		o.require(p.repro("show", o.ID, "--format", "json").stdout == o.stdout, "the stored run differs")
		left, _ := filepath.Glob(filepath.Join(scratch, "repro/scratch/*"))
		o.require(len(marked(marker)) == 0 && p.containers() == "" && len(left) == 0, "left behind: %v %s %v", marked(marker), p.containers(), left)
		o.require(p.git("status", "--porcelain", "--ignored") == "", "the tree changed")
	})
}

func TestKill(t *testing.T) {
	onBoth(t, func(t *testing.T, p *project) {
		cmd, wait, marker := p.startEndless()
		must(t, cmd.Process.Kill())
		wait()
		eventually(t, func() bool { return len(marked(marker)) == 0 })
		o := p.repro("show", "--format", "json").decoded()
		o.require(o.Verdict == verdict.Interrupted && o.arm("starved").Attempts >= 3, "the stored attempts should show as an interrupted run")
		// Only a container that was made and not yet started has to wait for a clean-up.
		if p.backend == "docker" && ownEngine {
			eventually(t, func() bool { return docker(t, "ps", "--quiet", "--filter", "label=repro.owner") == "" })
			for id := range strings.FieldsSeq(p.containers()) {
				_, _ = output(p.env, "docker", "rm", "--force", id)
			}
		}
		p.run(verdict.Stable, "TestSleep --count 1 --host-count 0")
		left, _ := filepath.Glob(filepath.Join(scratch, "repro/scratch/*"))
		o.require(len(left) == 0, "the next command should reap %v", left)
	})
}
