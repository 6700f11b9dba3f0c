package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"os"

	"repro/lazy"
	"repro/orchestrator/verdict"
)

// Merged counts the runs of another store by what became of them.
type Merged struct {
	Added int `json:"added"`
	// Replaced were here already, and had not got as far. Skipped were here as they are.
	Replaced int `json:"replaced"`
	Skipped  int `json:"skipped"`
	// Renamed maps the ID of an added run to the one that it has here, if its own was taken.
	Renamed map[string]string `json:"renamed"`
}

// A merge is the copying of one store into another.
type merge struct {
	Merged
	mover
	tx    *sql.Tx
	other *Store // a snapshot
}

// A transfer is a run to copy, and the row that it replaces, or 0.
type transfer struct {
	entry
	onto int64
}

// Merge adds the runs of the store in dir, with their recipes: all of them or, on an error, none. It changes nothing in dir.
func (s *Store) Merge(ctx context.Context, dir string) (Merged, error) {
	m := &merge{Renamed: map[string]string{}, from: dir, to: s.dir, ids: map[string]string{}}
	if err := m.into(ctx, s); err != nil {
		return Merged{}, fmt.Errorf("merge %s: %w", dir, err)
	}
	return m.Merged, nil
}

func (m *merge) into(ctx context.Context, s *Store) error {
	scratch, err := os.MkdirTemp("", "repro-merge")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	if m.other, err = s.snapshot(m.from, scratch); err != nil {
		return err
	}
	defer func() { _ = m.other.Close() }()
	return s.transact(func(tx *sql.Tx) error {
		m.tx = tx
		transfers, err := m.plan(ctx)
		if err == nil {
			err = m.findRecipes()
		}
		if err != nil {
			return err
		}
		copied := map[string]bool{}
		for _, t := range transfers {
			if err := m.copyRun(ctx, t); err != nil {
				return fmt.Errorf("run %s: %w", t.id, err)
			}
			copied[t.id] = true
		}
		return m.copyRecipes(copied)
	})
}

// An ID becomes part of file names and commands.
var validID = lazy.MustCompile(`^[0-9a-f]{4,64}$`)

// plan finds the runs to copy, and the ID that each of the other store's has here.
func (m *merge) plan(ctx context.Context) (transfers []transfer, err error) {
	ours, err := entries(ctx, m.tx, "true")
	if err != nil {
		return nil, err
	}
	theirs, err := entries(ctx, m.other.db, "true")
	if err != nil {
		return nil, err
	}
	copies, taken, reserved := map[string][]entry{}, map[string]bool{}, map[string]bool{}
	for _, e := range ours {
		copies[e.identity], taken[e.id] = append(copies[e.identity], e), true
	}
	for _, e := range theirs {
		reserved[e.id] = true
	}
	for _, e := range theirs {
		if same := copies[e.identity]; len(same) > 0 {
			m.ids[e.id], copies[e.identity] = same[0].id, same[1:]
			if further, err := m.further(ctx, e, same[0]); err != nil {
				return nil, err
			} else if further {
				m.Replaced, transfers = m.Replaced+1, append(transfers, transfer{e, same[0].seq})
			} else {
				m.Skipped++
			}
			continue
		}
		id := e.id
		if taken[id] || !validID().MatchString(id) {
			if id, err = freeID(m.tx, reserved); err != nil {
				return nil, err
			}
			m.Renamed[e.id], reserved[id] = id, true
		}
		m.ids[e.id], m.Added, transfers = id, m.Added+1, append(transfers, transfer{entry: e})
	}
	return transfers, nil
}

// further reports whether their copy of a run got further than ours.
func (m *merge) further(ctx context.Context, theirs, ours entry) (bool, error) {
	if ours.finished || theirs.finished {
		return !ours.finished, nil
	}
	const query = "SELECT count(*) FROM attempts WHERE run = ?"
	var there, here int
	if err := m.other.db.QueryRowContext(ctx, query, theirs.seq).Scan(&there); err != nil {
		return false, err
	}
	err := m.tx.QueryRowContext(ctx, query, ours.seq).Scan(&here)
	return there > here, err
}

func (m *merge) copyRun(ctx context.Context, t transfer) error {
	run, err := m.other.record(ctx, t.seq)
	if err != nil {
		return err
	}
	run.ID = t.id
	m.moveRun(run)
	result, err := m.result(ctx, t.entry)
	if err != nil {
		return err
	}
	seq := t.onto
	if seq == 0 {
		if seq, err = insertRun(m.tx, run); err != nil {
			return err
		}
	}
	for _, step := range []write{
		statement("UPDATE runs SET record = ?, result = ? WHERE seq = ?", encode(run), result, seq),
		statement("UPDATE summaries SET knew = ? WHERE run = ?", t.knew, seq),
		func(*sql.Tx) error { return m.copyAttempts(ctx, t.seq, seq) },
	} {
		if err := step(m.tx); err != nil {
			return err
		}
	}
	var c counts
	switch {
	case t.counted:
		c, err = m.other.storedCounts(ctx, t.seq)
	case t.over(m.from) || t.onto != 0: // ours may have been counted, on fewer attempts
		err = m.other.tally(ctx, t.seq, run)
		c = countsOf(run)
	default:
		return nil
	}
	if err != nil {
		return err
	}
	return saveCounts(m.tx, seq, run, c, t.finished)
}

// result returns a run's result as it is to be stored here.
func (m *merge) result(ctx context.Context, e entry) (sql.NullString, error) {
	var text sql.NullString
	if err := m.other.db.QueryRowContext(ctx, "SELECT result FROM runs WHERE seq = ?", e.seq).Scan(&text); err != nil || !text.Valid {
		return text, err
	}
	var result verdict.Result
	err := json.Unmarshal([]byte(text.String), &result)
	result.ID = e.id
	m.moveResult(&result)
	text.String = encode(result)
	return text, err
}

func (m *merge) copyAttempts(ctx context.Context, from, to int64) error {
	insert, err := m.tx.Prepare("INSERT OR REPLACE INTO attempts VALUES (?, ?, ?, ?)")
	if err != nil {
		return err
	}
	defer func() { _ = insert.Close() }()
	var number int
	var attempt string
	var log []byte
	return each(ctx, m.other.db, "SELECT number, record, log FROM attempts WHERE run = ?", []any{from}, []any{&number, &attempt, &log}, func() error {
		_, err := insert.Exec(to, number, attempt, log)
		return err
	})
}
