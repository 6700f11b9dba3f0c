package store

import (
	"database/sql"
	"errors"
	"os"
	"strings"
	"sync"
	"testing"

	"repro/orchestrator/record"
	"repro/orchestrator/verdict"
	"repro/plugins"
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
				w.Add(record.Attempt{Number: n, Log: "\xff" + run.ID, Cases: []record.Case{{Case: plugins.Case{Test: "T"}}}})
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

// The file is a dump of what the first release stored: one run that ended and one that was killed. It never changes.
func TestFormat1Opens(t *testing.T) {
	dir := t.TempDir()
	dump, err := os.ReadFile("../../testdata/stores/format-1.sql")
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
