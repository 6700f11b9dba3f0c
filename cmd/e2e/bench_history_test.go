package e2e

import (
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"repro/orchestrator/record"
	"repro/orchestrator/store"
	"repro/orchestrator/verdict"
	"repro/plugins"
	"repro/profiles"
)

// fillStore stores a year of sweeps in which each of 500 tests had one attempt under each of 10 profiles: 1,825,000 attempts.
// The first 50 tests fail one attempt in seven, and each is a known finding every night.
func fillStore(b *testing.B, dir string) {
	const nights, tests, arms, flaky = 365, 500, 10, 50
	runs, err := store.Open(dir)
	must(b, err)
	first := time.Date(2026, 1, 1, 2, 0, 0, 0, time.UTC)
	for night := 1; night <= nights; night++ {
		run := &record.Run{Command: "sweep", Started: first.AddDate(0, 0, night-1), Projects: []record.Project{{}}}
		for i := range arms {
			run.Arms = append(run.Arms, &record.Arm{Index: i, Profile: profiles.Profile{Name: fmt.Sprint("profile-", i)}})
		}
		w, err := runs.Begin(run)
		must(b, err)
		for n := range tests * arms {
			c := record.Case{Test: fmt.Sprintf("big.Test%03d", n/arms), Status: plugins.Passed, Unit: "big"}
			if n < flaky*arms && (n+night)%7 == 0 {
				c.Status, c.Signature = plugins.Failed, c.Test
			}
			run.Arms[n%arms].Add(record.Attempt{Cases: []record.Case{c}})
			if n < flaky*arms && n%arms == 0 {
				run.Tracked = append(run.Tracked, &record.Tracked{Key: c.Test, Test: c.Test, State: record.Known, FirstSeen: first, Recipe: strings.Repeat("#", 1000)})
			}
		}
		must(b, w.Finish(run, verdict.Result{ID: run.ID}))
	}
	must(b, runs.Close())
	// One statement stores those same attempts many times faster than a Writer.
	db, err := sql.Open("sqlite", filepath.Join(dir, "repro.db"))
	must(b, err)
	_, err = db.Exec(`PRAGMA journal_mode = OFF;
		WITH RECURSIVE numbers (n) AS MATERIALIZED (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < ?1 * ?2)
		INSERT INTO attempts SELECT seq, n + 1, printf('{"number":%d,"arm":%d,"cases":[{"test":"big.Test%03d","unit":"big","status":%s}]}', n + 1, n % ?2, n / ?2,
			iif(n < ?3 * ?2 AND (n + seq) % 7 = 0, printf('"fail","signature":"big.Test%03d"', n / ?2), '"pass"')), NULL
		FROM runs CROSS JOIN numbers`, tests, arms, flaky)
	must(b, err)
	var stored int
	must(b, errors.Join(db.QueryRow("SELECT count(*) FROM attempts").Scan(&stored), db.Close()))
	if stored != nights*tests*arms {
		b.Fatalf("%d attempts are stored", stored)
	}
}

// BenchmarkHistory reports the middle of five times for each kind of question.
func BenchmarkHistory(b *testing.B) {
	const goal = 300 * time.Millisecond
	p := &project{t: b, dir: b.TempDir(), program: program}
	fillStore(b, p.dir)
	b.ReportMetric(0, "ns/op")
	for _, ask := range []struct{ name, target, want string }{
		{"overview", "", "30 more tests"}, {"one", "Test007", "2026-12-31"}, {"many", "big.Test", "480 more tests"},
	} {
		var times []time.Duration
		for range 5 {
			var o outcome
			times = append(times, timed(func() { o = p.repro(strings.Fields("history --store . " + ask.target)...) }))
			o.contains(o.stdout, "big.Test007", "2026-01-01", "known", ask.want)
		}
		slices.Sort(times)
		if b.ReportMetric(times[2].Seconds()*1000, ask.name+"-ms"); times[2] > goal {
			b.Errorf("%s: %v, and the goal is %v", ask.name, times[2], goal)
		}
	}
}
