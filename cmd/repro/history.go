package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"repro/orchestrator"
	"repro/orchestrator/record"
	"repro/orchestrator/report"
	"repro/orchestrator/stats"
	"repro/orchestrator/store"
	"repro/orchestrator/verdict"
)

// withStore adapts to cobra a command that needs only the store, and so no repository under --store.
func withStore(work func(*cobra.Command, *app, *store.Store, []string) error) func(*cobra.Command, []string) error {
	return does(func(cmd *cobra.Command, args []string) error {
		a, err := load(cmd, nil)
		if err == nil && a.Store == "" {
			err = a.repoErr
		}
		if err != nil {
			return err
		}
		runs, err := a.openStore()
		if err != nil {
			return err
		}
		defer func() { _ = runs.Close() }()
		return work(cmd, a, runs, args)
	})
}

func historyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "history [TARGET...]", Short: "Show a test's failure rate by night and profile",
		Long: "Show a test's failure rate by night and profile, when it first failed, and how its findings stand.\n\n" +
			"A target is any part of a test's name. With none, it lists the tests that ever failed, the latest first.",
		Example: "  repro history\n  repro history TestSend --nights 60",
	}
	nights := cmd.Flags().Uint16("nights", 14, "`number` of each test's latest nights to show; 0 is all")
	limit := cmd.Flags().Uint16("limit", 20, "`number` of tests to show; 0 is all")
	cmd.RunE = withStore(func(cmd *cobra.Command, a *app, runs *store.Store, words []string) error {
		if a.Format == "junit" || a.Format == "html" {
			return orchestrator.Usage(fmt.Errorf("history has no %s format; use --format table, markdown or json", a.Format))
		}
		h, err := runs.History(cmd.Context(), words, false, int(*limit))
		empty, emptyErr := runs.Empty(cmd.Context())
		if err := errors.Join(err, emptyErr); err != nil {
			return err
		}
		cut := false
		for i, t := range h.Tests {
			h.Tests[i].Nights = lastNights(t.Nights, int(*nights))
			cut = cut || len(h.Tests[i].Nights) < len(t.Nights)
		}
		out := &page{markdown: a.Format == "markdown"}
		switch {
		case empty:
			out.line("No run is stored for this repository yet; start with `repro run` or `repro sweep`.")
		case len(h.Tests) == 0 && len(words) == 0:
			out.line("No stored test has failed; `repro history TEST` gives a test's counts.")
		case len(h.Tests) == 0:
			out.line("No stored test has \"" + strings.Join(words, `" or "`) + "\" in its name; `repro history` lists those that have failed.")
		case a.Format == "json":
		case len(words) == 0:
			out.overview(h)
		default:
			out.details(h)
		}
		if a.Format == "json" {
			fmt.Fprint(os.Stderr, out.String())
			return report.JSON(os.Stdout, struct {
				Schema int `json:"schema"`
				record.History
			}{1, h})
		}
		if cut {
			out.line(fmt.Sprintf("Counts are of each test's last %s; --nights 0 takes in all.", verdict.Plural(int(*nights), "night")))
		}
		if h.More > 0 {
			out.line(fmt.Sprintf("--limit 0 shows %s.", verdict.Plural(h.More, "more test")))
		}
		_, err = fmt.Println(strings.TrimRight(out.String(), "\n"))
		return cmp.Or(out.err, err)
	})
	return cmd
}

// lastNights keeps the rows of the last n dates, or all if n is 0.
func lastNights(rows []record.Night, n int) []record.Night {
	for i := len(rows) - 1; i > 0 && n > 0; i-- {
		if rows[i].Date != rows[i-1].Date {
			if n--; n == 0 {
				return rows[i:]
			}
		}
	}
	return rows
}

// A page is history in words, for a terminal or as Markdown.
type page struct {
	strings.Builder
	markdown bool
	err      error
}

func (p *page) overview(h record.History) {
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

func (p *page) details(h record.History) {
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

func day(t time.Time) string { return t.UTC().Format(time.DateOnly) }

func rateCells(profile string, r stats.Rate) []string {
	rate := "-"
	if low, high := r.Interval(verdict.Confidence); r.Failed > 0 {
		rate = fmt.Sprintf("%s%% (%s to %s)", verdict.Percent(float64(r.Failed)/float64(r.Of)), verdict.Percent(low), verdict.Percent(high))
	} else if r.Of > 0 {
		rate = "under " + verdict.Percent(high) + "%"
	}
	return []string{profile, strconv.Itoa(r.Of), strconv.Itoa(r.Failed), rate}
}

var markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~#@$!:]")

// text keeps outside text on one line, and as text.
func (p *page) text(s string) string {
	if s = strings.Join(strings.Fields(report.Plain(s)), " "); p.markdown {
		return markup.ReplaceAllString(s, `\$0`)
	}
	return s
}

func (p *page) line(s string) {
	if p.markdown {
		p.WriteString(p.text(s) + "\n\n")
	} else {
		p.WriteString(p.text(s) + "\n")
	}
}

func (p *page) table(header []string, rows [][]string) {
	for _, row := range rows {
		for i := range row {
			row[i] = p.text(row[i])
		}
	}
	if !p.markdown {
		p.err = cmp.Or(p.err, report.Table(p, header, rows))
		return
	}
	for _, row := range slices.Concat([][]string{header, slices.Repeat([]string{"---"}, len(header))}, rows) {
		p.WriteString("| " + strings.Join(row, " | ") + " |\n")
	}
	p.WriteString("\n")
}
