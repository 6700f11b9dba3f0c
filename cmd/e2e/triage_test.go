package e2e

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"repro/orchestrator/cilog/cilogtest"
	"repro/orchestrator/verdict"
)

// triage runs `repro triage` on a log, and requires an exit code.
func (p *project) triage(code int, log []byte, more ...string) outcome {
	p.t.Helper()
	p.write("../job.log", string(log))
	o := p.repro(append([]string{"triage", "../job.log", "--format", "json"}, more...)...)
	if o.require(o.code == code, "exit %d, want %d", o.code, code); code != 2 {
		return o.decoded()
	}
	return o
}

// noBackend ends a triage once it has read the log.
func noBackend() []string {
	return []string{"--backend", "docker", "--engine", "unix://" + scratch + "/none.sock"}
}

func TestTriageReadsEveryDriversLogInEveryWrapping(t *testing.T) {
	sideBySide(t, "gradle")
	for driver, test := range map[string]string{
		"go": "specimen.TestFails", "maven": "com.acme.SpecimenTest#fails", "gradle": "SpecimenTest#fails", "cargo": "fails",
		"vitest": "src/specimen.test.js > group > fails", "jest": "src/specimen.test.js > group > fails", "pytest": "tests/test_specimen.py::test_fails",
	} {
		t.Run(driver, func(t *testing.T) {
			p := newProjectIn(t, "sandbox", "projects/"+driver, "")
			output, err := os.ReadFile(top + "/testdata/logs/" + driver + ".log")
			must(t, err)
			head, signatures := p.git("rev-parse", "HEAD"), map[string]string{}
			for name, log := range cilogtest.Wrappings(string(output), head) {
				o := p.triage(4, log, append(noBackend(), "--driver", driver)...)
				for _, s := range o.Triage.Sightings {
					if strings.HasSuffix(s.Test, test) {
						signatures[s.Signature] += name + " "
					}
				}
				o.require(len(signatures) == 1 && strings.Contains(fmt.Sprint(signatures), name), "%s: got %v", name, signatures)
				if !*thorough && driver != "go" {
					break // the reader's own tests show that wrappings agree
				}
			}
			if *thorough {
				p.useGradle("shared")
				found := p.triage(1, output, "--budget", "30m")
				found.require(found.Verdict == verdict.Reproduced, "want it reproduced")
			}
		})
	}
}

func TestTriageReproducesOnlyTheSameFailure(t *testing.T) {
	sideBySide(t)
	p := newProject(t, "sandbox", "projects/races")
	head := p.git("rev-parse", "HEAD")
	p.mend("earlydone") // the log's commit is what counts
	wrap := func(name, message string) []byte {
		output := "--- FAIL: " + name + " (0.00s)\n    earlydone_test.go:7: " + message + "\nFAIL\nFAIL\traces/earlydone\t0.003s\nFAIL\n"
		return cilogtest.Wrappings(output, head)["github"]
	}
	same := p.triage(1, wrap("TestRace", "Wait() = 0, want 42"), "--budget", "30m")
	same.require(same.Verdict == verdict.Reproduced && same.Commit == head && !same.Modified && strings.HasSuffix(same.Findings[0].Causes[0].Source, "// window"), "want the race's line, on the log's commit")
	p.judged("verify", verdict.Fixed, "", same.Findings[0].Recipe)

	other := wrap("TestRace", "the database is locked")
	differs := p.triage(4, other, "--budget", "4s")
	differs.require(differs.Verdict != verdict.Reproduced, "another failure was taken for the log's")
	for _, again := range []bool{false, true} {
		o := p.triage(4, wrap("TestRace", "no route"), noBackend()...)
		o.require((o.Triage.Sightings[0].Before != nil) == again, "want the second sighting recognised, and not the first")
	}

	stranger := p.git("commit-tree", "-m", "not on a branch", "HEAD^{tree}")
	refused := p.triage(2, bytes.ReplaceAll(other, []byte(head), []byte(stranger)))
	refused.contains(refused.stderr, "--rev")

	ran := filepath.Join(t.TempDir(), "ran")
	p.write("../job.log", string(wrap("TestRace;touch${IFS}"+ran+";$(touch${IFS}"+ran+")", "x")))
	named := p.repro("triage", "../job.log", "--budget", "3s")
	_, err := os.Stat(ran)
	named.require(os.IsNotExist(err) && named.code != 1, "a name ran, or was reproduced")

	lost := p.triage(4, []byte("2026-03-01T10:00:00.0000000Z ##[error]The runner has received a shutdown signal.\n"))
	lost.require(lost.Verdict == verdict.Infrastructure && strings.Contains(lost.Summary, "shutdown signal"), "want the line quoted")
	for want, log := range map[string]string{"no failed test": "ok  \traces/earlydone\t0.003s\n", "empty": "", "binary": "\x7fELF\x02\x01\x00\x00\x00\x00"} {
		o := p.triage(2, []byte(log))
		o.contains(o.stderr, want)
	}
}

// BenchmarkTriageOfALargeLog times the whole command on 200 MB that hold no failure.
func BenchmarkTriageOfALargeLog(b *testing.B) {
	p := newProject(b, "sandbox", "projects/races")
	var block bytes.Buffer
	for i := 0; block.Len() < 1<<20; i++ {
		fmt.Fprintf(&block, "2026-03-01T10:00:00.%07dZ \x1b[32mok\x1b[0m  \texample.com/project/internal/package%d\t0.%03ds\r\n", i, i, i%1000)
	}
	p.write("../large.log", strings.Repeat(block.String(), 200))
	var cmd *exec.Cmd
	var megabytes float64
	took := timed(func() {
		cmd = p.command("triage", "../large.log")
		must(b, cmd.Start())
		megabytes = peakMegabytes(cmd, 20*time.Millisecond)
	})
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(took.Seconds(), "s")
	if b.ReportMetric(megabytes, "MB"); cmd.ProcessState.ExitCode() != 2 || took > 3*time.Second || megabytes > 100 {
		b.Errorf("%s after %v with %.0f MB; the goal is 3 s and 100 MB", cmd.ProcessState, took, megabytes)
	}
}
