package audit

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"repro/orchestrator/record"
	"repro/plugins"
	"repro/plugins/junit"
	_ "repro/testdata/seeded"
)

func compare(t interface{ Fatal(...any) }, e Evidence) record.Audit {
	e.Unit = func(*Receipt) string { return "" }
	found, err := Compare(e)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func names(list []record.Absence) string {
	var all []string
	for _, a := range list {
		for _, t := range a.Tests {
			all = append(all, t.Test+":"+a.Name)
		}
	}
	return strings.Join(all, " ")
}

func reported(report, name string, status plugins.Status) Receipt {
	return Receipt{Report: report, Class: "C", Name: name, Status: status, Age: Fresh}
}

func spelled(test, name string, prefix bool) plugins.Declared {
	return plugins.Declared{Test: test, Spellings: []plugins.Spelling{{Class: "C", Name: name, Prefix: prefix}}}
}

func TestCompare(t *testing.T) {
	pass := func(name string) Receipt { return reported("/m/r.xml", name, plugins.Passed) }
	old := pass("a")
	old.Age = Stale
	only := spelled("b", "b", false)
	only.Why = plugins.Reason{Name: "only", ShowsAsSkip: true}
	elsewhere := spelled("a", "a", false)
	elsewhere.Within = "/n"
	for name, c := range map[string]struct {
		Evidence
		missing, leftOut string
	}{
		"two tests of one name need two receipts": {Evidence{Tests: []plugins.Declared{spelled("a", "x", false), spelled("b", "x", false)}, Receipts: []Receipt{pass("x")}}, "b:no receipt", ""},
		"an exact name beats a prefix":            {Evidence{Tests: []plugins.Declared{spelled("a", "x", true), spelled("b", "xy", false)}, Receipts: []Receipt{pass("xy")}}, "a:no receipt", ""},
		"an old report is no receipt":             {Evidence{Tests: []plugins.Declared{spelled("a", "a", false)}, Receipts: []Receipt{old}}, "a:old report", ""},
		"nor is another module's":                 {Evidence{Tests: []plugins.Declared{elsewhere}, Receipts: []Receipt{pass("a")}}, "a:no receipt", ""},
		"a skip is deliberate unless the driver knows better": {Evidence{
			Tests:    []plugins.Declared{spelled("a", "a", false), only},
			Receipts: []Receipt{reported("r", "a", plugins.Skipped), reported("r", "b", plugins.Skipped)},
		}, "b:only", "a:skipped"},
		"a group of skips did not run": {Evidence{
			Tests:    []plugins.Declared{{Test: "g"}},
			Receipts: FromCases([]plugins.Case{{Test: "g", Group: true, Status: plugins.Passed}, {Test: "g/1", Parent: "g", Status: plugins.Skipped}}),
		}, "", "g:skipped"},
		"an excuse ends where a name's part does": {Evidence{
			Tests: []plugins.Declared{{Test: "A#x"}, {Test: "AB#x"}, {Test: "z", Where: "it/z.py:3"}}, Excuses: []Excuse{{"A", "why"}, {"it/*.py", "why"}},
		}, "AB#x:no receipt", "A#x:excused z:excused"},
	} {
		if found := compare(t, c.Evidence); names(found.Missing) != c.missing || names(found.LeftOut) != c.leftOut {
			t.Errorf("%s: missing %q, left out %q", name, names(found.Missing), names(found.LeftOut))
		}
	}
}

func TestRetries(t *testing.T) {
	one, two := []plugins.Declared{spelled("a", "a", false)}, []plugins.Declared{spelled("a", "a", false), spelled("b", "a", false)}
	pass, fail := reported("1", "a", plugins.Passed), reported("1", "a", plugins.Failed)
	for name, c := range map[string]struct {
		Evidence
		failed  int
		retried bool
	}{
		"a failure and then a pass":      {Evidence{Tests: one, Receipts: []Receipt{fail, pass}}, 1, true},
		"a rerun task's own report":      {Evidence{Tests: one, Receipts: []Receipt{reported("0", "a", plugins.Passed), fail}}, 1, true},
		"never a pass":                   {Evidence{Tests: one, Receipts: []Receipt{fail, fail}}, 2, false},
		"two tests of one name":          {Evidence{Tests: two, Receipts: []Receipt{fail, pass}}, 1, false},
		"two passes":                     {Evidence{Tests: one, Receipts: []Receipt{pass, pass}}, 0, false},
		"failed tries written as passes": {Evidence{Tests: one, Receipts: []Receipt{pass, pass, pass}, UniqueNames: true}, 2, true},
	} {
		var got record.Failure
		if found := compare(t, c.Evidence); len(found.Failures) > 0 {
			got = found.Failures[0]
		}
		if got.Failed != c.failed || got.Retried != c.retried {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestEachNameIsMissingAsOftenAsItLacksAReceipt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var e Evidence
		name, balance := rapid.StringMatching(`[ab]{1,2}`), map[string]int{}
		for _, n := range rapid.SliceOf(name).Draw(t, "tests") {
			e.Tests, balance[n] = append(e.Tests, spelled("test "+n, n, false)), balance[n]+1
		}
		for _, n := range rapid.SliceOf(name).Draw(t, "receipts") {
			e.Receipts, balance[n] = append(e.Receipts, reported("r", n, plugins.Passed)), balance[n]-1
		}
		want := 0
		for _, n := range balance {
			want += max(0, n)
		}
		if sum := record.Total(compare(t, e).Units); sum.Missing != want || sum.Ran != len(e.Tests)-want || sum.Cases != len(e.Receipts) {
			t.Fatalf("want %d missing, got %+v", want, sum)
		}
	})
}

func TestAge(t *testing.T) {
	since := time.Date(2026, 3, 1, 14, 0, 0, 500e6, time.FixedZone("", 2*3600))
	for _, c := range []struct {
		stamp            string
		written          time.Duration
		watched, existed Age
	}{
		{"2026-03-01T12:00:01Z", time.Minute, Fresh, Fresh},
		{"2026-03-01T12:00:00Z", time.Minute, Fresh, Fresh},
		{"2026-03-01T12:00:00.2Z", time.Minute, Stale, Stale},
		{"2026-03-01T12:00:01Z", -time.Second, Stale, Stale},
		{"2031-01-01T00:00:00Z", time.Minute, Unproved, Unproved},
		{"", time.Minute, Unproved, Unproved},
		{"2026-03-01T12:00:05", time.Minute, Fresh, Unproved},
		{"2026-03-01T14:00:05", time.Minute, Fresh, Unproved},
		{"2026-03-01T07:00:05", time.Minute, Unproved, Unproved},
		{"2026-03-01T13:55:00", time.Minute, Stale, Stale},
	} {
		cases, err := junit.Parse(fmt.Appendf(nil, `<testsuite timestamp=%q><testcase/></testsuite>`, c.stamp))
		if err != nil {
			t.Fatal(err)
		}
		for watched, want := range map[bool]Age{true: c.watched, false: c.existed} {
			if got := (Window{since, since.Add(2 * time.Minute), watched}).age(cases[0], since.Add(c.written)); got != want {
				t.Errorf("%q written after %v, watched %v: got %d, want %d", c.stamp, c.written, watched, got, want)
			}
		}
	}
}
