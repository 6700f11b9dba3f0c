// Package junit reads JUnit XML, as any tool writes it. It counts testcase
// elements and never believes a total.
package junit

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/net/html/charset"
	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"repro/lazy"
	"repro/plugins"
)

// maxDepth is far beyond any tool's nesting of suites.
const maxDepth = 100

// A Case is one testcase element, or a failure that stands in a suite and is named after that.
type Case struct {
	Class, Name string
	Status      plugins.Status
	// Problems lists its failures and errors, also those that a retry hid from its Status.
	Problems []Problem
	Reason   string // for a skip
	HasSkip  bool   // it holds a skipped element, which a failure outranks
	// Time is its suite's timestamp. It is zero if there is none; Zoned is set if it names its zone.
	Time  time.Time
	Zoned bool
}

// A Problem is one failure or error.
type Problem struct {
	Message string
	Text    string
}

// Retried reports whether the case passed only after it had failed.
func (c Case) Retried() bool { return c.Status != plugins.Failed && len(c.Problems) > 0 }

// Message says why the case failed at first or, failing that, why it was skipped.
func (c Case) Message() string {
	if len(c.Problems) == 0 {
		return c.Reason
	}
	first, _, _ := strings.Cut(c.Problems[0].Text, "\n")
	return cmp.Or(strings.TrimSpace(c.Problems[0].Message), first, "failed with no message")
}

type element struct {
	Class    string  `xml:"classname,attr"`
	Name     string  `xml:"name,attr"`
	Status   string  `xml:"status,attr"`
	Children []child `xml:",any"`
}

type child struct {
	XMLName xml.Name
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
	Stack   string `xml:"stackTrace"`
}

var (
	declaration = lazy.MustCompile(`^\s*<\?xml[^>]*?(?:encoding\s*=\s*["']([^"']+)["'][^>]*)?\?>`)
	// controlRef is a reference to a character that XML 1.0 forbids, such as the escape of a colour code.
	controlRef = lazy.MustCompile(`&#(?:x0*(?:[0-8bcefBCEF]|1[0-9a-fA-F]|[fF]{3}[efEF])|0*(?:[0-8]|1[124-9]|2[0-9]|3[01]|6553[45]));`)
	// Each of these starts with fixed text, which makes a search of a large report many times faster.
	colourCode = lazy.MustCompile(`\x1b\[[0-9;]*m`)
	colourRef  = lazy.MustCompile(`&#(?:27|[xX]1[bB]);\[[0-9;]*m`)
)

// asXML10 returns a report as the UTF-8 XML 1.0 that encoding/xml insists on.
func asXML10(data []byte) ([]byte, error) {
	declared := textunicode.UTF8
	if m := declaration().FindSubmatch(data); len(m) > 1 && len(m[1]) > 0 && !bytes.HasPrefix(bytes.ToLower(m[1]), []byte("utf")) {
		if declared, _ = charset.Lookup(string(m[1])); declared == nil {
			return nil, fmt.Errorf("its encoding %q is unknown", m[1])
		}
	}
	switch { // UTF-16 with no byte order mark
	case bytes.HasPrefix(data, []byte("<\x00")):
		declared = textunicode.UTF16(textunicode.LittleEndian, textunicode.IgnoreBOM)
	case bytes.HasPrefix(data, []byte("\x00<")):
		declared = textunicode.UTF16(textunicode.BigEndian, textunicode.IgnoreBOM)
	}
	data, _, err := transform.Bytes(textunicode.BOMOverride(declared.NewDecoder()), data)
	if err != nil {
		return nil, err
	}
	if at := declaration().FindIndex(data); at != nil {
		data = data[at[1]:]
	}
	data = controlRef().ReplaceAll(colourRef().ReplaceAll(colourCode().ReplaceAll(data, nil), nil), nil)
	data, _, err = transform.Bytes(runes.Remove(runes.Predicate(func(r rune) bool {
		return r < ' ' && !unicode.IsSpace(r) || r == '\v' || r == '\f' || r == 0xfffe || r == 0xffff
	})), data)
	return data, err
}

