package report

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"repro/orchestrator/record"
	"repro/orchestrator/verdict"
)

// Limits that keep a page quick to open.
const (
	// PageRows bounds its findings of each sort, and the tests of its heat map.
	PageRows = 50
	logBytes = 256 << 10
)

// Extras are what the page shows beyond the result. It does without those that are absent.
type Extras struct {
	History record.History
	// Logs holds attempts' logs by their numbers.
	Logs map[int]string
}

// Wanted names the tests whose history, and the attempts whose logs, a result's page has room for.
func Wanted(r verdict.Result) (tests []string, attempts []int) {
	v := viewOf(r, PageRows)
	for _, b := range slices.Concat(v.Blocks, v.Others) {
		for _, it := range b.Items {
			tests, attempts = append(tests, it.finding.Test), append(attempts, it.finding.Attempt)
		}
	}
	return distinct(tests), distinct(attempts)
}

// distinct drops repeats and zero values, and keeps the order.
func distinct[T comparable](all []T) []T {
	var zero T
	seen := map[T]bool{zero: true}
	return slices.DeleteFunc(all, func(value T) bool {
		defer func() { seen[value] = true }()
		return seen[value]
	})
}

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	pageStyle string
)

func pageTemplate() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"tone": toneOf, "at": position, "numeric": func(name string) bool { return slices.Contains(numeric, name) },
	}).Parse(pageSource))
}

type pageView struct {
	view
	Style                template.CSS
	Policy               string
	Command, Summary     string
	About                []string
	Totals               []fact
	Cards, OtherCards    []card
	Heat                 heatMap
	OthersHead, RankHead string
}

// A card is a block with all that only a page can show.
type card struct {
	block
	Exhibits []exhibit
}

type exhibit struct {
	item
	Rates   []interval
	Trends  []trend
	Sources []source
	Attempt int
	Log     string
}

// A source is the lines around a pause.
type source struct {
	Name   string
	Marked int
	Lines  []record.Line
}

func page(w io.Writer, r verdict.Result, extras Extras) error {
	style := strings.ReplaceAll(pageStyle, "\r", "") // a browser hashes it so
	hash := sha256.Sum256([]byte(style))
	p := pageView{
		view: viewOf(r, PageRows), Style: template.CSS(style), Command: r.Command, Summary: oneLine(r.Summary),
		Policy: "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(hash[:]) + "'; base-uri 'none'; form-action 'none'",
		About:  about(r), Totals: totals(r), Heat: heatMapOf(r, extras.History), OthersHead: othersHeading, RankHead: rankedHeading,
	}
	p.Cards, p.OtherCards = cardsOf(r, p.Blocks, extras), cardsOf(r, p.Others, extras)
	if len(p.Ranked.Rows) > 0 && len(r.Findings) > 0 || len(p.Cards) == 1 && p.Cards[0].Headline == p.Summary {
		p.Summary = "" // what follows says it
	}
	return pageTemplate().Execute(w, p)
}

func about(r verdict.Result) []string {
	parts := []string{r.Started.UTC().Format("2006-01-02 15:04 UTC"), (time.Duration(r.ElapsedMS) * time.Millisecond).Round(100 * time.Millisecond).String()}
	if r.ID != "" {
		parts = append(parts, "run "+r.ID)
	}
	if commit := "commit " + r.Commit[:min(len(r.Commit), 12)]; r.Modified {
		parts = append(parts, commit+", modified")
	} else if r.Commit != "" {
		parts = append(parts, commit)
	}
	return append(parts, fmt.Sprint("exit status ", r.ExitCode()))
}

func totals(r verdict.Result) []fact {
	counts := []fact{{"findings", strconv.Itoa(len(r.Findings))}}
	if r.Command == "sweep" {
		counts = stateCounts(r)
	}
	attempts, tests := 0, 0
	for _, a := range slices.Concat(r.Arms, r.Checks) {
		attempts, tests = attempts+a.Attempts, tests+a.TestsRun
	}
	return append(counts, fact{"attempts", strconv.Itoa(attempts)}, fact{"tests run", strconv.Itoa(tests)})
}

func cardsOf(r verdict.Result, blocks []block, extras Extras) (cards []card) {
	for _, b := range blocks {
		c := card{block: b}
		for _, it := range b.Items {
			f := it.finding
			e := exhibit{
				item: it, Rates: intervalsOf(r, f), Trends: trendsOf(nightsOf(extras.History, f.Test), day(r.Started)),
				Attempt: f.Attempt, Log: bothEnds(extras.Logs[f.Attempt]),
			}
			for _, cause := range f.Causes {
				if len(cause.Around) > 0 {
					e.Sources = append(e.Sources, sourceOf(cause))
					e.Details = slices.DeleteFunc(slices.Clone(e.Details), func(detail string) bool { return detail == sourceDetail(cause) })
				}
			}
			c.Exhibits = append(c.Exhibits, e)
		}
		cards = append(cards, c)
	}
	return cards
}

func sourceOf(c record.Cause) source {
	s := source{Name: oneLine(c.Name)}
	s.Marked, _ = strconv.Atoi(c.Name[strings.LastIndexByte(c.Name, ':')+1:])
	for _, line := range c.Around {
		s.Lines = append(s.Lines, record.Line{Number: line.Number, Text: Plain(line.Text)})
	}
	return s
}

func bothEnds(log string) string {
	if cut := len(log) - logBytes; cut > 0 {
		log = fmt.Sprintf("%s\n… %d bytes left out …\n%s", log[:logBytes/2], cut, log[len(log)-logBytes/2:])
	}
	return Plain(log)
}
