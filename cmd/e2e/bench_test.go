package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"repro/orchestrator/stats"
	"repro/orchestrator/verdict"
)

const attempts = 300

func timed(work func()) time.Duration {
	began := time.Now()
	work()
	return time.Since(began)
}

// race times the whole command three times with warm caches, and reports the middle one against the peer's time.
func (p *project) race(b *testing.B, args string, peer time.Duration, goal float64) {
	p.run(verdict.Stable, args+" --host-count 0 --count 1")
	var times []time.Duration
	for range 3 {
		times = append(times, timed(func() { p.run(verdict.Stable, fmt.Sprint(args, " --host-count 0 --count ", attempts)) }))
	}
	slices.Sort(times)
	ratio := peer.Seconds() / times[1].Seconds()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(times[1].Seconds(), "repro-s")
	b.ReportMetric(peer.Seconds(), "peer-s")
	b.ReportMetric(ratio, "x")
	if ratio < goal {
		b.Errorf("%.2fx (%v against %v), and the goal is %vx", ratio, times[1], peer, goal)
	}
}

func compileCase(b *testing.B, pkg string) string {
	binary := filepath.Join(b.TempDir(), "test")
	_, err := output([]string{"CGO_ENABLED=0"}, "go", "-C", top+"/testdata/projects/cases", "test", "-c", "-o", binary, pkg)
	must(b, err)
	return binary
}

// The peer is a loop of `docker run --cpus 0.5` over the built test.
func BenchmarkTrivialAgainstDockerRun(b *testing.B) {
	binary, tag := compileCase(b, "./trivial"), image(b, "go")
	peer := timed(func() {
		for range attempts {
			docker(b, "run", "--rm", "--network", "none", "--cpus", "0.5", "--volume", binary+":/test:ro", tag, "/test")
		}
	})
	for _, backend := range []string{"docker", "sandbox"} {
		b.Run(backend, func(b *testing.B) {
			newProject(b, backend, "projects/cases").race(b, "TestTrivial --cpus 0.5", peer, 25)
		})
	}
}

// The peer is stress with its defaults, which neither limits nor isolates.
func BenchmarkSleepAgainstStress(b *testing.B) {
	binary := compileCase(b, "./sleepy")
	peer := timed(func() {
		_, err := output(nil, "stress", "-count", fmt.Sprint(attempts), binary)
		must(b, err)
	})
	for backend, goal := range map[string]float64{"docker": 4, "sandbox": 10} {
		b.Run(backend, func(b *testing.B) {
			newProject(b, backend, "projects/cases").race(b, "TestSleep --cpus 0.5", peer, goal)
		})
	}
}

// It samples the peak resident size of repro and of its driver, which are the processes that run repro's program.
func BenchmarkMemory(b *testing.B) {
	for _, backend := range []string{"docker", "sandbox"} {
		b.Run(backend, func(b *testing.B) {
			p := newProject(b, backend, "projects/cases")
			cmd := p.command("run", "TestSleep", "--cpus", "0.5", "--count", "3000", "--host-count", "0")
			must(b, cmd.Start())
			total := peakMegabytes(cmd, 250*time.Millisecond)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(total, "MB")
			if !cmd.ProcessState.Success() || total > 150 {
				b.Errorf("%s with %.0f MB, and the limit is 150", cmd.ProcessState, total)
			}
		})
	}
}

func peakMegabytes(cmd *exec.Cmd, every time.Duration) (total float64) {
	done := make(chan struct{})
	go func() {
		_ = cmd.Wait() // the caller looks at its state
		close(done)
	}()
	peaks := map[string]float64{}
	for {
		select {
		case <-done:
			for _, kilobytes := range peaks {
				total += kilobytes / 1000
			}
			return total
		case <-time.After(every):
		}
		dirs, _ := filepath.Glob("/proc/[0-9]*")
		for _, dir := range dirs {
			if exe, _ := os.Readlink(dir + "/exe"); exe == program {
				status, _ := os.ReadFile(dir + "/status")
				_, rest, _ := strings.Cut(string(status), "VmHWM:")
				var kilobytes float64
				_, _ = fmt.Sscan(rest, &kilobytes)
				peaks[dir] = max(peaks[dir], kilobytes)
			}
		}
	}
}

// This depends on the clock and on an idle machine, so it is no test.
func BenchmarkRateIsIndependentOfJobs(b *testing.B) {
	for _, backend := range []string{"docker", "sandbox"} {
		b.Run(backend, func(b *testing.B) {
			p := newProject(b, backend, "projects/cases")
			args := fmt.Sprint("TestDeadline --host-count 0 --count ", attempts)
			packed, alone := p.run(verdict.Flaky, args+" --cpus 0.5,2"), p.run(verdict.Flaky, args+" --cpus 0.5 --jobs 1")
			value := stats.Fisher(packed.arm("cpus=0.5").Rate(), alone.arm("cpus=0.5").Rate())
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(packed.arm("cpus=0.5").Failed), "failed-by-default")
			b.ReportMetric(float64(alone.arm("cpus=0.5").Failed), "failed-at-jobs-1")
			b.ReportMetric(float64(packed.arm("cpus=2").Failed), "failed-at-2-cpus")
			b.ReportMetric(value, "p")
			if value < 0.001 || packed.arm("cpus=2").Failed > 0 {
				b.Errorf("p = %.2g, with %d failures at 2 CPUs", value, packed.arm("cpus=2").Failed)
			}
		})
	}
}
