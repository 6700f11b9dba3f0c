package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"repro/orchestrator/record"
	"repro/orchestrator/stats"
	"repro/orchestrator/verdict"
)

// History writes what a store knows: each test in detail or else in one row, and then some closing lines.
func History(w io.Writer, h record.History, detailed, markdown bool, closing ...string) error {
	p := &historyPage{markdown: markdown}
	if detailed {
		p.details(h)
	} else if len(h.Tests) > 0 {
		p.overview(h)
	}
	for _, line := range closing {
		p.line(line)
	}
	_, err := io.WriteString(w, p.String())
	return cmp.Or(p.err, err)
}

// A historyPage is history in words, for a terminal or as Markdown.
type historyPage struct {
	strings.Builder
	markdown bool
	err      error
}

func (p *historyPage) overview(h record.History) {
	var rows [][]string
	for _, t := range h.Tests {
		var states []string
		for _, f := range t.Findings {
			states = append(states, string(f.State))
		}
		slices.Sort(states)
		rows = append(rows, slices.Concat([]string{t.Test, day(t.FirstFailed)}, worstProfile(t.Nights), []string{cmp.Or(strings.Join(slices.Compact(states), ", "), "-")}))
	}
	p.table([]string{"TEST", "FIRST FAILED", "WORST PROFILE", "ATTEMPTS", "FAILED", "RATE (95%)", "FINDINGS"}, rows)
}

// worstProfile gives the cells of the profile with the highest rate or, among equals, the most attempts.
func worstProfile(nights []record.Night) []string {
	sums := map[string]stats.Rate{}
	for _, n := range nights {
		sums[n.Profile] = sums[n.Profile].Add(stats.Rate{Failed: n.Failed, Of: n.Attempts})
	}
	name, worst := "-", stats.Rate{}
	for _, profile := range slices.Sorted(maps.Keys(sums)) {
		if r := sums[profile]; r.Above(worst) || !worst.Above(r) && r.Of > worst.Of {
			name, worst = profile, r
		}
	}
	return rateCells(name, worst)
}

func (p *historyPage) details(h record.History) {
	for i, t := range h.Tests {
		if p.markdown {
			p.WriteString("### ")
		} else if i > 0 {
			p.WriteString("\n")
		}
		p.line(t.Test)
		var rows [][]string
		for _, n := range t.Nights {
			rows = append(rows, append([]string{n.Date}, rateCells(n.Profile, stats.Rate{Failed: n.Failed, Of: n.Attempts})...))
		}
		if len(rows) > 0 {
			p.table([]string{"NIGHT", "PROFILE", "ATTEMPTS", "FAILED", "RATE (95%)"}, rows)
		} else {
			p.line("It has no counted attempt.")
		}
		if !t.FirstFailed.IsZero() {
			p.line("First failed on " + day(t.FirstFailed) + ".")
		} else if len(rows) > 0 {
			p.line("It has not been seen to fail.")
		}
		for _, f := range t.Findings {
			text := fmt.Sprintf("%s: %s (first seen on %s, in run %s", f.State, f.Summary, day(f.FirstSeen), f.FirstRun)
			if f.Passes > 0 && f.State == record.Known {
				text += fmt.Sprintf("; since it last failed, %d of the %d passes that make it gone", f.Passes, f.Needed)
			}
			p.line(text + ")")
		}
	}
}

func rateCells(profile string, r stats.Rate) []string {
	rate := "-"
	if r.Of > 0 {
		low, high := r.Interval(verdict.Confidence)
		rate = rateText(r, low, high)
	}
	return []string{profile, strconv.Itoa(r.Of), strconv.Itoa(r.Failed), rate}
}

func (p *historyPage) line(s string) {
	if p.markdown {
		p.WriteString(escape(oneLine(s)) + "\n\n")
	} else {
		p.WriteString(oneLine(s) + "\n")
	}
}

func (p *historyPage) table(header []string, rows [][]string) {
	for _, row := range rows {
		for i := range row {
			row[i] = oneLine(row[i])
		}
	}
	if p.markdown {
		p.WriteString(strings.Join(markdownTable(table{Header: header, Rows: rows}), "") + "\n")
	} else {
		p.err = cmp.Or(p.err, Table(p, header, rows))
	}
}
