package audit

import (
	"time"

	"repro/plugins/junit"
)

// An Age says whether a receipt comes from the run that is being judged.
type Age int8

// The ages.
const (
	Unproved Age = iota
	Fresh
	Stale
)

// A Window is the time in which the tests should have run.
type Window struct {
	// Since is zero if nobody said when that was.
	Since, Until time.Time
	// Watched is set if repro ran them, on this machine.
	Watched bool
}

const (
	// fileClockLag is how far a file's time may trail the clock, which the kernel reads once a tick.
	fileClockLag = 20 * time.Millisecond
	// Zones lie whole quarters of an hour apart, from 12 hours west to 14 east.
	zoneStep, westmost, eastmost = 15 * time.Minute, -12 * time.Hour, 14 * time.Hour
)

// age judges a case in a report that was written at a given time. A new file
// proves nothing, since a cache restores old reports as new files.
func (w Window) age(c junit.Case, written time.Time) Age {
	switch {
	case w.Since.IsZero():
		return Unproved
	case before(written, w.Since.Add(-fileClockLag)):
		return Stale
	case c.Time.IsZero():
		return Unproved
	case c.Zoned && before(c.Time, w.Since):
		return Stale
	case c.Zoned && w.holds(c.Time):
		return Fresh
	case c.Zoned:
		return Unproved
	}
	_, local := w.Until.Zone()
	if w.Watched && (w.holds(c.Time) || w.holds(c.Time.Add(-time.Duration(local)*time.Second))) {
		return Fresh
	}
	for offset := westmost; offset <= eastmost; offset += zoneStep {
		if w.holds(c.Time.Add(-offset)) {
			return Unproved
		}
	}
	return Stale
}

func (w Window) holds(t time.Time) bool {
	return !before(t, w.Since) && !t.After(w.Until.Add(time.Second))
}

// before allows for a time that was written without its fraction.
func before(t, since time.Time) bool {
	if t.Nanosecond() == 0 {
		return t.Before(since.Truncate(time.Second))
	}
	return t.Before(since.Truncate(time.Millisecond))
}
