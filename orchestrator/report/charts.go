package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"repro/orchestrator/record"
	"repro/orchestrator/stats"
	"repro/orchestrator/verdict"
)

// What the charts of one finding have room for.
const (
	shownTrends = 3
	shownNights = 30
)

// position places a rate on an axis. The scale is of square roots, so that 1% stands clear of 0.
func position(share float64) string { return fmt.Sprintf("%.1f%%", 100*math.Sqrt(share)) }

// An interval is a rate with its bounds, each a share of 1.
type interval struct {
	Label, Count, Text string
	Rate, Low, High    float64
}

func intervalOf(label string, failed, attempts int) interval {
	rate := stats.Rate{Failed: failed, Of: max(failed, attempts)}
	low, high := rate.Interval(verdict.Confidence)
	return interval{oneLine(label), rate.String(), rateText(rate, low, high), share(rate), low, high}
}

func intervalsOf(r verdict.Result, f verdict.Finding) (rates []interval) {
	// A verification stops at its first failure, and triage meets other failures while it searches. Neither gives a rate.
	if f.Signature == "" || r.Verification != nil || r.Triage != nil && f.Recipe == "" && len(f.Rates) == 0 {
		return nil
	}
	add := func(label string, failed, attempts int) {
		if attempts > 0 {
			rates = append(rates, intervalOf(label, failed, attempts))
		}
	}
	if f.Recipe != "" {
		add("under its recipe", f.Failed, f.Attempts)
	} else if len(f.Rates) == 0 {
		add("where it was seen", f.Failed, f.Attempts)
	}
	if f.Plain != nil {
		add("with nothing injected", f.Plain.Failed, f.Plain.Attempts)
	}
	for _, rate := range f.Rates {
		add(rate.Profile, rate.Failed, rate.Attempts)
	}
	return rates
}

// A trend is a test's rate under one profile, night by night. Pooled over profiles, it would move with their mix.
type trend struct {
	Profile, From, To string
	Points            []point
	failed            int
}

type point struct {
	interval
	X string
}

func nightsOf(h record.History, test string) []record.Night {
	if i := slices.IndexFunc(h.Tests, func(t record.TestHistory) bool { return t.Test == test }); i >= 0 {
		return h.Tests[i].Nights
	}
	return nil
}

// trendsOf takes the profiles under which a test failed most, up to the given night.
func trendsOf(nights []record.Night, tonight string) (trends []trend) {
	byProfile := map[string][]record.Night{}
	for _, n := range nights {
		if n.Date <= tonight && n.Attempts > 0 {
			byProfile[n.Profile] = append(byProfile[n.Profile], n)
		}
	}
	for _, profile := range slices.Sorted(maps.Keys(byProfile)) {
		nights := byProfile[profile]
		nights = nights[max(0, len(nights)-shownNights):]
		t := trend{Profile: oneLine(profile), From: nights[0].Date, To: nights[len(nights)-1].Date}
		for i, n := range nights {
			x := fmt.Sprintf("%.1f%%", 100*(float64(i)+0.5)/float64(len(nights)))
			t.Points, t.failed = append(t.Points, point{intervalOf(n.Date, n.Failed, n.Attempts), x}), t.failed+n.Failed
		}
		if t.failed > 0 {
			trends = append(trends, t)
		}
	}
	slices.SortStableFunc(trends, func(a, b trend) int { return cmp.Compare(b.failed, a.failed) })
	return trends[:min(len(trends), shownTrends)]
}

// A heatMap is one day's counts by test and profile.
type heatMap struct {
	Date     string
	Profiles []string
	Rows     []heatRow
	More     int
}

type heatRow struct {
	Test  string
	Cells []heatCell
}

// A heatCell has no Attempts where the test did not run. Level is 0 without a failure, and grows with the rate to 4.
type heatCell struct {
	record.Rate
	Level int
	Text  string
}

// heatMapOf puts the tests with findings first, in their order.
func heatMapOf(r verdict.Result, h record.History) heatMap {
	m := heatMap{Date: day(r.Started), More: h.More}
	tests, _ := Wanted(r)
	for _, t := range h.Tests {
		if slices.ContainsFunc(t.Nights, func(n record.Night) bool { return n.Failed > 0 && n.Date <= m.Date }) {
			tests = append(tests, t.Test)
		}
	}
	tests = distinct(tests)
	tests, m.More = tests[:min(len(tests), PageRows)], m.More+max(0, len(tests)-PageRows)
	counts := map[[2]string]record.Rate{}
	var profiles []string
	for _, test := range tests {
		for _, n := range nightsOf(h, test) {
			if n.Date == m.Date && n.Attempts > 0 {
				counts[[2]string{test, n.Profile}], profiles = n.Rate, append(profiles, n.Profile)
			}
		}
	}
	profiles = distinct(profiles)
	slices.Sort(profiles)
	for _, profile := range profiles {
		m.Profiles = append(m.Profiles, oneLine(profile))
	}
	for _, test := range tests {
		row := heatRow{Test: oneLine(test)}
		for _, profile := range profiles {
			row.Cells = append(row.Cells, heatCellOf(counts[[2]string{test, profile}]))
		}
		m.Rows = append(m.Rows, row)
	}
	return m
}

func heatCellOf(count record.Rate) heatCell {
	rate := intervalOf("", count.Failed, count.Attempts)
	cell := heatCell{Rate: count, Text: rate.Text}
	for _, from := range []float64{0, 0.01, 0.1, 0.5} {
		if count.Failed > 0 && rate.Rate >= from {
			cell.Level++
		}
	}
	return cell
}
