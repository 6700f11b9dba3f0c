package store

import (
	"database/sql"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"repro/orchestrator/record"
	"repro/orchestrator/verdict"
)

const (
	// backlog bounds the memory that unwritten attempts can take.
	backlog = 128
	// breather is the time between transactions, each of which takes CPU time from the attempts.
	breather = 100 * time.Millisecond
)

// A Writer stores one run while it goes on. Writes keep their order and happen
// in the background; those that pile up share a transaction.
type Writer struct {
	store  *Store
	seq    int64
	alive  *flock.Flock
	writes chan write
	hurry  chan struct{} // ends a breather
	done   chan struct{}
	err    atomic.Pointer[error]
}

type write func(*sql.Tx) error

func statement(query string, args ...any) write {
	return func(tx *sql.Tx) error {
		_, err := tx.Exec(query, args...)
		return err
	}
}

func newWriter(s *Store, seq int64, alive *flock.Flock) *Writer {
	w := &Writer{store: s, seq: seq, alive: alive, writes: make(chan write, backlog), hurry: make(chan struct{}, 1), done: make(chan struct{})}
	go func() {
		defer close(w.done)
		for first := range w.writes {
			if w.Err() == nil { // what is stored has no gaps, and no result that counts attempts which are not there
				w.commit(first)
			}
			select {
			case <-w.hurry:
			case <-time.After(breather):
			}
		}
	}()
	return w
}

func (w *Writer) commit(next write) {
	err := w.store.transact(func(tx *sql.Tx) error {
		for waiting := len(w.writes); ; waiting-- {
			if err := next(tx); err != nil || waiting == 0 {
				return err
			}
			next = <-w.writes
		}
	})
	if err != nil {
		w.err.CompareAndSwap(nil, new(fmt.Errorf("store the run: %w", err)))
	}
}

// Err returns the first write that failed, if any has.
func (w *Writer) Err() error {
	if err := w.err.Load(); err != nil {
		return *err
	}
	return nil
}

// Save stores the run's record as it now stands.
func (w *Writer) Save(run *record.Run) {
	w.writes <- statement("UPDATE runs SET record = ? WHERE seq = ?", encode(run), w.seq)
}

// Add stores an attempt.
func (w *Writer) Add(a record.Attempt) {
	w.writes <- statement("INSERT INTO attempts VALUES (?, ?, ?, ?)", w.seq, a.Number, encode(a), []byte(a.Log))
	if len(w.writes) >= backlog/4 {
		select {
		case w.hurry <- struct{}{}:
		default:
		}
	}
}

// Finish stores the run's result, counts and tracked findings, and waits for every write.
func (w *Writer) Finish(run *record.Run, result verdict.Result) error {
	w.writes <- statement("UPDATE runs SET record = ?, result = ? WHERE seq = ?", encode(run), encode(result), w.seq)
	w.writes <- func(tx *sql.Tx) error { return saveCounts(tx, w.seq, run, countsOf(run), true) }
	close(w.writes)
	close(w.hurry)
	<-w.done
	release(w.alive)
	return w.Err()
}
