package report

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"repro/orchestrator/record"
	"repro/orchestrator/verdict"
	_ "repro/testdata/seeded"
)

var markupPieces = []string{
	"<script>", "<img src=x>", "</pre>", "</title>", "<!--", `" onclick="`, "&lt;", "]]>", "<testcase>", "```", "~~~", "`", "|", `\`, "[a](b)", "**", "# ", "www.a.b",
	"\x1b[2J", "\x1b]0;title\a", "\x1b", "\r", "\n", "\x00", "\u202e", "\xff", "\u009b", "\x7f", "\u200b", "\u00a0", " ", "\t",
	"::error::", "\n::stop-commands::x", "##[error]", ":", "#", "[", "x",
}

// filled has the text wherever a result can hold outside text.
func filled(text string) verdict.Result {
	f := verdict.Finding{
		Test: text, Parent: text, Where: text, Verdict: verdict.Flaky, State: record.Known, Summary: "about " + text, Signature: "5e1d", Message: text,
		Failed: 1, Attempts: 2, Attempt: 1, Recipe: text, Log: text, Limit: "it outlasts " + text, Rates: []verdict.Rate{{Profile: text, Failed: 1, Attempts: 2}},
		Causes: []verdict.Cause{{Kind: "delay", Name: text + ":2", Detail: text, Source: text, Around: []record.Line{{Number: 1, Text: text}, {Number: 2, Text: text}}}},
	}
	other, hollow := f, f
	other.Unmatched, other.Summary, hollow.Verdict, hollow.Signature = true, text, verdict.Hollow, ""
	return verdict.Result{
		Command: "sweep", Verdict: verdict.NotReproduced, Summary: text, Error: text, Notes: []string{text}, Next: text, Started: tonight,
		Arms: []verdict.Arm{{Profile: text, Project: text, Attempts: 1}, {Profile: text}}, Findings: []verdict.Finding{f, other, hollow, hollow},
		Earlier: []record.Tracked{{Key: text, Test: text, State: record.Gone}},
		Triage: &record.Triage{
			System: text, Commit: text, Runner: text, Trouble: text, Why: text, Toolchains: map[string]string{text: text},
			Sightings: []*record.Sighting{{Test: text, Message: text}},
		},
	}
}

func filledExtras(text string) Extras {
	night := record.Night{Date: day(tonight), Profile: text, Failed: 1, Attempts: 2}
	return Extras{Logs: map[int]string{1: text}, History: record.History{Tests: []record.TestHistory{{Test: text, Nights: []record.Night{night}}}}}
}

type failer interface{ Fatalf(string, ...any) }

// checkPrintable reads lines as a terminal and the runner of GitHub Actions do.
func checkPrintable(t failer, out string) {
	for line := range strings.Lines(strings.ReplaceAll(out, "\u200b", "")) {
		control := strings.ContainsFunc(line, func(r rune) bool { return r != '\n' && r != '\t' && unicode.IsControl(r) || r == '\u202e' })
		if control || strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[") {
			t.Fatalf("this line is more than text: %q", line)
		}
	}
}

var (
	escaped = regexp.MustCompile(`\\[[:punct:]]`)
	// ownMarkup is all the Markdown that a report may start a line with.
	ownMarkup = regexp.MustCompile(`^(###? |(- )?\*\*[a-z -]*\*\*|- [a-z]|Note:|Next:|The rest |$)`)
)

func checkMarkdown(t failer, out string) {
	fence, cells := "", 0
	for line := range strings.Lines(out) {
		line = strings.TrimSpace(line)
		bare := escaped.ReplaceAllString(line, "x")
		switch {
		case fence != "":
			if strings.HasPrefix(line, fence) {
				fence = ""
			}
		case strings.HasPrefix(line, "```") && strings.TrimLeft(line, "`") == "text":
			fence = strings.TrimSuffix(line, "text")
		case strings.ContainsAny(ownMarkup.ReplaceAllString(bare, ""), "<>`*[]&~#") || strings.Contains(bare, "www."):
			t.Fatalf("markup stands outside a code block: %q", line)
		case strings.HasPrefix(line, "|"):
			if cells > 0 && cells != strings.Count(bare, "|") {
				t.Fatalf("a row has other cells than its table: %q", line)
			}
			cells = strings.Count(bare, "|")
		case !ownMarkup.MatchString(line):
			t.Fatalf("outside text starts a line: %q", line)
		default:
			cells = 0
		}
	}
	if fence != "" {
		t.Fatalf("a code block is left open")
	}
}

// skeleton lists a page's elements with the names of their attributes.
func skeleton(t failer, page string) (parts []string) {
	root, err := html.Parse(strings.NewReader(page))
	if err != nil {
		t.Fatalf("%v", err)
	}
	for n := range root.Descendants() {
		if n.Type == html.ElementNode {
			parts = append(parts, n.Data)
		}
		for _, a := range n.Attr {
			parts = append(parts, a.Key)
		}
	}
	return parts
}

func xmlSkeleton(t failer, text string) (names []string) {
	for d := xml.NewDecoder(strings.NewReader(text)); ; {
		token, err := d.Token()
		if errors.Is(err, io.EOF) {
			return names
		} else if err != nil {
			t.Fatalf("%v", err)
		}
		if start, ok := token.(xml.StartElement); ok {
			names = append(names, start.Name.Local)
		}
	}
}

func TestOutputStaysText(t *testing.T) {
	results := func(text string) []verdict.Result {
		verify := filled(text)
		verify.Command, verify.Verdict, verify.Triage, verify.Findings, verify.Error = "verify", verdict.Fixed, nil, nil, ""
		verify.Verification = &record.Verification{Test: text, Signature: text, Gone: []string{text}}
		return []verdict.Result{filled(text), verify}
	}
	var pages, suites [][]string
	for _, r := range results("x\nx") {
		pages = append(pages, skeleton(t, renderWith(t, r, "html", filledExtras("x\nx"))))
		suites = append(suites, xmlSkeleton(t, render(t, r, "junit")))
	}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(markupPieces), 1, 12).Draw(t, "text"), "")
		checkPrintable(t, Plain(text))
		for i, r := range results(text) {
			out := map[string]string{}
			for _, format := range Formats {
				out[format] = renderWith(t, r, format, filledExtras(text))
				checkPrintable(t, out[format])
			}
			checkMarkdown(t, out["markdown"])
			if !within(skeleton(t, out["html"]), pages[i]) || !within(xmlSkeleton(t, out["junit"]), suites[i]) {
				t.Fatalf("markup got through:\n%s\n%s", out["html"], out["junit"])
			}
			var back verdict.Result
			if err := json.Unmarshal([]byte(out["json"]), &back); err != nil || back.Summary != string([]rune(text)) {
				t.Fatalf("JSON gave back %q: %v", back.Summary, err)
			}
		}
	})
}

// within reports whether some is all with parts left out, as those for empty text are.
func within(some, all []string) bool {
	for _, part := range some {
		i := slices.Index(all, part)
		if i < 0 {
			return false
		}
		all = all[i+1:]
	}
	return true
}

func TestPlainSplitsOnlyCommands(t *testing.T) {
	for text, want := range map[string]string{
		"a\n  ::error::b": "a\n  : :error::b", "a ##[error]b": "a ## [error]b", "#\x1b[0m#\r[x]": "## [x]", "test.py::test_a[1] #[test]": "test.py::test_a[1] #[test]",
	} {
		if got := Plain(text); got != want {
			t.Errorf("Plain(%q) = %q, want %q", text, got, want)
		}
	}
}
