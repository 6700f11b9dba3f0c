package junit

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"repro/plugins"
	_ "repro/testdata/seeded"
)

func summary(cases []Case) string {
	var lines []string
	for _, c := range cases {
		line := fmt.Sprintf("%s#%s %s", c.Class, c.Name, c.Status)
		for _, p := range c.Problems {
			line += fmt.Sprintf(" [%s|%s]", p.Message, p.Text)
		}
		lines = append(lines, strings.TrimSpace(line+" "+c.Reason))
	}
	return strings.Join(lines, "; ")
}

func suite(body string) string { return `<testsuite name="s">` + body + `</testsuite>` }

func utf16(text string, order unicode.Endianness, mark unicode.BOMPolicy) string {
	encoded, _ := unicode.UTF16(order, mark).NewEncoder().String(`<?xml version="1.0" encoding="UTF-16"?>` + text)
	return encoded
}

func TestParse(t *testing.T) {
	cafe := suite(`<testcase name="café"/>`)
	failing := func(text string) string {
		return suite(`<testcase name="a"><failure>` + text + `</failure></testcase>`)
	}
	for name, c := range map[string]struct{ report, want string }{
		"CRLF":               {"<?xml version='1.0'?>\r\n" + failing("one\r\ntwo") + "\r\n", "s#a fail [|one\ntwo]"},
		"BOM":                {"\ufeff<?xml version=\"1.0\" encoding=\"UTF-8\"?>" + cafe, "s#café pass"},
		"UTF-16":             {utf16(cafe, unicode.LittleEndian, unicode.UseBOM), "s#café pass"},
		"UTF-16 big-endian":  {utf16(cafe, unicode.BigEndian, unicode.UseBOM), "s#café pass"},
		"UTF-16LE, no BOM":   {utf16(cafe, unicode.LittleEndian, unicode.IgnoreBOM), "s#café pass"},
		"UTF-16BE, no BOM":   {utf16(cafe, unicode.BigEndian, unicode.IgnoreBOM), "s#café pass"},
		"UTF-16 in name":     {`<?xml version="1.0" encoding="utf-16"?>` + cafe, "s#café pass"},
		"Latin-1":            {`<?xml version="1.0" encoding='ISO-8859-1' standalone="no"?>` + suite("<testcase name=\"caf\xe9\"/>"), "s#café pass"},
		"invalid UTF-8":      {failing("a\xffb"), "s#a fail [|a\ufffdb]"},
		"XML 1.1":            {`<?xml version="1.1"?>` + failing("a&#1;&#x0B;&#xFFFF;&#65534;b&#10;c"), "s#a fail [|ab\nc]"},
		"colour codes":       {failing("\x1b[31mred&#27;[0m &#x1B;[1;32mgreen\x00"), "s#a fail [|red green]"},
		"lying totals":       {`<testsuites tests="9" failures="0">` + failing("x") + `<testsuite tests="4" errors="2"/></testsuites>`, "s#a fail [|x]"},
		"no cases":           {`<testsuites tests="3"/>`, ""},
		"markup in the log":  {suite(`<testcase name="a"><system-out><![CDATA[<testcase><failure/>]]></system-out></testcase>`), "s#a pass"},
		"skip":               {suite(`<testcase classname="c" name="a"><skipped message="later"/></testcase>`), "c#a skip later"},
		"failure over skip":  {suite(`<testcase name="a"><skipped/><error message="m"/></testcase>`), "s#a fail [m|]"},
		"status alone":       {suite(`<testcase name="a" status="error"/><testcase name="b" status="disabled"/><testcase name="c" status="run"/>`), "s#a fail [|]; s#b skip; s#c pass"},
		"failure of a suite": {suite(`<testcase name="a"/><error message="no database"/>`), "s#a pass; s#s fail [no database|]"},
		"nested suites": {
			suite(`<testcase name="a"/><testsuite name="in"><testcase name="b"/></testsuite><testcase name="c"/>`), "s#a pass; in#b pass; s#c pass",
		},
		"flakyFailure": {
			suite(`<testcase name="a"><flakyFailure message="m"><stackTrace>at x</stackTrace><system-out>log</system-out></flakyFailure></testcase>`),
			"s#a pass [m|at x]",
		},
	} {
		if cases, err := Parse([]byte(c.report)); err != nil || summary(cases) != c.want {
			t.Errorf("%s: got %q and %v, want %q", name, summary(cases), err, c.want)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for report, want := range map[string]string{
		"": "empty", "all passed": "not XML", "<html><testcase/></html>": "<html>", "<testsuite><testcase></testsuite>": "not well-formed",
		`<?xml version="1.0" encoding="runes"?><testsuite/>`: "unknown", strings.Repeat("<testsuite>", 1000): "deep",
	} {
		if cases, err := Parse([]byte(report)); err == nil || !strings.Contains(err.Error(), want) || cases != nil {
			t.Errorf("%.40q: got %v, want %q", report, err, want)
		}
	}
}

// drawReport writes suites to any depth, and returns the cases that it holds.
func drawReport(t *rapid.T, w *bytes.Buffer, depth int) (want []Case) {
	fmt.Fprintf(w, `<testsuite name="s%d" tests="%d" failures="0">`, depth, rapid.IntRange(0, 9).Draw(t, "total"))
	for range rapid.IntRange(0, 3).Draw(t, "children") {
		if depth < 3 && rapid.Bool().Draw(t, "nests") {
			want = append(want, drawReport(t, w, depth+1)...)
			continue
		}
		c := Case{Class: fmt.Sprint("s", depth), Name: rapid.StringMatching(`[a-zé✓<>&"' ]{1,8}`).Draw(t, "name"), Status: plugins.Passed}
		w.WriteString(`<testcase name="`)
		_ = xml.EscapeText(w, []byte(c.Name))
		inner := rapid.SampledFrom([]string{"system-out", "skipped", "failure", "error", "flakyError"}).Draw(t, "inner")
		fmt.Fprintf(w, `"><%s/></testcase>`, inner)
		switch inner {
		case "skipped":
			c.Status = plugins.Skipped
		case "failure", "error":
			c.Status, c.Problems = plugins.Failed, []Problem{{}}
		case "flakyError":
			c.Problems = []Problem{{}}
		}
		want = append(want, c)
	}
	w.WriteString("</testsuite>")
	return want
}

func TestParseFindsEveryCaseAndRefusesEveryTruncation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var w bytes.Buffer
		want := drawReport(t, &w, 0)
		report := w.String()
		if rapid.Bool().Draw(t, "wide") {
			report = utf16(report, unicode.LittleEndian, unicode.UseBOM)
		}
		if cases, err := Parse([]byte(report)); err != nil || summary(cases) != summary(want) {
			t.Fatalf("got %q and %v, want %q", summary(cases), err, summary(want))
		}
		cut := report[:rapid.IntRange(0, len(report)-1).Draw(t, "cut")]
		if cases, err := Parse([]byte(cut)); err == nil || cases != nil {
			t.Fatalf("%q passed for a report", cut)
		}
	})
}

