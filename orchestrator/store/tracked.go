package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"repro/orchestrator/record"
)

// oneNight is how far apart the shards of a night may start.
const oneNight = 12 * time.Hour

func isHollow(key string) bool { return strings.HasPrefix(key, "hollow ") }

// saveFindings stores a run's tracked findings, and notes the failures that are in no count. Their tests are always listed.
func saveFindings(tx *sql.Tx, names namer, seq int64, run *record.Run, finished bool) error {
	for _, d := range run.Diagnoses {
		if d.Failure.Signature != "" && ordinary(run) {
			if _, err := names.id(d.Failure.Test, unknown, run.Started); err != nil {
				return err
			}
		}
	}
	for _, t := range run.Tracked {
		// A sweep settles its findings last. Until then, one that failed again still has its passes.
		if !finished && t.State != record.Sighted {
			continue
		}
		failed := []time.Time{t.FirstSeen}
		if isHollow(t.Key) {
			failed = []time.Time{{}}
		} else if t.State == record.Sighted {
			failed = append(failed, run.Started)
		}
		var id int64
		var err error
		for _, at := range failed {
			if id, err = names.id(t.Test, unknown, at); err != nil {
				return err
			}
		}
		open := t.State != record.Gone && t.State != record.Removed
		if err := statement("INSERT OR REPLACE INTO tracked VALUES (?, ?, ?, ?, ?, ?)", seq, t.Key, id, open, t.FirstSeen.UnixMilli(), encode(t))(tx); err != nil {
			return err
		}
	}
	return nil
}

// A word is what one run said of a finding.
type word struct {
	*summary
	open      bool
	firstSeen int64
}

// beside reports whether two runs were shards of one night: neither had the other's result when it began.
func (w word) beside(other word) bool {
	return w.started > other.knew && other.started > w.knew && max(w.started-other.started, other.started-w.started) < oneNight.Milliseconds()
}

// settle returns the word that stands, and the one that saw its open spell first.
func settle(key string, words []word) (latest, first word) {
	slices.SortFunc(words, func(a, b word) int { return cmp.Or(cmp.Compare(b.started, a.started), cmp.Compare(b.seq, a.seq)) })
	for _, w := range words {
		switch {
		// A shard that did not meet the hollow test's profile has no reason to close it.
		case !w.open && isHollow(key) && slices.ContainsFunc(words, func(other word) bool { return other.open && w.beside(other) }):
		case latest.summary == nil:
			if latest, first = w, w; !w.open {
				return latest, first
			}
		case !w.open:
			return latest, first
		case w.firstSeen < first.firstSeen:
			first = w
		}
	}
	return latest, first
}

// findings returns the latest word on each key among the rows that meet a condition.
func (v view) findings(ctx context.Context, condition string, args ...any) ([]record.Tracked, error) {
	words := map[string][]word{}
	var key string
	var seq int64
	var w word
	err := each(ctx, v.tx, "SELECT key, run, open, first_seen FROM tracked WHERE "+condition, args, []any{&key, &seq, &w.open, &w.firstSeen}, func() error {
		if w.summary = v.runs[seq]; w.summary != nil {
			words[key] = append(words[key], w)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	list := []record.Tracked{}
	for _, key := range slices.Sorted(maps.Keys(words)) {
		latest, first := settle(key, words[key])
		var now, then record.Tracked
		if err := cmp.Or(v.tracked(ctx, latest.seq, key, &now), v.tracked(ctx, first.seq, key, &then)); err != nil {
			return nil, err
		}
		now.FirstSeen, now.FirstRun = then.FirstSeen, then.FirstRun
		list = append(list, now)
	}
	return list, nil
}

func (v view) tracked(ctx context.Context, seq int64, key string, into *record.Tracked) error {
	var data []byte
	if err := v.tx.QueryRowContext(ctx, "SELECT record FROM tracked WHERE run = ? AND key = ?", seq, key).Scan(&data); err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

// Tracked returns the latest word on each finding, by key. FirstSeen is the earliest since it was last closed.
func (s *Store) Tracked(ctx context.Context) (list []record.Tracked, err error) {
	err = s.read(ctx, func(v view) error {
		list, err = v.findings(ctx, "true")
		return err
	})
	return list, err
}
