package store

import (
	"database/sql"
	"fmt"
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
	);`, `
	-- What is asked of every run, without reading its record. Times are Unix milliseconds.
	CREATE TABLE summaries (
		run      INTEGER PRIMARY KEY REFERENCES runs,
		command  TEXT NOT NULL,
		started  INTEGER NOT NULL,
		identity TEXT NOT NULL, -- the same in every copy of the run
		knew     INTEGER,       -- the start of the latest run of its command that had ended when it began
		profiles TEXT           -- []sample; NULL until it is counted
	);
	CREATE INDEX summaries_by_start ON summaries (started);
	CREATE VIEW headings AS SELECT
		seq AS run, record ->> 'command' AS command,
		CAST(round(1000 * unixepoch(record ->> 'started', 'subsec')) AS INTEGER) AS started,
		(record ->> 'started') || ' ' || (record ->> 'seed') || ' ' || (record ->> 'command') AS identity
		FROM runs;
	INSERT INTO summaries SELECT *, NULL, NULL FROM headings;
	-- A trigger also serves an earlier release that has the store open.
	CREATE TRIGGER summarise AFTER INSERT ON runs BEGIN
		INSERT INTO summaries SELECT *, (
			SELECT started FROM summaries WHERE command = headings.command AND profiles IS NOT NULL ORDER BY started DESC LIMIT 1
		), NULL FROM headings WHERE run = new.seq;
	END;
	CREATE TABLE tests (
		id           INTEGER PRIMARY KEY,
		name         TEXT NOT NULL UNIQUE,
		kind         INTEGER NOT NULL,
		first_failed INTEGER,
		last_failed  INTEGER
	);
	-- A test's rows lie together, and one holds all profiles, so that a year is quick to read.
	CREATE TABLE counts (
		test     INTEGER NOT NULL REFERENCES tests,
		run      INTEGER NOT NULL REFERENCES runs,
		attempts INTEGER NOT NULL,
		cells    TEXT NOT NULL, -- []cell
		PRIMARY KEY (test, run)
	) WITHOUT ROWID;
	CREATE TABLE tracked (
		run        INTEGER NOT NULL REFERENCES runs,
		key        TEXT NOT NULL,
		test       INTEGER NOT NULL REFERENCES tests,
		open       INTEGER NOT NULL,
		first_seen INTEGER NOT NULL,
		record     TEXT NOT NULL, -- record.Tracked
		PRIMARY KEY (run, key)
	);
	CREATE INDEX tracked_by_test ON tracked (test, key, run, open, first_seen);`,
}

func (s *Store) format() (version int, err error) {
	err = s.db.QueryRow("PRAGMA user_version").Scan(&version)
	return version, err
}

func (s *Store) migrate() error {
	version, err := s.format()
	if err != nil {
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
