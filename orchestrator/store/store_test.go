package store

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"repro/orchestrator/record"
	"repro/orchestrator/verdict"
)

func mustOpen(t *testing.T, dir string) *Store {
	t.Helper()
	s, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func TestCommandsShareAStore(t *testing.T) {
	dir := t.TempDir() + "/a folder?#%"
	var commands sync.WaitGroup
	for range 4 {
		commands.Go(func() {
			s, err := Open(dir)
			if err != nil {
				t.Error(err)
				return
			}
			defer func() { _ = s.Close() }()
			run := &record.Run{Projects: []record.Project{{}}, Arms: []*record.Arm{{}}}
			w, err := s.Begin(run)
			if err != nil {
				t.Error(err)
				return
			}
			for n := 1; n <= 500; n++ {
				w.Add(record.Attempt{Number: n, Log: "\xff" + run.ID, Cases: []record.Case{{Test: "T"}}})
			}
			err = w.Finish(run, verdict.Result{ID: run.ID})
			_, a, readErr := s.Attempt(t.Context(), strings.ToUpper(run.ID), 500)
			if err = errors.Join(err, readErr); err != nil || a.Log != "\xff"+run.ID {
				t.Errorf("the last attempt has the log %q: %v", a.Log, err)
			}
		})
	}
	commands.Wait()
}

func TestNewerFormatIsRefused(t *testing.T) {
	dir := t.TempDir()
	if _, err := mustOpen(t, dir).db.Exec("PRAGMA user_version = 999"); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(dir); err == nil || !strings.Contains(err.Error(), "newer repro") {
		t.Errorf("got %v", err)
	}
}

func TestDamagedStoreIsLeftAlone(t *testing.T) {
	dir, junk := t.TempDir(), strings.Repeat("not a database", 100)
	if err := os.WriteFile(dir+"/repro.db", []byte(junk), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := Open(dir)
	if now, _ := os.ReadFile(dir + "/repro.db"); err == nil || string(now) != junk {
		t.Errorf("got %v", err)
	}
}

// restore makes a store from the dump of a format.
func restore(t *testing.T, format int) string {
	t.Helper()
	dir := t.TempDir()
	dump, err := os.ReadFile(fmt.Sprintf("../../testdata/stores/format-%d.sql", format))
	if err != nil {
		t.Fatal(err)
	}
	raw, err := sql.Open("sqlite", dir+"/repro.db")
	if err == nil {
		_, err = raw.Exec(string(dump))
		err = errors.Join(err, raw.Close())
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// The file is a dump of what the first release stored: one run that ended and one that was killed. It never changes.
func TestFormat1Opens(t *testing.T) {
	dir := restore(t, 1)
	s := mustOpen(t, dir)
	for id, interrupted := range map[string]bool{"aaaa": false, "bbbb": true} {
		r, err := s.Result(t.Context(), id)
		if err != nil || r.Interrupted != interrupted || r.Verdict != verdict.Broken || r.Arms[0].Failed != 5 || r.Arms[0].Observed.CPUs != 0.5 {
			t.Fatalf("run %s: %+v, %v", id, r, err)
		}
		_, a, err := s.Attempt(t.Context(), id, r.Findings[0].Attempt)
		if err != nil || !strings.Contains(a.Log, "got 1, want 2") || r.Findings[0].Test != "subtests.TestOneFails/bad" {
			t.Errorf("run %s: %+v, %v", id, a, err)
		}
	}
}

func TestFormat1GivesHistory(t *testing.T) {
	dir := restore(t, 1)
	for range 2 { // counted once
		s := mustOpen(t, dir)
		// The killed run is of the same day, and counts once that is a day ago.
		_, err := s.db.Exec("UPDATE summaries SET started = started - 400 * 86400000 WHERE started > unixepoch('2027-01-01') * 1000")
		must(t, err)
		same(t, history(t, s), "subtests.TestOneFails/bad: 2025-11-28 cpus=0.5 10/10")
		same(t, history(t, s, "onefails"), "subtests.TestOneFails/bad: 2025-11-28 cpus=0.5 10/10\nsubtests.TestOneFails/good: 2025-11-28 cpus=0.5 0/10")
	}
}

// The file is a dump of format 2: two sweeps that ended, and a run that was killed and not yet counted. It never changes.
func TestFormat2Opens(t *testing.T) {
	s := mustOpen(t, restore(t, 2))
	same(t, history(t, s, "p."), "p.A: 2026-03-01 clean 1/2, 2026-03-02 clean 0/1, 2026-03-02 starved 1/1, 2026-03-03 clean 1/1 [a known]\np.B: 2026-03-01 clean 0/2")
	list, err := s.Tracked(t.Context())
	must(t, err)
	same(t, fmt.Sprint(list[0].Recipe, list[0].FirstSeen.Equal(night(1))), "format: 1\ntrue")
	_, a, err := s.Attempt(t.Context(), list[0].FirstRun, 1)
	must(t, err)
	same(t, a.Log, "!A B")
	merged := mustOpen(t, t.TempDir())
	mustMerge(t, merged, restore(t, 2))
	same(t, history(t, merged, "p."), history(t, s, "p."))
}
