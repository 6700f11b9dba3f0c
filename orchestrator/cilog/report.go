package cilog

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"repro/plugins"
	"repro/plugins/junit"
)

var errOtherXML = errors.New("it is XML, but not a JUnit report")

// readReport keeps the first failure of each case, even if a retry passed.
func (s *scanner) readReport(r io.Reader) error {
	data, err := io.ReadAll(io.LimitReader(r, maxReport+1))
	if err != nil {
		return err
	} else if len(data) > maxReport {
		return fmt.Errorf("it is a report of more than the limit of %d MiB", maxReport>>20)
	}
	cases, err := junit.Parse(data)
	if err != nil && !bytes.Contains(bytes.ToLower(data), []byte("<testsuite")) {
		return errOtherXML
	}
	for _, c := range cases {
		if len(c.Problems) == 0 {
			continue
		}
		r := plugins.Reported{Class: c.Class, Name: c.Name, Message: plainText(c.Problems[0].Message), Text: plainText(c.Problems[0].Text)}
		if s.reportedSize += len(r.Class) + len(r.Name) + len(r.Message) + len(r.Text) + 1; s.reportedSize > maxExcerpts {
			s.cut = true
			break
		}
		s.reported = append(s.reported, r)
	}
	return err
}

func plainText(text string) string {
	return strings.ReplaceAll(string(shortened([]byte(text), maxRaw)), "\r\n", "\n")
}
