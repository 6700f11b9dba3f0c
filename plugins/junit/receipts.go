package junit

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"repro/plugins"
)

// Stale reports whether the case's own timestamp shows that it ran before a
// moment, as does a report that a build cache put back. Timestamps may lack
// fractions, and one with no zone may be local time anywhere.
func (c Case) Stale(since time.Time) bool {
	slack := time.Second
	if _, offset := since.Zone(); !c.Zoned && offset < 0 {
		slack -= time.Duration(offset) * time.Second // it is in the worker's zone, or in UTC
	}
	return !c.Time.IsZero() && c.Time.Before(since.Add(-slack))
}

// Receipts turns the reports that a process wrote into cases. A failure that a
// retry hid is a failure. name spells a case as a test; unread says why any
// report was no evidence.
func Receipts(result plugins.Result, name func(Case) string) (cases []plugins.Case, unread []string) {
	for _, file := range slices.Sorted(maps.Keys(result.Files)) {
		parsed, err := Parse(result.Files[file])
		if err == nil && slices.ContainsFunc(parsed, func(c Case) bool { return c.Stale(result.Started) }) {
			err = fmt.Errorf("it is older than this attempt, so it came from a cache")
		}
		if err != nil {
			unread = append(unread, fmt.Sprintf("%s is no evidence: %v", file, err))
			continue
		}
		for _, c := range parsed {
			found := plugins.Case{Test: name(c), Status: c.Status, Message: c.Message()}
			if len(c.Problems) > 0 {
				found.Status, found.Kind = plugins.Failed, plugins.KindAssertion
			}
			cases = append(cases, found)
		}
	}
	return cases, unread
}