func TestStale(t *testing.T) {
	noon := time.Date(2026, 3, 1, 12, 0, 0, 900e6, time.UTC)
	west := noon.In(time.FixedZone("", -5*3600))
	for _, c := range []struct {
		stamp string
		since time.Time
		stale bool
	}{
		{"2026-03-01T12:00:00Z", noon, false}, {"2026-03-01T11:59:58.123Z", noon, true},
		{"2026-03-01T13:00:00+01:00", noon, false}, {"2026-03-01T12:00:00+0100", noon, true},
		{"2026-03-01T07:00:00", west, false}, {"2026-03-01T06:59:00", west, true}, {"2026-03-01T07:00:00Z", west, true},
		{"2026-02-01 12:00:00", noon, true}, {"Sun, 01 Feb 2026 12:00:00 GMT", noon, true},
		{"1970-01-01T00:00:00", noon, false}, {"soon", noon, false},
	} {
		// A suite with no time of its own has that of the one around it.
		cases, err := Parse(fmt.Appendf(nil, `<testsuites timestamp=%q><testsuite timestamp=""><testcase/></testsuite></testsuites>`, c.stamp))
		if err != nil || cases[0].Stale(c.since) != c.stale {
			t.Errorf("%s at %s: want stale to be %v (%v)", c.stamp, c.since, c.stale, err)
		}
	}
}

func TestReceipts(t *testing.T) {
	cases, unread := Receipts(plugins.Result{Started: time.Now(), Files: map[string][]byte{
		"/cut.xml": []byte(`<testsuite><testcase name="cut"/>`),
		"/old.xml": []byte(`<testsuite timestamp="2001-01-01T00:00:00Z"><testcase name="old"/></testsuite>`),
		"/new.xml": []byte(suite(`<testcase name="a"/><testcase name="b"><flakyFailure message=" ">first` + "\n" + `second</flakyFailure></testcase>`)),
	}}, func(c Case) string { return c.Name })
	if len(cases) != 2 || cases[0].Status != plugins.Passed || cases[1].Status != plugins.Failed || cases[1].Kind == "" || cases[1].Message != "first" {
		t.Errorf("want a pass and the failure that a retry hid, got %+v", cases)
	}
	if len(unread) != 2 || !strings.Contains(unread[0], "not well-formed") || !strings.Contains(unread[1], "older") {
		t.Errorf("got %q", unread)
	}
}

func TestSurefiresArgumentsTellTheTime(t *testing.T) {
	for command, want := range map[string]time.Time{
		"/a/surefirebooter1.jar /a 2026-03-01T12-00-42_510-jvmRun1 surefire1tmp": time.Date(2026, 3, 1, 12, 0, 42, 510e6, time.UTC),
		"org.codehaus.plexus.classworlds.launcher.Launcher test":                 {},
	} {
		cases, err := Parse(fmt.Appendf(nil, `<testsuite><properties><property name="sun.java.command" value=%q/><property name="a"/></properties><testcase/></testsuite>`, command))
		if err != nil || !cases[0].Time.Equal(want) || cases[0].Zoned {
			t.Errorf("%s gave %+v (%v)", command, cases, err)
		}
	}
}
