package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"repro/orchestrator/verdict"
)

func TestTestsThatAbuseTheirWorker(t *testing.T) {
	onBothWith(t, "projects/faults", func(t *testing.T, p *project) {
		if p.backend == "docker" {
			onlyIfThorough(t)
		}
		marker := p.mark("")
		for _, c := range []struct {
			args, kind string
			count      int
		}{
			{"TestIgnoresSignals --timeout 1s --jobs 5", "hang", 5}, {"TestKillsItsGroup", "exit", 5},
			{"TestPrintsAGigabyte", "", 1}, {"TestDeletesItsWorkspace --jobs 1", "", 3}, {"TestForksWithoutEnd", "", 1},
		} {
			want := verdict.Stable
			if c.kind != "" {
				want = verdict.Broken
			} else if strings.Contains(c.args, "Forks") && os.Geteuid() != 0 { // the limit takes a cgroup
				continue
			}
			o := p.run(want, fmt.Sprint(quick, c.args, " --count ", c.count))
			o.require(o.Arms[0].Attempts == c.count && o.Arms[0].Errors == 0 && (c.kind == "" || o.Findings[0].Kind == c.kind), "%s: want every attempt, with the kind %q", c.args, c.kind)
			o.require(len(marked(marker)) == 0 && p.containers() == "", "%s left something running", c.args)
		}
	})
}

// onSmallDisk has the project's commands see a folder as a disk of the given size, whose files are copied to it at their end.
func (p *project) onSmallDisk(size string) (dir string) {
	needRoot(p.t)
	dir, kept := p.t.TempDir(), p.t.TempDir()
	p.write("../small", fmt.Sprintf("#!/bin/sh\nexec unshare --mount sh -c %s sh \"$@\"", shellquote.Join(fmt.Sprintf(
		`mount -t tmpfs -o size=%s small '%[2]s' && '%[3]s' "$@"; code=$?; cp -a '%[2]s/.' '%[4]s'; umount -l '%[2]s'; cp -a '%[4]s/.' '%[2]s'; exit $code`, size, dir, program, kept))))
	p.program = filepath.Dir(p.dir) + "/small"
	must(p.t, os.Chmod(p.program, 0o755))
	return dir
}

func TestAFullDiskIsNoFailureOfTheTest(t *testing.T) {
	p := newProject(t, "sandbox", "projects/command")
	p.env = append(p.env, "XDG_CACHE_HOME="+p.onSmallDisk("64m"))
	marker := p.mark("")
	for _, line := range []string{"head -c 100M /dev/zero >large 2>&-", "head -c 100M /dev/zero >/tmp/large; rm /tmp/large; false"} {
		o := p.run(verdict.Error, quick+"--count 5 --check -- sh -c", line)
		o.require(strings.Contains(o.Error, "disk is full") && len(o.Findings) == 0, "want the disk blamed")
		o.require(len(marked(marker)) == 0, "something still runs")
	}
}

func TestAFullStoreKeepsWhatItHas(t *testing.T) {
	p := newProject(t, "sandbox", "projects/command")
	p.env = append(p.env, "REPRO_STORE="+p.onSmallDisk("2m"))
	marker := p.mark("")
	o := p.repro(append(strings.Fields("run --format json "+quick+"--count 5000 --check -- sh -c"), "head -c 20000 /dev/urandom | base64; false")...).decoded()
	o.require(o.code != 0 && strings.Contains(o.Error, "full") && o.Arms[0].Attempts < 5000, "want the run stopped, and the disk blamed")
	p.program = program
	shown := p.repro("show", "--format", "json").decoded()
	shown.require(shown.Arms[0].Attempts > 0 && len(marked(marker)) == 0, "want stored attempts, and nothing running")
	for n := range shown.Arms[0].Attempts {
		shown.require(len(p.repro("show", "--attempt", fmt.Sprint(n+1)).stdout) > 20000, "attempt %d is not whole", n+1)
	}
}

func TestCommandsShareAStoreAndACache(t *testing.T) {
	p := newProject(t, "sandbox", "projects/go")
	var waits []func() outcome
	for range 3 {
		_, wait := p.start(strings.Fields("run TestPasses --format json " + quick + "--count 20")...)
		waits = append(waits, wait)
	}
	for _, wait := range waits {
		o := wait().decoded()
		o.require(o.Verdict == verdict.Stable && o.Arms[0].TestsRun == 20 && p.repro("show", o.ID, "--format", "json").stdout == o.stdout, "want each run whole")
	}
}

func TestUnusualRepositories(t *testing.T) {
	sideBySide(t)
	p := newProject(t, "sandbox", "projects/command")
	p.write("../outside", "private")
	p.write("данные 数据/ä b.txt", "text")
	p.shell(`ln -s "$PWD/../outside" absolute && ln -s ../outside relative`)
	p.commit()
	const check = `[ -s 'данные 数据/ä b.txt' ] && [ -L absolute ] && [ -L relative ] && ! cat absolute && ! cat relative`
	origin := p.dir
	for name, line := range map[string]string{
		"мой 项目": `git clone -q --depth 1 "file://$PWD" "$to"`, "linked": `git worktree add -q "$to"`,
		"uncommitted": `mkdir "$to" && git archive HEAD | tar -xC "$to" && cd "$to" && git init -q && git add -A`,
	} {
		p.dir = origin
		p.shell("to='../" + name + "' && " + line)
		p.dir = filepath.Join(origin, "..", name)
		p.run(verdict.Stable, quick+"--count 1 --check -- sh -c", check)
	}
}

func TestWorkersGetAnLFSFileAsTheWorkingTreeHasIt(t *testing.T) {
	sideBySide(t)
	_, err := exec.LookPath("git-lfs")
	need(t, err)
	p := newProject(t, "sandbox", "projects/command")
	p.shell("git lfs install --local && git lfs track '*.bin'")
	p.write("large.bin", "content")
	p.commit()
	const holds = quick + "--count 1 --check -- grep"
	p.run(verdict.Stable, holds+" -x content large.bin")
	p.shell("rm large.bin && GIT_LFS_SKIP_SMUDGE=1 git checkout large.bin")
	p.run(verdict.Stable, holds+" ^oid large.bin")
	p.shell("git lfs checkout")
	p.run(verdict.Stable, holds+" -x content large.bin")

	p.write("large.bin", "newer")
	p.commit()
	p.run(verdict.Stable, "--rev HEAD~ "+holds+" -x content large.bin")
}
