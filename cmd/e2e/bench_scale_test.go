package e2e

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"repro/orchestrator/verdict"
)

func BenchmarkComputingAgainstStress(b *testing.B) {
	binary := compileCase(b, "./computing")
	peer := timed(func() {
		_, err := output(nil, "stress", "-count", fmt.Sprint(attempts), binary)
		must(b, err)
	})
	for _, backend := range []string{"docker", "sandbox"} {
		b.Run(backend, func(b *testing.B) {
			newProject(b, backend, "projects/cases").race(b, "TestComputes --profile clean", peer, 0.9)
		})
	}
}

// scales runs a command at a tenth of a size and at that size, and requires linear growth in little memory.
func (p *project) scales(b *testing.B, size int, args func(size int) string) {
	var seconds []float64
	var megabytes float64
	for _, n := range []int{size / 10, size} {
		cmd := p.command(strings.Fields("run TestTrivial " + quick + args(n))...)
		seconds = append(seconds, timed(func() {
			must(b, cmd.Start())
			megabytes = peakMegabytes(cmd, 100*time.Millisecond)
		}).Seconds())
		if !cmd.ProcessState.Success() {
			b.Fatal(cmd.ProcessState)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(seconds[0], "tenth-s")
	b.ReportMetric(seconds[1], "whole-s")
	if b.ReportMetric(megabytes, "MB"); megabytes > 300 || seconds[1] > 12*seconds[0] {
		b.Errorf("%.1f s and then %.1f s, with %.0f MB; the goal is linear growth in 300 MB", seconds[0], seconds[1], megabytes)
	}
}

func BenchmarkScale(b *testing.B) {
	p := newProject(b, "sandbox", "projects/cases")
	p.run(verdict.Stable, quick+"--count 1 TestTrivial")
	b.Run("attempts", func(b *testing.B) {
		p.scales(b, 100_000, func(n int) string { return fmt.Sprint("--count ", n) })
	})
	b.Run("files", func(b *testing.B) {
		p.shell("echo /bulk >>.gitignore && mkdir bulk && head -c 1G /dev/zero | split -b 100K -a 4 - bulk/")
		p.scales(b, 100_000, func(n int) string {
			for i := range n {
				p.write(fmt.Sprintf("data/%d/%d.txt", i/100, i), strconv.Itoa(i))
			}
			p.commit()
			return "--count 10"
		})
	})
}