// Parse returns a report's cases. A file that is cut short is no evidence, and gives an error.
func Parse(data []byte) (cases []Case, err error) {
	if data, err = asXML10(data); err != nil {
		return nil, err
	}
	dec := xml.NewDecoder(bytes.NewReader(data))
	var suites []Case // what each open element hands down to its cases
	for rooted := false; ; {
		token, err := dec.Token()
		switch {
		case errors.Is(err, io.EOF) && rooted:
			return cases, nil
		case errors.Is(err, io.EOF):
			return nil, errors.New("it is empty, or is not XML")
		case err != nil:
			return nil, fmt.Errorf("it is not well-formed: %w", err)
		}
		if _, ok := token.(xml.EndElement); ok {
			suites = suites[:len(suites)-1]
		}
		start, ok := token.(xml.StartElement)
		if !ok {
			continue
		}
		switch name := strings.ToLower(start.Name.Local); {
		case len(suites) == 0 && name != "testsuites" && name != "testsuite":
			return nil, fmt.Errorf("it is not a JUnit report: its root is <%s>", start.Name.Local)
		case len(suites) >= maxDepth:
			return nil, fmt.Errorf("it nests more than %d elements deep", maxDepth)
		case name == "testcase":
			var e element
			if err := dec.DecodeElement(&e, &start); err != nil {
				return nil, fmt.Errorf("it is not well-formed: %w", err)
			}
			cases = append(cases, e.caseIn(suites[len(suites)-1]))
		case name == "failure" || name == "error": // of the suite itself, as when its set-up fails
			var problem child
			if err := dec.DecodeElement(&problem, &start); err != nil {
				return nil, fmt.Errorf("it is not well-formed: %w", err)
			}
			suite := suites[len(suites)-1]
			cases = append(cases, element{Name: suite.Class, Children: []child{problem}}.caseIn(suite))
		case name == "property" && len(suites) > 1:
			if suite := &suites[len(suites)-2]; suite.Time.IsZero() {
				suite.Time = surefireTime(start)
			}
			suites = append(suites, Case{})
		default:
			rooted, suites = true, append(suites, inherit(suites, start))
		}
	}
}

func inherit(suites []Case, start xml.StartElement) (suite Case) {
	if len(suites) > 0 {
		suite = suites[len(suites)-1]
	}
	for _, attr := range start.Attr {
		switch strings.ToLower(attr.Name.Local) {
		case "name":
			suite.Class = attr.Value
		case "timestamp":
			if t, zoned := parseTime(strings.TrimSpace(attr.Value)); !t.IsZero() {
				suite.Time, suite.Zoned = t, zoned
			}
		}
	}
	return suite
}

var surefireRun = lazy.MustCompile(` (\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d)_(\d{3})-jvmRun`)

// surefireTime finds when Surefire began, in local time. It writes no timestamp, but that is among its fork's arguments.
func surefireTime(property xml.StartElement) (t time.Time) {
	if !slices.ContainsFunc(property.Attr, func(a xml.Attr) bool { return a.Value == "sun.java.command" }) {
		return t
	}
	for _, attr := range property.Attr {
		if m := surefireRun().FindStringSubmatch(attr.Value); m != nil {
			t, _ = time.Parse("2006-01-02T15-04-05.000", m[1]+"."+m[2])
		}
	}
	return t
}

func parseTime(text string) (t time.Time, zoned bool) {
	withZone := []string{time.RFC3339, "2006-01-02T15:04:05-0700", "2006-01-02T15:04:05 UTC", time.RFC1123Z, "Mon, 02 Jan 2006 15:04:05 GMT"}
	for i, layout := range append(withZone, "2006-01-02T15:04:05", time.DateTime) {
		// Some tools write the epoch for "unknown".
		if t, err := time.Parse(layout, text); err == nil && t.Year() > 1970 {
			return t, i < len(withZone)
		}
	}
	return time.Time{}, false
}

func (e element) caseIn(suite Case) Case {
	c := Case{Class: cmp.Or(e.Class, suite.Class), Name: e.Name, Status: plugins.Passed, Time: suite.Time, Zoned: suite.Zoned}
	status := strings.ToLower(strings.TrimSpace(e.Status))
	failed := strings.HasPrefix(status, "fail") || strings.HasPrefix(status, "error")
	skipped := slices.Contains([]string{"skip", "skipped", "disabled", "ignored", "notrun"}, status)
	for _, child := range e.Children {
		name := strings.ToLower(child.XMLName.Local)
		switch name {
		case "skipped":
			skipped, c.HasSkip, c.Reason = true, true, cmp.Or(child.Message, strings.TrimSpace(child.Text))
		case "failure", "error", "flakyfailure", "flakyerror", "rerunfailure", "rerunerror":
			failed = failed || !strings.HasPrefix(name, "flaky")
			text := cmp.Or(strings.TrimSpace(child.Stack), strings.TrimSpace(child.Text))
			c.Problems = append(c.Problems, Problem{Message: child.Message, Text: text})
		}
	}
	switch {
	case failed:
		if c.Status = plugins.Failed; len(c.Problems) == 0 {
			c.Problems = []Problem{{}}
		}
	case skipped:
		c.Status = plugins.Skipped
	}
	return c
}
