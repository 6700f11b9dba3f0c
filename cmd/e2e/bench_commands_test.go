package e2e

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"repro/orchestrator/verdict"
)

// BenchmarkCommands follows one rare race from a CI log to its proved fix, in a small project and a large one. The peer
// is stress on the built test, at the failures a second that it gets in 30 s, where none counts as one.
// BenchmarkSweep has the nightly search, and BenchmarkDrivers has `repro run`.
func BenchmarkCommands(b *testing.B) {
	const race, log = "earlydone", "--- FAIL: TestRace (0.00s)\n    earlydone_test.go:7: Wait() = 0, want 42\nFAIL\nFAIL\traces/earlydone\t0.003s\n"
	_, failures, _ := newProject(b, "sandbox", "projects/races").stress(b, race)
	perFailure := raceWindow / time.Duration(max(1, failures))
	for _, size := range []string{"small", "large"} {
		b.Run(size, func(b *testing.B) {
			p := newProject(b, "sandbox", "projects/races")
			p.repro("run", "./lostupdate", "--delay", "idle", "--count", "1") // to compile the standard library
			p.shell("git rm -rq $(ls -d */ | grep -v " + race + ")")
			if p.commit(); size == "large" {
				workloads[0].grow(p)
			}
			b.ReportMetric(0, "ns/op")
			report := func(command string, took, peer time.Duration) {
				if b.ReportMetric(took.Seconds(), command+"-s"); peer > 0 {
					b.ReportMetric(peer.Seconds(), command+"-peer-s")
				}
			}
			recipe := filepath.Join(b.TempDir(), "recipe.yaml")
			report("hunt", timed(func() { p.hunt(verdict.Flaky, "./"+race+" TestRace --out "+recipe) }), perFailure)
			report("triage", timed(func() { p.triage(1, []byte(log)) }), perFailure)
			var replayed outcome
			took := timed(func() { replayed = p.repro("replay", recipe, "--format", "json", "--count", "100").decoded() })
			report("replay", took, time.Duration(replayed.Arms[0].Failed)*perFailure)
			p.mend(race)
			// To be 95% sure of a fix, stress must pass for as long as three failures used to take.
			report("verify", timed(func() { p.judged("verify", verdict.Fixed, "", recipe) }), 3*perFailure)

			const tests = "go test -count=1 ./..."
			p.shell(tests)
			report("audit", timed(func() { p.judged("audit", verdict.Stable, "-- "+tests) }), timed(func() { p.shell(tests) }))
			other := p.shell(`dirname "$XDG_STATE_HOME"/repro/*/repro.db`)
			for _, line := range []string{"show", "history", "doctor", "drivers", "profiles", "merge --store ../merged " + other} {
				var o outcome
				args := strings.Fields(line)
				report(args[0], timed(func() { o = p.repro(args...) }), 0)
				o.require(o.code == 0, "repro %s", line)
			}
		})
	}
}
