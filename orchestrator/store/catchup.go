package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"repro/orchestrator/record"
)

// longestRun is the age at which a run with no result and no lock is taken to have been killed.
const longestRun = 24 * time.Hour

// lockPath names the file that a run's process holds locked, and leaves behind if it is killed.
func lockPath(dir string, seq int64) string {
	return filepath.Join(dir, fmt.Sprintf("run-%d.lock", seq))
}

func release(alive *flock.Flock) {
	_ = os.Remove(alive.Path())
	_ = alive.Unlock()
}

// An entry is how far a stored run has got.
type entry struct {
	seq, started      int64
	id, identity      string
	knew              sql.NullInt64
	finished, counted bool
}

// entries lists the runs that meet a condition, the oldest first.
func entries(ctx context.Context, q querier, condition string) (list []entry, err error) {
	var e entry
	err = each(ctx, q, `SELECT seq, started, id, identity, knew, result IS NOT NULL, profiles IS NOT NULL
		FROM summaries CROSS JOIN runs ON seq = run WHERE `+condition+" ORDER BY started, run",
		nil, []any{&e.seq, &e.started, &e.id, &e.identity, &e.knew, &e.finished, &e.counted}, func() error {
			list = append(list, e)
			return nil
		})
	return list, err
}

// over reports whether a run of the store in dir will get no more attempts.
func (e entry) over(dir string) bool {
	if e.finished || e.counted {
		return true
	}
	lock := flock.New(lockPath(dir, e.seq), flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	if err != nil {
		return time.Since(time.UnixMilli(e.started)) > longestRun
	}
	_ = lock.Unlock()
	return free
}

func (s *Store) record(ctx context.Context, seq int64) (*record.Run, error) {
	var data []byte
	if err := s.db.QueryRowContext(ctx, "SELECT record FROM runs WHERE seq = ?", seq).Scan(&data); err != nil {
		return nil, err
	}
	run := &record.Run{}
	return run, json.Unmarshal(data, run)
}

// catchUp counts the runs of an earlier release, and those that were killed. Each has a
// transaction of its own, so that other commands are not held up and an interrupt loses little.
func (s *Store) catchUp(ctx context.Context) error {
	waiting, err := entries(ctx, s.db, "profiles IS NULL")
	for _, e := range waiting {
		if !e.over(s.dir) {
			continue
		}
		if err := s.count(ctx, e); err != nil {
			return fmt.Errorf("count the stored run %s: %w", e.id, err)
		}
		_ = os.Remove(lockPath(s.dir, e.seq))
	}
	return err
}

func (s *Store) count(ctx context.Context, e entry) error {
	run, err := s.record(ctx, e.seq)
	if err == nil {
		err = s.tally(ctx, e.seq, run)
	}
	if err != nil {
		return err
	}
	return s.transact(func(tx *sql.Tx) error {
		// Another command may have got there first.
		if err := tx.QueryRow("SELECT profiles IS NOT NULL FROM summaries WHERE run = ?", e.seq).Scan(&e.counted); err != nil || e.counted {
			return err
		}
		return saveCounts(tx, e.seq, run, countsOf(run), e.finished)
	})
}
