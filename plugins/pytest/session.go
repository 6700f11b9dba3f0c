package pytest

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"repro/plugins"
	"repro/plugins/receipts"
)

// A session is what repro_watch.py saw of one run of pytest.
type session struct {
	options
	CollectOnly bool              `json:"collect_only"`
	Files       map[string]string // how the collection of each file ended, and of each class if badly
	PassedOver  map[string]string `json:"passed_over"` // the fault of each class or name that has one
	Words       []string          // all that a filter could match
	Items       []item
}

// An item is a test that pytest collected.
type item struct {
	ID       string
	Source   string // as the listing names it
	Selected bool
}

// readSessions returns the runs of pytest, oldest first.
func readSessions(layout plugins.Layout) (sessions []session, err error) {
	records, err := readRecords(layout, ".session")
	for _, data := range records {
		var s session
		if err := json.Unmarshal(data, &s); err != nil {
			return nil, fmt.Errorf("reading what pytest collected: %w", err)
		}
		sessions = append(sessions, s)
	}
	return sessions, err
}

// readCases returns the receipts of every process of those runs.
func readCases(layout plugins.Layout, unit string) ([]plugins.Case, error) {
	records, err := readRecords(layout, ".receipts")
	// A run that ended early shows in the tests that lack receipts.
	done := receipts.Marker + string(plugins.Pack(receipts.Event{Event: "done"})) + "\n"
	output := plugins.Output{Log: append(slices.Concat(records...), done...)}
	return receipts.Reader{Unit: unit}.Read(output).Cases, err
}

func readRecords(layout plugins.Layout, ext string) (records [][]byte, err error) {
	entries, err := os.ReadDir(recordsDir(layout))
	for _, entry := range entries {
		if path.Ext(entry.Name()) == ext {
			data, err := os.ReadFile(path.Join(recordsDir(layout), entry.Name()))
			if err != nil {
				return nil, err
			}
			records = append(records, data)
		}
	}
	return records, err
}

// whyNotRun explains an item that has no receipt.
func (s session) whyNotRun(selected, anySelected bool) plugins.Reason {
	filtered := s.filtered()
	switch {
	case selected && s.CollectOnly:
		return plugins.Reason{Name: "--collect-only", Detail: "pytest only listed the tests", Mend: "Take --collect-only out of the command and of addopts."}
	case selected:
		return plugins.Reason{Name: "stopped early", Detail: "pytest stopped before the test's turn", Mend: "Look for an error in collection, -x, --maxfail, pytest.exit or os._exit."}
	case filtered.Name == "":
		return plugins.OnPurpose("deselected", "--deselect, a plugin or a hook takes the test out")
	case !anySelected:
		return plugins.Reason{Name: filtered.Name, Detail: "the filter matches no test", Mend: "Correct the filter."}
	}
	return filtered
}

// whyNotCollected explains a test of the source that is no item. If it is not known to be a test, ok is false.
func (s session) whyNotCollected(file string, t listedTest, found listing) (why plugins.Reason, ok bool) {
	name := file + "::" + t.ID
	fault, outcome := t.Fault, ""
	for part := name; ; part = part[:strings.LastIndex(part, "::")] {
		if seen := s.PassedOver[part]; seen != "" && fault != "off" && (fault == "" || t.Unsure || seen == "off") {
			fault, t.Unsure = seen, false
		}
		if outcome == "" {
			outcome = s.Files[part]
		}
		if part == file {
			break
		}
	}
	if why, out := s.leavesOut(file, found); out && outcome == "" {
		return why, !t.Unsure && fault != "file"
	}
	switch why, out := s.filtersOut(name, t.Marks); {
	case t.Unsure:
		return why, false
	case out:
		return why, true
	case outcome == "failed":
		return plugins.Reason{Name: "collection error", Detail: "pytest could not collect the file", Mend: "Mend the error that pytest printed."}, true
	case outcome == "skipped":
		return skippedModule, true
	case outcome == "" && (fault != "file" || ignores(found.Ignored, file)):
		return plugins.OnPurpose("collect_ignore", "collect_ignore, a hook or a skipped folder keeps pytest from the file"), true
	case fault != "":
		return faultOf(fault, t.Marks), true
	}
	return plugins.OnPurpose("hook", "the project's code or a plugin takes the test away before collection"), !t.Wrapped
}

var skippedModule = plugins.OnPurpose("skipped module", "the module skips itself on import")

func faultOf(fault string, marks []string) plugins.Reason {
	if slices.Contains(marks, "skip") {
		return plugins.OnPurpose("skip", "the test has a skip marker")
	}
	return faults[fault]
}

// idleWords declares each word that a filter asks for and no test has.
func (s session) idleWords() (idle []plugins.Declared) {
	look := func(flag, text string, has func(word string) bool) {
		evaluate(text, func(word string, wanted bool) bool {
			if wanted && !has(word) {
				why := plugins.Reason{Name: flag + " " + text, Detail: "this part of the filter matches no test", Mend: "Correct the filter."}
				idle = append(idle, plugins.Declared{Test: word, Why: why})
			}
			return true
		})
	}
	look("-k", s.Keyword, func(word string) bool { return hasKeyword(s.Words, word) })
	look("-m", s.Marks, func(word string) bool { return slices.Contains(s.Words, word) })
	return idle
}
