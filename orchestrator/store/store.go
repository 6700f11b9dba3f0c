// Package store keeps runs in SQLite: each run's record, each attempt as it
// ends, and the logs of those that did not pass.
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

// migrations[n] takes a store from format n to n+1. Released entries never change.
var migrations = []string{`
	CREATE TABLE runs (
		seq    INTEGER PRIMARY KEY,
		id     TEXT NOT NULL UNIQUE,
		record TEXT NOT NULL, -- record.Run
		result TEXT           -- verdict.Result; NULL until the command ends
	);
	CREATE TABLE attempts (
		run    INTEGER NOT NULL REFERENCES runs,
		number INTEGER NOT NULL,
		record TEXT NOT NULL, -- record.Attempt
		log    BLOB,
		PRIMARY KEY (run, number)
	);`,
}

// A NotFoundError is a run or attempt that the store does not have.
type NotFoundError string

func (e NotFoundError) Error() string { return string(e) }

// A Store is one database. Several commands may use it at once.
type Store struct{ db *sql.DB }

// Open opens the store in dir, and makes it if need be.
func Open(dir string) (*Store, error) {
	path, err := filepath.Abs(filepath.Join(dir, "repro.db"))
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
	source := url.URL{Scheme: "file", Path: path, RawQuery: "_txlock=immediate&_pragma=busy_timeout(30000)&_pragma=journal_mode(WAL)&_pragma=synchronous(NORMAL)"}
	db, err := sql.Open("sqlite", source.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	s := &Store{db}
	if err := s.migrate(); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return s, nil
}

func (s *Store) migrate() error {
	var version int
	if err := s.db.QueryRow("PRAGMA user_version").Scan(&version); err != nil {
		return err
	}
	if version > len(migrations) {
		return fmt.Errorf("it has format %d, and this repro reads up to %d; use a newer repro, or another --store", version, len(migrations))
	}
	for ; version < len(migrations); version++ {
		err := s.transact(func(tx *sql.Tx) error {
			_, err := tx.Exec(fmt.Sprintf("%s; PRAGMA user_version = %d", migrations[version], version+1))
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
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

// Close closes the database.
func (s *Store) Close() error { return s.db.Close() }

// Begin stores a new run, and gives it its ID: four hex digits, or more once those get scarce.
func (s *Store) Begin(run *record.Run) (*Writer, error) {
	for size := 2; ; size++ {
		id := make([]byte, size)
		_, _ = rand.Read(id)
		run.ID = fmt.Sprintf("%x", id)
		var seq int64
		err := s.db.QueryRow("INSERT INTO runs (id, record) VALUES (?, ?) ON CONFLICT DO NOTHING RETURNING seq", run.ID, encode(run)).Scan(&seq)
		if err == nil {
			return newWriter(s, seq), nil
		}
		if !errors.Is(err, sql.ErrNoRows) {
			return nil, fmt.Errorf("store the run: %w", err)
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
	err = s.db.QueryRowContext(ctx, "SELECT seq, record, result FROM runs WHERE id = lower(?1) OR ?1 = '' ORDER BY seq DESC LIMIT 1", id).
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
	rows, err := s.db.QueryContext(ctx, "SELECT record FROM attempts WHERE run = ? ORDER BY number", r.seq)
	if err != nil {
		return result, err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		var data []byte
		var a record.Attempt
		if err := errors.Join(rows.Scan(&data), json.Unmarshal(data, &a)); err != nil {
			return result, err
		}
		if a.Arm < len(run.Arms) { // a command that is still running may have added an arm since
			run.Arms[a.Arm].Add(a)
		}
	}
	run.Interrupted = true
	return verdict.Judge(&run), rows.Err()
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
