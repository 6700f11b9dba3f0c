package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"repro/orchestrator/record"
	"repro/orchestrator/verdict"
)

type junitSuite struct {
	XMLName   xml.Name    `xml:"testsuite"`
	Name      string      `xml:"name,attr"`
	Tests     int         `xml:"tests,attr"`
	Failures  int         `xml:"failures,attr"`
	Errors    int         `xml:"errors,attr"`
	Skipped   int         `xml:"skipped,attr"`
	Time      float64     `xml:"time,attr"`
	Timestamp string      `xml:"timestamp,attr"`
	Cases     []junitCase `xml:"testcase"`
	Out       string      `xml:"system-out"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Skipped *junitSkip    `xml:"skipped"`
	Out     string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Type    verdict.Verdict `xml:"type,attr"`
	Message string          `xml:"message,attr"`
	Text    string          `xml:",chardata"`
}

type junitSkip struct {
	Message string `xml:"message,attr"`
}

func (s *junitSuite) add(c junitCase) {
	c.Class, c.Name, c.Out = cmp.Or(c.Class, "repro"), oneLine(c.Name), Plain(c.Out)
	switch s.Cases = append(s.Cases, c); {
	case c.Failure != nil:
		s.Failures++
	case c.Error != nil:
		s.Errors++
	case c.Skipped != nil:
		s.Skipped++
	}
}

func problem(v verdict.Verdict, message, text string) *junitProblem {
	return &junitProblem{v, oneLine(message), Plain(text)}
}

// caseName stays the same from night to night, so that a CI system can follow a finding.
func caseName(test, signature string) string {
	if signature == "" {
		return test
	}
	return test + " [" + signature + "]"
}

func findingCase(r verdict.Result, f verdict.Finding) junitCase {
	c, message, text := junitCase{Name: caseName(f.Test, f.Signature)}, f.Summary, strings.TrimSpace(f.Message+"\n"+f.Mend)
	if f.Recipe != "" {
		text += "\nrecipe: " + f.Recipe
	}
	if f.State != "" {
		message = fmt.Sprintf("%s, first seen %s: %s", f.State, day(f.FirstSeen), message)
	}
	if isOther(r, f) {
		c.Class, message = "repro.other", "not the log's failure: "+message
	}
	if r.FailOnNew && f.State == record.Known {
		c.Skipped, c.Out = &junitSkip{oneLine(message)}, text
	} else {
		c.Failure = problem(f.Verdict, message, text)
	}
	return c
}

// earlierCase passes only for a finding that is proved gone.
func earlierCase(t record.Tracked) junitCase {
	c := junitCase{Name: caseName(t.Test, signatureOf(t)), Out: fmt.Sprintf("%s, first seen %s: %s", t.State, day(t.FirstSeen), standing(t))}
	if t.State != record.Gone {
		c.Skipped, c.Out = &junitSkip{c.Out}, ""
	}
	return c
}

// junit writes one case for each finding, or one for each arm of a stable run. It has a failure or an error unless the command exits 0.
func junit(w io.Writer, r verdict.Result) error {
	suite := junitSuite{
		Name: "repro " + r.Command, Time: r.ElapsedMS / 1000, Timestamp: r.Started.UTC().Format("2006-01-02T15:04:05Z"),
	}
	for _, f := range r.Findings {
		suite.add(findingCase(r, f))
	}
	for _, t := range r.Earlier {
		suite.add(earlierCase(t))
	}
	own := junitCase{Name: string(r.Verdict)}
	if r.Triage != nil {
		suite.Out += factLines(logFacts(r.Triage))
	} else if v := r.Verification; v != nil {
		own.Name, suite.Out = caseName(v.Test, v.Signature), factLines(verificationFacts(v))
	}
	switch r.Verdict {
	case verdict.Fixed:
		own.Out = r.Summary
		suite.add(own)
	case verdict.Inconclusive, verdict.NotReproduced, verdict.Infrastructure:
		own.Error = problem(r.Verdict, r.Summary, strings.Join(append([]string{r.Summary}, r.Notes...), "\n"))
		suite.add(own)
	}
	v, text := verdict.Error, r.Error
	if r.Interrupted {
		v, text = verdict.Interrupted, "the run was interrupted"
	}
	if text != "" {
		suite.add(junitCase{Name: string(v), Error: problem(v, text, text)})
	}
	for _, a := range mainArms(r) {
		if r.Verdict == verdict.Stable && a.Attempts > 0 {
			suite.add(junitCase{Name: a.Project + " under " + a.Profile, Out: r.Summary})
		}
		suite.Out += oneLine(fmt.Sprintf("%s under %s: %d attempts, %d tests run, %d failed", a.Project, a.Profile, a.Attempts, a.TestsRun, a.Failed)) + "\n"
	}
	if r.Audit != nil {
		suite.Out += "Audit: " + r.Audit.Summary() + "\n"
	}
	suite.Tests, suite.Out = len(suite.Cases), suite.Out+"Next: "+oneLine(r.Next)
	data, err := xml.MarshalIndent(suite, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, data)
	}
	return err
}

func factLines(facts []fact) (lines string) {
	for _, f := range facts {
		lines += f.Name + ": " + f.Value + "\n"
	}
	return lines
}
