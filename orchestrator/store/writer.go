package store

import (
	"database/sql"
	"fmt"
	"sync/atomic"

	"repro/orchestrator/record"
	"repro/orchestrator/verdict"
)

// backlog bounds the memory that unwritten attempts can take.
const backlog = 128

// A Writer stores one run while it goes on. Writes keep their order and happen
// in the background; those that pile up share a transaction.
type Writer struct {
	store  *Store
	seq    int64
	writes chan statement
	done   chan struct{}
	err    atomic.Pointer[error]
}

type statement struct {
	query string
	args  []any
}

func newWriter(s *Store, seq int64) *Writer {
	w := &Writer{store: s, seq: seq, writes: make(chan statement, backlog), done: make(chan struct{})}
	go func() {
		defer close(w.done)
		for first := range w.writes {
			w.commit(first)
		}
	}()
	return w
}

func (w *Writer) commit(next statement) {
	err := w.store.transact(func(tx *sql.Tx) error {
		for waiting := len(w.writes); ; waiting-- {
			if _, err := tx.Exec(next.query, next.args...); err != nil || waiting == 0 {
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
	w.writes <- statement{"UPDATE runs SET record = ? WHERE seq = ?", []any{encode(run), w.seq}}
}

// Add stores an attempt.
func (w *Writer) Add(a record.Attempt) {
	w.writes <- statement{"INSERT INTO attempts VALUES (?, ?, ?, ?)", []any{w.seq, a.Number, encode(a), []byte(a.Log)}}
}

// Finish stores the run's result, and waits for every write.
func (w *Writer) Finish(run *record.Run, result verdict.Result) error {
	w.writes <- statement{"UPDATE runs SET record = ?, result = ? WHERE seq = ?", []any{encode(run), encode(result), w.seq}}
	close(w.writes)
	<-w.done
	return w.Err()
}
