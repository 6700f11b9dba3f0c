package e2e

import (
	"fmt"
	"testing"
	"time"

	"repro/orchestrator/verdict"
)

// BenchmarkHuntAmongIgnoredFiles times the hunt for one of 50,000 ignored files, which the test opens by name or finds by a pattern.
func BenchmarkHuntAmongIgnoredFiles(b *testing.B) {
	for _, backend := range []string{"docker", "sandbox"} {
		b.Run(backend, func(b *testing.B) {
			p := newProject(b, backend, "projects/borrowers")
			for i := range 50_000 {
				p.write(fmt.Sprintf("needs/cache/%d/%d.bin", i%10, i), "filler")
			}
			p.write("needs/cache/7/golden.bin", "golden")
			p.run(verdict.Borrowed, "./needs TestFixture --count 5 --profile clean")
			b.ReportMetric(0, "ns/op")
			for _, test := range []string{"TestFixture", "TestListing"} {
				took := timed(func() { p.hunt(verdict.Borrowed, "./needs "+test).cause("file", "needs/cache/7/golden.bin") })
				if b.ReportMetric(took.Seconds(), test+"-s"); took > 30*time.Second {
					b.Errorf("%s took %v, and the goal is 30 s", test, took)
				}
			}
		})
	}
}
