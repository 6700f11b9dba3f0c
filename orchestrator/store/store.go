// Package store keeps runs in SQLite: each run's record, each attempt as it
// ends, the logs of those that did not pass, and what adds up over nights.
package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	_ "modernc.org/sqlite" // the driver

	"repro/orchestrator/record"
	"repro/orchestrator/verdict"
)

// A NotFoundError is a run or attempt that the store does not have.
type NotFoundError string

func (e NotFoundError) Error() string { return string(e) }

// A Store is one database. Several commands may use it at once.
type Store struct {
	db  *sql.DB
	dir string
}

// database is the name of the file in a store's folder.
const database = "repro.db"

// Open opens the store in dir, and makes it if need be.
func Open(dir string) (*Store, error) {
	path, err := filepath.Abs(filepath.Join(dir, database))
	if err != nil {
		return nil, err
	}
	s, err := open(path)
	if err != nil {
		return nil, fmt.Errorf("open the store %s: %w", path, err)
	}
	return s, nil
}

func open(path string) (*Store, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	// SQLite does not wait for its lock when it first switches to WAL, so opening takes turns.
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	defer func() { _ = lock.Unlock() }()
	// Logs are private. SQLite gives its other files the mode of this one.
	if _, err := os.Stat(path); err != nil {
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			return nil, err
		}
	}
	s, err := connect(path)
	if err != nil {
		return nil, err
	}
	if err := s.migrate(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func connect(path string) (*Store, error) {
	source := url.URL{Scheme: "file", Path: path, RawQuery: "_txlock=immediate&_pragma=busy_timeout(30000)&_pragma=journal_mode(WAL)&_pragma=synchronous(NORMAL)"}
	db, err := sql.Open("sqlite", source.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	return &Store{db, filepath.Dir(path)}, nil
}

func (s *Store) transact(work func(*sql.Tx) error) error {
	tx, err := s.db.Begin()
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		_ = tx.Rollback()
		return err
	}
	return tx.Commit()
}

// A querier is the database or a transaction.
type querier interface {
	QueryContext(context.Context, string, ...any) (*sql.Rows, error)
	QueryRowContext(context.Context, string, ...any) *sql.Row
}

// each scans every row of a query into the same places, and calls visit after each.
func each(ctx context.Context, q querier, query string, args, into []any, visit func() error) error {
	rows, err := q.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		if err := visit(); err != nil {
			return err
		}
	}
	return rows.Err()
}

// Close closes the database.
func (s *Store) Close() error { return s.db.Close() }

// Begin stores a new run, and gives it its ID.
func (s *Store) Begin(run *record.Run) (*Writer, error) {
	var seq int64
	var alive *flock.Flock
	err := s.transact(func(tx *sql.Tx) (err error) {
		if run.ID, err = freeID(tx, nil); err != nil {
			return err
		}
		if seq, err = insertRun(tx, run); err != nil {
			return err
		}
		alive = flock.New(lockPath(s.dir, seq)) // held before any other command can see the run
		return alive.Lock()
	})
	if err != nil {
		if alive != nil {
			release(alive)
		}
		return nil, fmt.Errorf("store the run: %w", err)
	}
	return newWriter(s, seq, alive), nil
}

func insertRun(tx *sql.Tx, run *record.Run) (seq int64, err error) {
	err = tx.QueryRow("INSERT INTO runs (id, record) VALUES (?, ?) RETURNING seq", run.ID, encode(run)).Scan(&seq)
	return seq, err
}

// freeID returns four hex digits, or more once those get scarce, that no run has and that are not reserved.
func freeID(tx *sql.Tx, reserved map[string]bool) (string, error) {
	for size := 2; ; size++ {
		random := make([]byte, size)
		_, _ = rand.Read(random)
		id, taken := fmt.Sprintf("%x", random), false
		if err := tx.QueryRow("SELECT count(*) FROM runs WHERE id = ?", id).Scan(&taken); err != nil || !taken && !reserved[id] {
			return id, err
		}
	}
}

func encode(value any) string {
	data, _ := json.Marshal(value) // the record's types all encode
	return string(data)
}

type row struct {
	seq    int64
	record []byte
	result []byte
}

func (s *Store) find(ctx context.Context, id string) (r row, err error) {
	// A merge adds runs out of order, so the latest is the one that started last.
	err = s.db.QueryRowContext(ctx, `SELECT seq, record, result FROM runs
		WHERE id = lower(?1) OR ?1 = '' AND seq = (SELECT run FROM summaries ORDER BY started DESC, run DESC LIMIT 1)`, id).
		Scan(&r.seq, &r.record, &r.result)
	switch {
	case !errors.Is(err, sql.ErrNoRows):
		return r, err
	case id == "":
		return r, NotFoundError("no run is stored for this repository yet; start with `repro run`")
	}
	return r, NotFoundError(fmt.Sprintf("no run %q is stored for this repository; `repro show` gives the latest", id))
}

// Result returns the result of a run, or of the latest if id is empty. One
// that never ended is judged on the attempts it stored, and shows as interrupted.
func (s *Store) Result(ctx context.Context, id string) (result verdict.Result, err error) {
	r, err := s.find(ctx, id)
	if err != nil {
		return result, err
	}
	if r.result != nil {
		return result, json.Unmarshal(r.result, &result)
	}
	var run record.Run
	if err := json.Unmarshal(r.record, &run); err != nil {
		return result, err
	}
	if err := s.tally(ctx, r.seq, &run); err != nil {
		return result, err
	}
	run.Interrupted = true
	return verdict.Judge(&run), nil
}

// tally adds a run's stored attempts to its arms.
func (s *Store) tally(ctx context.Context, seq int64, run *record.Run) error {
	var data []byte
	return each(ctx, s.db, "SELECT record FROM attempts WHERE run = ? ORDER BY number", []any{seq}, []any{&data}, func() error {
		var a record.Attempt
		err := json.Unmarshal(data, &a)
		if err == nil && a.Arm >= 0 && a.Arm < len(run.Arms) { // a command that is still running may have added an arm since
			run.Arms[a.Arm].Add(a)
		}
		return err
	})
}

// Attempt returns one attempt of a run with its log, and the run's record.
func (s *Store) Attempt(ctx context.Context, id string, number int) (run record.Run, a record.Attempt, err error) {
	r, err := s.find(ctx, id)
	if err != nil {
		return run, a, err
	}
	if err := json.Unmarshal(r.record, &run); err != nil {
		return run, a, err
	}
	var data, log []byte
	err = s.db.QueryRowContext(ctx, "SELECT record, log FROM attempts WHERE run = ? AND number = ?", r.seq, number).Scan(&data, &log)
	if errors.Is(err, sql.ErrNoRows) {
		err = NotFoundError(fmt.Sprintf("run %s has no attempt %d", run.ID, number))
	}
	if err == nil {
		err = json.Unmarshal(data, &a)
	}
	a.Log = string(log)
	return run, a, err
}
