package audit

import (
	"cmp"
	"slices"

	"repro/orchestrator/record"
	"repro/plugins"
)

// failures returns the tests that failed, also where a retry hid that.
func (l *ledger) failures(owners map[*Receipt]*plugins.Declared, uniqueNames bool) (list []record.Failure) {
	byName := func(a, b result) int { return cmp.Or(cmp.Compare(a.Class, b.Class), cmp.Compare(a.Name, b.Name)) }
	slices.SortStableFunc(l.results, byName)
	for rest := l.results; len(rest) > 0; {
		n := 1
		for n < len(rest) && byName(rest[0], rest[n]) == 0 {
			n++
		}
		if f := failureOf(rest[:n], owners, uniqueNames); f.Failed > 0 {
			list = append(list, f)
		}
		rest = rest[n:]
	}
	return list
}

// failureOf judges the results that share a name. They are tries of one test, unless each has a test of its own.
func failureOf(results []result, owners map[*Receipt]*plugins.Declared, uniqueNames bool) record.Failure {
	first, last := results[0], results[len(results)-1]
	f := record.Failure{Test: first.test()}
	owned, failed, passed, repeats := 0, 0, 0, 0
	for i, r := range results {
		if t := owners[r.Receipt]; t != nil {
			if owned++; r.Report != "" && len(t.Spellings) > 0 && !slices.ContainsFunc(t.Spellings, func(s plugins.Spelling) bool { return s.Prefix }) {
				f.Test = t.Test
			}
		}
		f.Tries, f.Failed = f.Tries+1+r.hidden, f.Failed+r.hidden
		switch {
		case r.Status == plugins.Failed:
			failed++
			r.count.Failed++
		case uniqueNames && r.Report != "" && i+1 < len(results) && results[i+1].Report == r.Report:
			repeats++ // such a tool writes a failed try as a pass
		default:
			passed++
		}
		if r.Status == plugins.Failed || r.hidden > 0 {
			f.Message = cmp.Or(f.Message, r.Message)
		}
	}
	f.Failed += failed + repeats
	// Reports have no order among themselves, but within one a retry comes last.
	overruled := passed > 0 && owned < len(results) && (last.Status != plugins.Failed || first.Report != last.Report)
	if f.Retried = f.Failed > 0 && (failed == 0 || overruled); f.Retried {
		last.count.Retried++
	}
	return f
}
