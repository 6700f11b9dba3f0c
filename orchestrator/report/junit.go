package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"repro/orchestrator/verdict"
)

type junitSuite struct {
	XMLName   xml.Name    `xml:"testsuite"`
	Name      string      `xml:"name,attr"`
	Tests     int         `xml:"tests,attr"`
	Failures  int         `xml:"failures,attr"`
	Errors    int         `xml:"errors,attr"`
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
	Out     string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Type    verdict.Verdict `xml:"type,attr"`
	Message string          `xml:"message,attr"`
	Text    string          `xml:",chardata"`
}

// junit writes one case for each finding, or one for each arm of a stable run.
func junit(w io.Writer, r verdict.Result) error {
	suite := junitSuite{
		Name: "repro " + r.Command, Time: r.ElapsedMS / 1000, Timestamp: r.Started.UTC().Format("2006-01-02T15:04:05Z"),
	}
	for _, f := range r.Findings {
		name := oneLine(f.Test)
		if f.Signature != "" {
			name += " [" + f.Signature + "]"
		}
		suite.Cases = append(suite.Cases, junitCase{Class: "repro", Name: name, Failure: &junitProblem{f.Verdict, oneLine(f.Summary), Plain(strings.TrimSpace(f.Message + "\n" + f.Mend))}})
		suite.Failures++
	}
	v, text := verdict.Error, r.Error
	if r.Interrupted {
		v, text = verdict.Interrupted, "the run was interrupted"
	}
	if text != "" {
		suite.Cases = append(suite.Cases, junitCase{Class: "repro", Name: string(v), Error: &junitProblem{v, oneLine(text), Plain(text)}})
		suite.Errors++
	}
	for _, a := range r.Arms {
		if r.Verdict == verdict.Stable {
			suite.Cases = append(suite.Cases, junitCase{Class: "repro", Name: oneLine(a.Project + " under " + a.Profile), Out: r.Summary})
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
