package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"repro/orchestrator/record"
)

// A view is the counted runs at one moment.
type view struct {
	tx   *sql.Tx
	runs map[int64]*summary
}

type summary struct {
	seq, started, knew int64
	date               string
	profiles           []sample
}

func (s *Store) read(ctx context.Context, work func(view) error) error {
	if err := s.catchUp(ctx); err != nil {
		return err
	}
	tx, err := s.db.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	v := view{tx, map[int64]*summary{}}
	var row summary
	var data []byte
	err = each(ctx, tx, "SELECT run, started, coalesce(knew, 0), profiles FROM summaries WHERE profiles IS NOT NULL",
		nil, []any{&row.seq, &row.started, &row.knew, &data}, func() error {
			run := row
			run.date, v.runs[run.seq] = time.UnixMilli(run.started).UTC().Format(time.DateOnly), &run
			return json.Unmarshal(data, &run.profiles)
		})
	if err != nil {
		return err
	}
	return work(v)
}

// Sampled returns the attempts so far of each test and, summed over runs, the most that any one test had under each profile.
func (s *Store) Sampled(ctx context.Context) (byTest, byProfile map[string]int, err error) {
	byTest, byProfile = map[string]int{}, map[string]int{}
	return byTest, byProfile, s.read(ctx, func(v view) error {
		for _, run := range v.runs {
			for _, p := range run.profiles {
				byProfile[p.Profile] += p.Most
			}
		}
		var name string
		var attempts int
		return each(ctx, v.tx, "SELECT name, sum(attempts) FROM tests CROSS JOIN counts ON test = id WHERE kind < ? GROUP BY id",
			[]any{unit}, []any{&name, &attempts}, func() error {
				byTest[name] = attempts
				return nil
			})
	})
}

// LastCommit returns the commit of the latest run of a command that did its work to the end, or "" if there is none.
func (s *Store) LastCommit(ctx context.Context, command string) (commit string, err error) {
	err = s.db.QueryRowContext(ctx, `SELECT record ->> 'commit' FROM summaries CROSS JOIN runs ON seq = run
		WHERE command = ? AND result IS NOT NULL AND record ->> 'commit' != '' AND record ->> 'error' = '' AND NOT record ->> 'interrupted'
		ORDER BY started DESC, run DESC LIMIT 1`, command).Scan(&commit)
	if errors.Is(err, sql.ErrNoRows) {
		return "", nil
	}
	return commit, err
}

// Empty reports whether the store has no run.
func (s *Store) Empty(ctx context.Context) (empty bool, err error) {
	err = s.db.QueryRowContext(ctx, "SELECT NOT EXISTS (SELECT 1 FROM runs)").Scan(&empty)
	return empty, err
}

// History returns what is known of at most limit tests, or of all if that is 0. With exact, they are the stored
// ones among those given, in that order. Otherwise their names contain any of the words in either case or, with
// no words, they have failed; and the one that failed last comes first.
func (s *Store) History(ctx context.Context, tests []string, exact bool, limit int) (h record.History, err error) {
	h.Tests = []record.TestHistory{}
	err = s.read(ctx, func(v view) error {
		chosen, err := v.choose(ctx, tests, exact)
		if err != nil {
			return err
		}
		if limit > 0 && len(chosen) > limit {
			chosen, h.More = chosen[:limit], len(chosen)-limit
		}
		for _, t := range chosen {
			one := record.TestHistory{Test: t.name}
			if t.firstFailed.Valid {
				one.FirstFailed = time.UnixMilli(t.firstFailed.Int64).UTC()
			}
			if one.Nights, err = v.nights(ctx, t.id); err != nil {
				return err
			}
			if one.Findings, err = v.findings(ctx, "test = ?", t.id); err != nil {
				return err
			}
			for i := range one.Findings {
				one.Findings[i].Recipe = ""
			}
			h.Tests = append(h.Tests, one)
		}
		return nil
	})
	return h, err
}

type test struct {
	id          int64
	name        string
	firstFailed sql.NullInt64
}

func (v view) choose(ctx context.Context, words []string, exact bool) (chosen []test, err error) {
	const latestFirst = " ORDER BY last_failed DESC, name"
	var condition string
	var args []any
	var lower []string
	switch {
	case exact:
		condition, args = "name IN (SELECT value FROM json_each(?))", []any{encode(words)}
	case len(words) == 0:
		condition = "last_failed IS NOT NULL" + latestFirst
	default:
		// A group's count lacks its subtests' failures, so they stand in its place unless it has its own.
		condition, args = "kind = ? OR last_failed IS NOT NULL OR id IN (SELECT test FROM tracked)"+latestFirst, []any{plainTest}
		for _, word := range words {
			lower = append(lower, strings.ToLower(strings.TrimSpace(word)))
		}
	}
	var t test
	err = each(ctx, v.tx, "SELECT id, name, first_failed FROM tests WHERE "+condition, args, []any{&t.id, &t.name, &t.firstFailed}, func() error {
		name := strings.ToLower(t.name)
		if lower == nil || slices.ContainsFunc(lower, func(word string) bool { return strings.Contains(name, word) }) {
			chosen = append(chosen, t)
		}
		return nil
	})
	if exact {
		slices.SortFunc(chosen, func(a, b test) int { return slices.Index(words, a.name) - slices.Index(words, b.name) })
	}
	return chosen, err
}

// nights sums a test's counts by day and profile.
func (v view) nights(ctx context.Context, test int64) ([]record.Night, error) {
	byDate := map[string][]record.Night{}
	var dates []string
	var seq int64
	var data []byte
	size := 0
	err := each(ctx, v.tx, "SELECT run, cells FROM counts WHERE test = ?", []any{test}, []any{&seq, &data}, func() error {
		run := v.runs[seq]
		if run == nil {
			return errDamaged
		}
		cells, err := decodeCells(data, run.profiles)
		night, seen := byDate[run.date]
		if !seen {
			dates, night = append(dates, run.date), make([]record.Night, 0, len(cells))
		}
		for _, c := range cells {
			profile := run.profiles[c[0]].Profile
			i, found := slices.BinarySearchFunc(night, profile, func(n record.Night, profile string) int { return cmp.Compare(n.Profile, profile) })
			if !found {
				night, size = slices.Insert(night, i, record.Night{Date: run.date, Profile: profile}), size+1
			}
			night[i].Attempts += c[1]
			night[i].Failed += c[2]
		}
		byDate[run.date] = night
		return err
	})
	slices.Sort(dates)
	nights := make([]record.Night, 0, size)
	for _, date := range dates {
		nights = append(nights, byDate[date]...)
	}
	return nights, err
}
