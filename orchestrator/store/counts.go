package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"

	"repro/orchestrator/record"
)

// A kind says what a name in a tally stands for. Its values are stored.
type kind int

const (
	plainTest kind = iota
	// A group has subtests, and a unit has tests. Only the failures that none of those owns are its own.
	group
	unit
	// unknown is of a name that only a finding has had. A test keeps the lowest kind that it was seen as.
	unknown
)

// counts are one run's attempts by test and profile.
type counts struct {
	profiles []sample
	tests    map[string]*testCounts
}

// A sample is the most attempts that any one test had under a profile.
type sample struct {
	Profile string `json:"profile"`
	Most    int    `json:"most"`
}

type testCounts struct {
	kind  kind
	cells []cell
}

// A cell holds an index into its run's profiles, the attempts under that one, and how many of them failed.
type cell [3]int

// ordinary is false of the commands whose code or conditions are a recipe's.
func ordinary(run *record.Run) bool { return run.Command != "verify" && run.Command != "replay" }

// countsOf sums up the arms whose rates mean something.
func countsOf(run *record.Run) counts {
	c := counts{profiles: []sample{}, tests: map[string]*testCounts{}}
	if !ordinary(run) {
		return c
	}
	for _, a := range run.Arms {
		if a.Check != "" && a.Check != record.Confirm {
			continue
		}
		kinds := map[string]kind{}
		for name, t := range a.Tests {
			if kinds[t.Parent] = max(kinds[t.Parent], group); name == t.Unit {
				kinds[name] = unit
			}
		}
		for name, t := range a.Tests {
			if t.Ran > 0 {
				c.add(name, kinds[name], a.Profile.Name, t)
			}
		}
	}
	return c
}

func (c *counts) add(name string, k kind, profile string, tally *record.TestTally) {
	p := slices.IndexFunc(c.profiles, func(s sample) bool { return s.Profile == profile })
	if p < 0 {
		p, c.profiles = len(c.profiles), append(c.profiles, sample{Profile: profile})
	}
	t := c.tests[name]
	if t == nil {
		t = &testCounts{kind: k}
		c.tests[name] = t
	}
	i := slices.IndexFunc(t.cells, func(c cell) bool { return c[0] == p })
	if i < 0 {
		i, t.cells = len(t.cells), append(t.cells, cell{p})
	}
	t.kind, t.cells[i] = min(t.kind, k), cell{p, t.cells[i][1] + tally.Ran, t.cells[i][2] + tally.Failed}
	if k != unit {
		c.profiles[p].Most = max(c.profiles[p].Most, t.cells[i][1])
	}
}

// A namer gives tests their rows.
type namer struct{ *sql.Stmt }

const nameTest = `INSERT INTO tests (name, kind, first_failed, last_failed) VALUES (?1, ?2, ?3, ?3) ON CONFLICT DO UPDATE SET
	kind = min(kind, ?2), first_failed = coalesce(min(first_failed, ?3), first_failed, ?3), last_failed = coalesce(max(last_failed, ?3), last_failed, ?3)
	RETURNING id`

// id returns a test's row, and notes that it failed at that time unless that is zero.
func (n namer) id(test string, k kind, failed time.Time) (id int64, err error) {
	err = n.QueryRow(test, k, sql.NullInt64{Int64: failed.UnixMilli(), Valid: !failed.IsZero()}).Scan(&id)
	return id, err
}

// saveCounts stores what a run adds to history. Whatever was stored for it before came from a part of the same attempts, and is overwritten.
func saveCounts(tx *sql.Tx, seq int64, run *record.Run, c counts, finished bool) error {
	naming, err := tx.Prepare(nameTest)
	if err != nil {
		return err
	}
	defer func() { _ = naming.Close() }()
	insert, err := tx.Prepare("INSERT OR REPLACE INTO counts VALUES (?, ?, ?, ?)")
	if err != nil {
		return err
	}
	defer func() { _ = insert.Close() }()
	names := namer{naming}
	for _, name := range slices.Sorted(maps.Keys(c.tests)) {
		t, attempts, failed := c.tests[name], 0, time.Time{}
		for _, cell := range t.cells {
			if attempts += cell[1]; cell[2] > 0 {
				failed = run.Started
			}
		}
		id, err := names.id(name, t.kind, failed)
		if err != nil {
			return err
		}
		if _, err := insert.Exec(id, seq, attempts, encode(t.cells)); err != nil {
			return err
		}
	}
	if err := saveFindings(tx, names, seq, run, finished); err != nil {
		return err
	}
	return statement("UPDATE summaries SET profiles = ? WHERE run = ?", encode(c.profiles), seq)(tx)
}

// storedCounts reads back the counts of a run that has them.
func (s *Store) storedCounts(ctx context.Context, seq int64) (counts, error) {
	c := counts{tests: map[string]*testCounts{}}
	var data []byte
	if err := s.db.QueryRowContext(ctx, "SELECT profiles FROM summaries WHERE run = ?", seq).Scan(&data); err != nil {
		return c, err
	}
	if err := json.Unmarshal(data, &c.profiles); err != nil {
		return c, err
	}
	var name string
	var k kind
	return c, each(ctx, s.db, "SELECT name, kind, cells FROM tests CROSS JOIN counts ON test = id AND run = ?", []any{seq}, []any{&name, &k, &data}, func() (err error) {
		c.tests[name] = &testCounts{kind: k}
		c.tests[name].cells, err = decodeCells(data, c.profiles)
		return err
	})
}

var errDamaged = errors.New("the store's counts are damaged")

func decodeCells(data []byte, profiles []sample) ([]cell, error) {
	cells := make([]cell, 0, len(profiles))
	err := json.Unmarshal(data, &cells)
	if slices.ContainsFunc(cells, func(c cell) bool { return c[0] < 0 || c[0] >= len(profiles) || c[1] < 1 || c[2] < 0 || c[2] > c[1] }) {
		return nil, errDamaged
	}
	return cells, err
}
